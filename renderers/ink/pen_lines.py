"""Pen lines: whole written lines with their labels, looked up by number."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from random import Random
from typing import ClassVar

import numpy as np

from synthgen.renderers.ink.formats.binary import RawLine
from synthgen.renderers.ink.formats.dgrl import read_dgrl
from synthgen.renderers.ink.formats.inkml import read_inkml
from synthgen.renderers.ink.formats.wptt import read_wptt
from synthgen.renderers.ink.normalise import UnusableLine, normalise_formula, normalise_line
from synthgen.renderers.ink.packed import PackedStrokes
from synthgen.renderers.ink.reading import InkFiles, suffix_of
from synthgen.renderers.ink.rows import has_several_rows
from synthgen.renderers.ink.source import CASIA_LICENCE, OWN_LICENCE, IndexedSource
from synthgen.renderers.ink.store import StrokeStore, StrokeStoreWriter
from synthgen.renderers.ink.strokes import InkLine

READERS = {".wptt": read_wptt, ".dgrl": read_dgrl, ".inkml": read_inkml}
CASIA_SUFFIXES = (".wptt", ".dgrl")


def parse_page(contents: dict[str, bytes], skips: Counter[str]) -> list[RawLine]:
    """The file's usable lines, normalised."""
    ((name, data),) = contents.items()
    lines = []
    for line in READERS[suffix_of(name)](data, skips):
        try:
            strokes = (
                normalise_formula(line.strokes) if line.is_formula else normalise_line(line.strokes, len(line.label))
            )
            may_be_paragraph = suffix_of(name) not in CASIA_SUFFIXES and not line.is_formula
            if may_be_paragraph and has_several_rows(strokes, len(line.label)):
                raise UnusableLine("transcription of several lines")
            lines.append(replace(line, strokes=strokes))
        except UnusableLine as reason:
            skips[str(reason)] += 1
    return lines


def writer_of(file: str) -> str:
    """CASIA's files are named writer-page."""
    stem = PurePosixPath(file).stem
    return stem.split("-")[0] if suffix_of(file) in CASIA_SUFFIXES else stem


class PenLines(IndexedSource):
    formats: ClassVar[Mapping[str, str]] = {".wptt": "WPTT", ".dgrl": "DGRL", ".inkml": "InkML"}

    @classmethod
    def build(cls, folder: Path, files: InkFiles) -> None:
        store = StrokeStoreWriter(folder, np.float32)
        labels, origins = [], []
        for name, lines in files.parse(parse_page):
            if lines:
                store.append(PackedStrokes.of([line.strokes for line in lines]))
                labels += [line.label for line in lines]
                origins += [(line.writer or writer_of(name), name) for line in lines]
        if labels:
            (folder / "labels").write_text(json.dumps(labels))
            (folder / "bank.json").write_text(json.dumps(origins))

    def __init__(self, folder: Path) -> None:
        self._labels: list[str] = json.loads((folder / "labels").read_text())
        self._origins: list[list[str]] = json.loads((folder / "bank.json").read_text())  # writer, file
        self._store = StrokeStore(folder, np.float32)
        self.writers = sorted({writer for writer, _ in self._origins})
        self.characters = frozenset("".join(self._labels)) - {" "}
        files = {file for _, file in self._origins}
        self.licences = sorted({CASIA_LICENCE if suffix_of(file) in CASIA_SUFFIXES else OWN_LICENCE for file in files})

    def __len__(self) -> int:
        return len(self._labels)

    def line(self, number: int) -> InkLine:
        writer, file = self._origins[number]
        return InkLine(self._labels[number], self._store[number], writer, file)

    def sizes(self) -> Mapping[str, Sequence[int]]:
        return {"label length": [len(label) for label in self._labels]}

    def examples(self, count: int, rng: Random) -> list[InkLine]:
        count = min(count, len(self))
        return [self.line(step * len(self) // count) for step in range(count)]
