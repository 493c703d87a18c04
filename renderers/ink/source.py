"""The interface that every kind of ink implements."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import ClassVar

from synthgen.renderers.files import Member
from synthgen.renderers.ink.reading import InkFiles
from synthgen.renderers.ink.strokes import GlyphText, Ink, InkLine, ShapedText
from synthgen.renderers.text.alphabet import Alphabet

CASIA_LICENCE = "CASIA's data is for research only; commercial use is licensed separately."
OWN_LICENCE = "Your own ink: its licence applies."


class InkSource(ABC):
    """Either writes given text (it has an `alphabet`, and implements `write`), or holds whole lines with their own
    labels (it implements `line`)."""

    licences: Sequence[str]
    writers: Sequence[str]
    characters: frozenset[str]  # that its own ink shows
    alphabet: Alphabet | None = None  # what `write` accepts; a rare character has a bit for each of `writers`

    @abstractmethod
    def __len__(self) -> int:
        """The number of its glyphs, or of its lines."""

    def write(self, text: str, rng: Random, writer: int | None = None) -> GlyphText | ShapedText:
        """The text in the hand of `writers[writer]`, or of a random writer."""
        raise NotImplementedError

    def line(self, number: int) -> InkLine:
        raise NotImplementedError


class IndexedSource(InkSource):
    """Ink from a user's files, which are parsed once into a cache folder. `index.KINDS` lists the subclasses."""

    formats: ClassVar[Mapping[str, str]]  # the name of the format for each suffix that it reads

    @classmethod
    def group_files(cls, members: Sequence[Member]) -> list[tuple[Member, ...]]:
        """Of the members with its suffixes, those that are read together, such as an image and its label."""
        return [(member,) for member in members]

    @classmethod
    @abstractmethod
    def build(cls, folder: Path, files: InkFiles) -> None:
        """Fills the folder. Names of files and writers go in `bank.json`, which the ink's digest leaves out and which
        is not written if there is no usable ink."""

    @abstractmethod
    def __init__(self, folder: Path) -> None:
        """Opens what `build` wrote. Every worker does this, so it must be quick."""

    @abstractmethod
    def sizes(self) -> Mapping[str, Sequence[int]]:
        """Named measures whose spread `inspect` prints."""

    @abstractmethod
    def examples(self, count: int, rng: Random) -> Sequence[Ink]:
        """Up to `count` lines from all over the source, for `inspect --sheet`."""
