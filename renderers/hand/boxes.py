"""A box for each character of the label: left, top, right and bottom in pixels, with room for the pen."""

import numpy as np

from synthgen.renderers.arrays import Floats
from synthgen.renderers.hand.raster import pen_room
from synthgen.renderers.hand.trace import Trace
from synthgen.renderers.ink.strokes import GlyphText, ShapedText


def glyph_boxes(trace: Trace, height: int) -> Floats:
    low, high = trace.glyph_bounds()
    room = pen_room(height)
    return np.rint(np.stack([low.real, low.imag, high.real, high.imag], 1)) + np.array(
        [-room, -room, room + 1, room + 1]
    )


def space_box(before: Floats, after: Floats, height: int) -> tuple[float, ...]:
    """It spans the gap between the boxes to its left and those to its right."""
    left, room = before[:, 2].max(initial=0), pen_room(height)
    return left, room, max(left, min(after[:, 0], default=left)), height - room


def character_boxes(text: GlyphText, trace: Trace, height: int) -> Floats:
    inked = np.array([glyph is not None for glyph in text.glyphs])
    boxes = np.zeros((len(inked), 4), np.float32)
    boxes[inked] = glyph_boxes(trace, height)
    for place in np.flatnonzero(~inked):
        boxes[place] = space_box(boxes[:place][inked[:place]], boxes[place:][inked[place:]], height)
    return boxes


def cluster_boxes(text: ShapedText, trace: Trace, height: int) -> Floats:
    """The characters of a cluster, such as a ligature or a letter with its marks, share one box."""
    clusters, in_label_order = glyph_boxes(trace, height), np.argsort(text.firsts)
    owners = np.searchsorted(np.sort(text.firsts), np.arange(len(text.label)), side="right").clip(1) - 1
    boxes = clusters[in_label_order[owners]].astype(np.float32)
    for number, place in enumerate(text.spaces):
        boxes[place] = space_box(clusters[text.words <= number], clusters[text.words > number], height)
    return boxes
