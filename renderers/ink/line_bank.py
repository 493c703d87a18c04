"""Whole written lines with their labels, looked up by number."""

import json
from collections import Counter
from pathlib import Path, PurePosixPath

import numpy as np

from synthgen.renderers.ink.formats.binary import RawLine
from synthgen.renderers.ink.levelling import Unusable, level
from synthgen.renderers.ink.packed import Packed
from synthgen.renderers.ink.store import Store, StoreWriter
from synthgen.renderers.ink.strokes import InkLine


def writer_of(file: str) -> str:
    """CASIA's files are named writer-page."""
    path = PurePosixPath(file)
    return path.stem if path.suffix.lower() == ".inkml" else path.stem.split("-")[0]


class LineBankWriter:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._store = StoreWriter(folder, np.float32)
        self._labels: list[str] = []
        self._origins: list[tuple[str, str]] = []

    def add(self, file: str, lines: list[RawLine], skips: Counter[str]) -> None:
        levelled = []
        for line in lines:
            try:
                levelled.append(level(line.strokes, len(line.label)))
            except Unusable as reason:
                skips[str(reason)] += 1
            else:
                self._labels.append(line.label)
                self._origins.append((line.writer or writer_of(file), file))
        if levelled:
            self._store.append(Packed.of(levelled))

    def finish(self) -> None:
        if self._labels:
            (self._folder / "labels").write_text(json.dumps(self._labels))
            (self._folder / "bank.json").write_text(json.dumps(self._origins))


class LineBank:
    def __init__(self, folder: Path) -> None:
        self.labels: list[str] = json.loads((folder / "labels").read_text())
        self.origins: list[list[str]] = json.loads((folder / "bank.json").read_text())  # writer, file
        self._store = Store(folder, np.float32)

    def __len__(self) -> int:
        return len(self.labels)

    def line(self, number: int) -> InkLine:
        writer, file = self.origins[number]
        return InkLine(self.labels[number], self._store[number], writer, file)
