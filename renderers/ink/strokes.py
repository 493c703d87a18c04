"""The types in which every source returns ink."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from synthgen.renderers.arrays import Floats, Ints


@dataclass(frozen=True)
class Strokes:
    """Polylines in writing order, y down, in one flat array so that a whole line is warped at once."""

    points: Floats  # (N, 2) float32
    lengths: Ints  # (S,) points in each stroke, at least 1

    @classmethod
    def of(cls, strokes: Sequence[Floats]) -> Self:
        return cls(np.concatenate(strokes).astype(np.float32), np.array([len(stroke) for stroke in strokes]))

    def split(self) -> list[Floats]:
        return np.split(self.points, np.cumsum(self.lengths)[:-1])


@dataclass(frozen=True)
class GlyphText:
    """A text with ink for each character, not yet laid out.

    A glyph's unit is its writer's usual hanzi: y runs from 0 at the top of the line to 1 at its foot, and x from 0 at
    the glyph's leftmost ink. Small marks keep their small size and their place. A space is None.
    """

    label: str
    glyphs: tuple[Strokes | None, ...]
    templates: tuple[bool, ...]  # per character: a built-in template rather than a person's handwriting
    writer: str
    source: str


@dataclass(frozen=True)
class InkLine:
    """A line as somebody wrote it: level, starting at (0, 0), and scaled so that its characters are about 1 high."""

    label: str
    strokes: Strokes
    writer: str
    source: str
