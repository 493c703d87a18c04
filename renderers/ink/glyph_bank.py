"""The isolated characters of many writers, looked up by writer and shape."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

import numpy as np

from synthgen.renderers.ink.packed import Packed
from synthgen.renderers.ink.placing import place
from synthgen.renderers.ink.store import Store, StoreWriter, mapped
from synthgen.renderers.ink.strokes import Strokes
from synthgen.renderers.ink.twins import plain_form


class GlyphBankWriter:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._store = StoreWriter(folder, np.float16)
        self._files: list[str] = []
        self._edges = [0]
        self._writers_of: dict[int, int] = defaultdict(int)

    def add(self, file: str, characters: list[str], ink: Packed, skips: Counter[str]) -> None:
        """One writer. Their shapes are stored sorted, beside the number of each one's record."""
        if not characters:
            return
        ink, kept = place(characters, ink)
        skips.update({"glyph far from its writer's usual size": len(ink) - len(kept)})
        if not len(kept):
            return
        shapes = np.array([ord(plain_form(character)) for character in characters], np.int32)
        kept = kept[np.argsort(shapes[kept], kind="stable")]
        self._store.append_column("shapes", shapes[kept])
        self._store.append_column("records", kept.astype(np.int64) + self._store.records)
        self._store.append(ink)
        bit = 1 << len(self._files)
        for shape in shapes[kept].tolist():
            self._writers_of[shape] |= bit
        self._files.append(file)
        self._edges.append(self._edges[-1] + len(kept))

    def finish(self) -> None:
        writers_of = {chr(shape): f"{writers:x}" for shape, writers in sorted(self._writers_of.items())}
        summary = {"files": self._files, "edges": self._edges, "writers_of": writers_of}
        if self._files:
            (self._folder / "bank.json").write_text(json.dumps(summary))


class GlyphBank:
    def __init__(self, folder: Path) -> None:
        summary = json.loads((folder / "bank.json").read_text())
        self.files: list[str] = summary["files"]  # one for each writer
        self.writers_of = {shape: int(writers, 16) for shape, writers in summary["writers_of"].items()}  # a bit each
        self._edges: list[int] = summary["edges"]
        self._shapes, self._records = mapped(folder / "shapes", np.int32), mapped(folder / "records", np.int64)
        self._store = Store(folder, np.float16)

    def __len__(self) -> int:
        return self._edges[-1]

    def glyph_counts(self) -> list[int]:
        return np.diff(self._edges).tolist()

    def characters_of(self, writer: int) -> str:
        return "".join(map(chr, self._shapes[self._edges[writer] : self._edges[writer + 1]].tolist()))

    def glyphs(self, writer: int, text: str, rng: Random) -> list[Strokes | None]:
        """None where the writer lacks the character. Of several samples of one character, any may be taken."""
        start = self._edges[writer]
        shapes = self._shapes[start : self._edges[writer + 1]]
        wanted = np.array([ord(plain_form(character)) for character in text], np.int32)
        firsts, lasts = (shapes.searchsorted(wanted + step).tolist() for step in (0, 1))
        return [
            self._store[int(self._records[start + rng.randrange(first, last)])] if first < last else None
            for first, last in zip(firsts, lasts, strict=True)
        ]
