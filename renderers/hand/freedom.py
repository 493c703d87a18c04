"""How far each glyph may be distorted and still be the character on the label."""

import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from synthgen.renderers.arrays import Floats
from synthgen.renderers.ink.strokes import GlyphText

# Characters that only a stroke's length or the outline's proportions part from another.
LOOKALIKES = frozenset("未末土士日曰人入八天夭干千王壬刀力午牛矢失田由甲申口囗汩汨沫沬")
NEAR_TWINS = frozenset("己已巳")  # a few pixels apart
REAL_INK = 0.35  # a person's glyph is already cursive and irregular


@dataclass(frozen=True)
class Freedom:
    """Each array has a value per inked glyph, from 0 (keep it as given) to 1."""

    is_template: Floats
    is_hanzi: Floats
    strokes: Floats  # to move strokes and components
    flow: Floats  # to join strokes and round corners
    warp: Floats
    slant: Floats
    aspect: Floats

    @classmethod
    def of(cls, text: GlyphText) -> Self:
        rows = [
            (is_template, *_limits(character, len(glyph.lengths), is_template))
            for character, glyph, is_template in zip(text.label, text.glyphs, text.templates, strict=True)
            if glyph is not None
        ]
        return cls(*np.array(rows, float).T)


@cache
def _limits(character: str, stroke_count: int, is_template: bool) -> tuple[float, ...]:
    if unicodedata.category(character) != "Lo":
        return 0, 0, 0, 0.4, 1, 1
    if character in NEAR_TWINS:
        return 1, 0.02, 0.02, 0.03, 0.06, 0.05
    if character in LOOKALIKES:
        return 1, 0.1, 0.2 * is_template, 0.15, 0.3, 0.15
    if not is_template:
        return 1, REAL_INK, 0, 0.5, 1, 1
    redundancy = min(max((stroke_count - 1) / 5, 0.3), 1)  # the fewer its strokes, the more each one counts
    return 1, redundancy, redundancy, 0.5 + redundancy / 2, 1, 1
