"""Many glyphs or lines in three flat arrays, so that a whole file is measured and moved at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from synthgen.renderers.arrays import Floats, Ints
from synthgen.renderers.ink.strokes import Strokes


def offsets(counts: Ints) -> Ints:
    """Where each of consecutive runs starts, and where the last ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


@dataclass(frozen=True)
class PackedStrokes:
    points: Floats  # (N, 2) float32
    lengths: Ints  # (S,) points in each stroke, at least 1
    counts: Ints  # (R,) strokes in each record, at least 1

    @classmethod
    def of(cls, records: Sequence[Strokes]) -> Self:
        points = np.concatenate([record.points for record in records])
        lengths = np.concatenate([record.lengths for record in records])
        return cls(points, lengths, np.array([len(record.lengths) for record in records]))

    @cached_property
    def stroke_offsets(self) -> Ints:
        return offsets(self.counts)

    @cached_property
    def point_offsets(self) -> Ints:
        return offsets(self.lengths)[self.stroke_offsets]

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, record: int) -> Strokes:
        points, strokes = self.point_offsets, self.stroke_offsets
        return Strokes(
            self.points[points[record] : points[record + 1]], self.lengths[strokes[record] : strokes[record + 1]]
        )

    def bounds(self) -> tuple[Floats, Floats]:
        """Each record's (left, top) and (right, bottom)."""
        starts = self.point_offsets[:-1]
        return np.minimum.reduceat(self.points, starts), np.maximum.reduceat(self.points, starts)

    def transformed(self, scales: Floats, shifts: Floats) -> Self:
        """Each record times its scale (R,), plus its shift (R, 2)."""
        sizes = np.diff(self.point_offsets)
        points = self.points * np.repeat(scales.astype(np.float32), sizes)[:, None]
        return replace(self, points=points + np.repeat(shifts.astype(np.float32), sizes, axis=0))
