"""Records of ink on disk, written in batches and read one at a time."""

import os
import weakref
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from synthgen.renderers.ink.packed import PackedStrokes
from synthgen.renderers.ink.strokes import Strokes


def memory_map(file: Path, dtype: DTypeLike) -> NDArray[Any]:
    return np.asarray(np.memmap(file, dtype, mode="r"))


class StrokeStoreWriter:
    def __init__(self, folder: Path, point_type: DTypeLike) -> None:
        self._folder, self._point_type = folder, point_type
        self._ends = np.zeros(2, np.int64)
        self.records = 0
        self.append_column("edges", self._ends)

    def append(self, ink: PackedStrokes) -> None:
        offsets = np.column_stack([ink.point_offsets[1:], ink.stroke_offsets[1:]]) + self._ends
        self.append_column("points", ink.points.astype(self._point_type))
        self.append_column("lengths", ink.lengths.astype(np.int32))
        self.append_column("edges", offsets)
        self._ends = offsets[-1]
        self.records += len(ink)

    def append_column(self, name: str, values: NDArray[Any]) -> None:
        with (self._folder / name).open("ab") as file:
            file.write(values.tobytes())


class StrokeStore:
    """The small tables are memory-mapped. Points are read with `pread`: in LMDB or a mapped Arrow file, the whole
    gigabyte would come to count against every worker's resident memory."""

    def __init__(self, folder: Path, point_type: DTypeLike) -> None:
        self._offsets = memory_map(folder / "edges", np.int64)
        self._lengths = memory_map(folder / "lengths", np.int32)
        self._point_type = np.dtype(point_type)
        self._points = os.open(folder / "points", os.O_RDONLY)
        weakref.finalize(self, os.close, self._points)

    def __getitem__(self, record: int) -> Strokes:
        first_point, first_stroke, last_point, last_stroke = self._offsets[2 * record : 2 * record + 4].tolist()
        size = 2 * self._point_type.itemsize
        data = os.pread(self._points, (last_point - first_point) * size, first_point * size)
        points = np.frombuffer(data, self._point_type).astype(np.float32).reshape(-1, 2)
        return Strokes(points, self._lengths[first_stroke:last_stroke].astype(np.int64))
