"""A line's ink while the writer model works on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from synthgen.renderers.arrays import Ints, Points
from synthgen.renderers.ink.strokes import Strokes


def starts_of(lengths: Ints) -> Ints:
    return lengths.cumsum() - lengths


def bounds(points: Points, starts: Ints) -> tuple[Points, Points]:
    """The top-left and bottom-right corner of each run of points."""
    x, y = points.real, points.imag
    return (
        np.minimum.reduceat(x, starts) + 1j * np.minimum.reduceat(y, starts),
        np.maximum.reduceat(x, starts) + 1j * np.maximum.reduceat(y, starts),
    )


def scatter(rng: np.random.Generator, count: int) -> Points:
    """Complex noise of about unit deviation on each axis. Its tails are cut: an outlier could change a character."""
    return rng.triangular(-2.4, 0, 2.4, 2 * count).view(np.complex128)


@dataclass(frozen=True)
class Trace:
    """Points are complex, x + iy, so that one product both turns and scales them. All glyphs share the arrays."""

    points: Points
    lengths: Ints  # per stroke: its points
    glyphs: Ints  # per stroke: its glyph, ascending from 0

    @classmethod
    def of(cls, glyphs: Sequence[Strokes]) -> Self:
        points = np.concatenate([glyph.points for glyph in glyphs], dtype=np.float64)
        return cls(
            np.ascontiguousarray(points).view(np.complex128)[:, 0],
            np.concatenate([glyph.lengths for glyph in glyphs], dtype=np.int64),
            np.arange(len(glyphs)).repeat([len(glyph.lengths) for glyph in glyphs]),
        )

    def moved_to(self, points: Points) -> Self:
        return type(self)(points, self.lengths, self.glyphs)

    @cached_property
    def starts(self) -> Ints:
        return starts_of(self.lengths)

    @cached_property
    def glyph_of_point(self) -> Ints:
        return self.glyphs.repeat(self.lengths)

    def glyph_bounds(self) -> tuple[Points, Points]:
        return bounds(self.points, self.starts[starts_of(np.bincount(self.glyphs))])
