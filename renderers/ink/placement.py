"""Gives isolated glyphs, which were written anywhere on a page, their size and height on a line."""

import numpy as np

from synthgen.renderers.arrays import Floats, Ints
from synthgen.renderers.ink.homoglyphs import canonical_form
from synthgen.renderers.ink.packed import PackedStrokes

BASELINE, CAPITAL_HEIGHT = 0.84, 0.68
# The characters of a kind, which part of the glyph is anchored (0 its top, 1 its foot), and at which height.
ANCHOR_GROUPS = (
    (",.。、_", 0.5, 0.84),
    (":;", 0.5, 0.64),
    ("'\"‘’“”`^°′″「『", 0.0, 0.03),
    ("」』", 1.0, 0.98),
    ("gpqy", 0.0, 0.38),
    ("j", 1.0, 1.1),
    ("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefhiklmnorstuvwxz!?", 1.0, BASELINE),
)
ANCHORS = {character: (part, height) for characters, part, height in ANCHOR_GROUPS for character in characters}
CENTRED = (0.5, 0.5)
# Asked for a mark alone, some people write it large; in a line, 。 would then read as 〇 and a point as 、.
LARGEST_MARKS = dict.fromkeys(",。、'‘’`°", 0.45) | dict.fromkeys(".·", 0.15)
SMALLEST_HANZI, LARGEST_GLYPH = 0.15, 2.5


def place_glyphs(characters: list[str], ink: PackedStrokes) -> tuple[PackedStrokes, Ints]:
    """One writer's glyphs at one scale, and the numbers of those whose size is plausible."""
    shapes = [canonical_form(character) for character in characters]
    low, high = ink.bounds()
    sizes = high - low
    is_hanzi = np.array(["\u3400" <= shape <= "\u9fff" for shape in shapes])
    scale = 1 / median_hanzi_height(sizes, is_hanzi)
    extents = sizes.max(axis=1) * scale
    scales = scale / np.maximum(1, extents / [LARGEST_MARKS.get(shape, np.inf) for shape in shapes])
    parts, heights = np.array([ANCHORS.get(shape, CENTRED) for shape in shapes]).T
    shifts = np.column_stack([-low[:, 0] * scales, heights - (low[:, 1] + parts * sizes[:, 1]) * scales])
    plausible = (extents <= LARGEST_GLYPH) & (extents >= SMALLEST_HANZI * is_hanzi)
    return ink.transformed(scales, shifts), np.flatnonzero(plausible)


def median_hanzi_height(sizes: Floats, is_hanzi: Ints) -> float:
    heights = np.maximum(sizes[:, 1], 0.8 * sizes[:, 0])  # so that 一 counts as a whole character
    return max(1.0, float(np.median(heights[is_hanzi]) if is_hanzi.any() else np.median(heights) / CAPITAL_HEIGHT))
