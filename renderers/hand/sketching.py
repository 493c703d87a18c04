"""A label's ink, written by a random writer and drawn as a skeleton."""

from dataclasses import dataclass

import numpy as np

from synthgen.configs.look import HandSettings
from synthgen.renderers.arrays import Floats, Skeleton
from synthgen.renderers.hand import layout, raster, shaping
from synthgen.renderers.hand.flow import let_flow
from synthgen.renderers.hand.freedom import Freedom
from synthgen.renderers.hand.trace import Trace
from synthgen.renderers.hand.writer import Writer
from synthgen.renderers.ink.strokes import GlyphText, InkLine


@dataclass(frozen=True)
class WrittenLine:
    skeleton: Skeleton
    boxes: Floats | None  # (characters, 4) left, top, right, bottom, with room for the pen
    hanzi_size: float  # in pixels
    draws: dict[str, dict[str, float]]


def write_glyphs(text: GlyphText, writer: Writer, rng: np.random.Generator) -> Trace:
    """The text's inked characters as this writer sets them down, in hanzi heights."""
    inked = [place for place, glyph in enumerate(text.glyphs) if glyph is not None]
    trace = Trace.of([glyph for glyph in text.glyphs if glyph is not None])
    freedom = Freedom.of(text)
    trace = shaping.vary_strokes(trace, writer, freedom.strokes, rng)
    trace = shaping.vary_components(trace, writer, freedom.strokes, rng)
    trace = let_flow(trace, writer, freedom.flow, rng)
    trace = shaping.warp_glyphs(trace, writer, freedom.warp, rng)
    trace = layout.pose_glyphs(trace, writer, freedom, rng)
    return layout.set_in_line(trace, writer, freedom.is_hanzi, np.diff(inked, prepend=-1) - 1, rng)


def character_boxes(text: GlyphText, trace: Trace, height: int) -> Floats:
    """A space's box spans the gap between its neighbours."""
    low, high = trace.glyph_bounds()
    room = raster.pen_room(height)
    inked = np.array([glyph is not None for glyph in text.glyphs])
    boxes = np.zeros((len(inked), 4), np.float32)
    boxes[inked] = np.rint(np.stack([low.real, low.imag, high.real, high.imag], 1)) + np.array([-1, -1, 1, 1]) * room
    boxes[inked, 2:] += 1
    for place in np.flatnonzero(~inked):
        left = boxes[:place][inked[:place], 2].max(initial=0)
        right = min(boxes[place:][inked[place:], 0], default=left)
        boxes[place] = left, room, max(left, right), height - room
    return boxes


def write_line(
    script: GlyphText | InkLine, height: int, rng: np.random.Generator, settings: HandSettings | None = None
) -> WrittenLine:
    settings = settings or HandSettings()
    writer, crop = Writer.draw(rng, settings), raster.Crop.draw(rng, settings)
    if isinstance(script, GlyphText):
        trace = write_glyphs(script, writer, rng)
    else:
        trace = layout.restyle_line(Trace.of([script.strokes]), writer, rng)
    trace, width, scale = raster.frame(trace, crop, height)
    skeleton = np.zeros((height, width), np.uint8)
    raster.draw(skeleton, trace.points, trace.starts, trace.lengths)
    raster.add_tips(skeleton, trace, crop, rng)
    boxes = character_boxes(script, trace, height) if isinstance(script, GlyphText) else None
    hanzi_size = scale * (writer.aspect * writer.narrowing) ** 0.5
    return WrittenLine(skeleton, boxes, hanzi_size, {"hand": vars(writer), "crop": vars(crop)})
