"""A label's ink, written by a random writer and drawn as a skeleton."""

from dataclasses import dataclass, replace

import numpy as np

from synthgen.configs.look import HandSettings
from synthgen.renderers.arrays import Floats, Skeleton
from synthgen.renderers.fonts.scripts import HANGUL
from synthgen.renderers.hand import distortion, layout, raster
from synthgen.renderers.hand.boxes import character_boxes, cluster_boxes
from synthgen.renderers.hand.flow import smooth_and_join
from synthgen.renderers.hand.limits import DistortionLimits
from synthgen.renderers.hand.running import write_running
from synthgen.renderers.hand.running_writer import RunningWriter
from synthgen.renderers.hand.trace import Trace
from synthgen.renderers.hand.writer import Writer
from synthgen.renderers.ink.strokes import GlyphText, Ink, ShapedText

WIDEST_HANGUL_GAP = 0.18  # a wider gap would read as a space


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
    limits = DistortionLimits.of(text)
    trace = distortion.vary_strokes(trace, writer, limits.strokes, rng)
    trace = distortion.vary_components(trace, writer, limits.strokes, rng)
    trace = smooth_and_join(trace, writer, limits.flow, rng)
    trace = distortion.warp_glyphs(trace, writer, limits.warp, rng)
    trace = layout.pose_glyphs(trace, writer, limits, rng)
    return layout.set_in_line(trace, writer, limits.is_square, np.diff(inked, prepend=-1) - 1, rng)


def write_line(ink: Ink, height: int, rng: np.random.Generator, settings: HandSettings | None = None) -> WrittenLine:
    settings = settings or HandSettings()
    writer: Writer | RunningWriter
    if isinstance(ink, ShapedText):
        writer = RunningWriter.sample(ink, rng, settings)
        trace, squareness = write_running(ink, writer, rng), writer.aspect
    else:
        writer = Writer.sample(rng, settings)
        if HANGUL.search(ink.label):
            writer = replace(writer, gap=min(writer.gap, WIDEST_HANGUL_GAP))
        squareness = writer.aspect * writer.narrowing
        if isinstance(ink, GlyphText):
            trace = write_glyphs(ink, writer, rng)
        else:
            trace = layout.restyle_line(Trace.of([ink.strokes]), writer, rng)
    crop = raster.Crop.sample(rng, settings)
    trace, width, scale = raster.frame(trace, crop, height)
    skeleton = np.zeros((height, width), np.uint8)
    raster.rasterise(skeleton, trace.points, trace.starts, trace.lengths)
    raster.enlarge_dots(skeleton, trace)
    raster.add_tips(skeleton, trace, crop, rng)
    boxes = None
    if isinstance(ink, GlyphText):
        boxes = character_boxes(ink, trace, height)
    elif isinstance(ink, ShapedText):
        boxes = cluster_boxes(ink, trace, height)
    return WrittenLine(skeleton, boxes, scale * squareness**0.5, {"hand": vars(writer), "crop": vars(crop)})
