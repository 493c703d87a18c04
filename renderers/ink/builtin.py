"""Built-in hands: the strokes that come with the package. scripts/build_strokes.py makes their files."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

import numpy as np

from synthgen.configs.content import BUILTIN
from synthgen.renderers.ink.homoglyphs import HOMOGLYPHS, canonical_form
from synthgen.renderers.ink.packed import PackedStrokes
from synthgen.renderers.ink.source import InkSource
from synthgen.renderers.ink.strokes import GlyphText, Strokes
from synthgen.renderers.text.alphabet import Alphabet

FOLDER = Path(__file__).parent / "templates"
UNITS = 250  # stored steps in the height of a hanzi
# A writer takes one set of each family. The first of a family fills the gaps of the others.
FAMILIES = (
    ("marks-round", "marks-quick"),
    ("kai", "tomoe"),
    ("tech", "felix"),
)
DIGITS = ("digits-round", "digits-quick", None)  # None leaves the digits to the writer's Latin font
LICENCE = "Arphic Public License, LGPL 2.1+ and SIL OFL 1.1; see THIRD_PARTY_NOTICES.md"


@dataclass(frozen=True)
class TemplateSet:
    records: dict[str, int]
    ink: PackedStrokes
    digest: str


@cache
def template_set(name: str) -> TemplateSet:
    with np.load(FOLDER / f"{name}.npz") as stored:
        points = (np.cumsum(stored["steps"], axis=1).T / UNITS).astype(np.float32, order="C")
        ink = PackedStrokes(points, stored["lengths"].astype(np.int64), stored["counts"].astype(np.int64))
        records = {chr(code): record for record, code in enumerate(stored["codes"].tolist())}
    ink.points.flags.writeable = ink.lengths.flags.writeable = False  # every line shares them
    return TemplateSet(records, ink, hashlib.sha256(points.tobytes() + "".join(records).encode()).hexdigest())


class BuiltinHand:
    """One virtual writer's choice of templates."""

    def __init__(self, names: Sequence[str]) -> None:
        self.name = "+".join(names)
        self._sets = [template_set(name) for name in (*names, *(family[0] for family in FAMILIES))]

    def glyph(self, character: str) -> Strokes:
        shape = canonical_form(character)
        for templates in self._sets:
            if (record := templates.records.get(shape)) is not None:
                return templates.ink[record]
        raise KeyError(character)


def pick_hand(rng: Random) -> BuiltinHand:
    return BuiltinHand([name for family in (DIGITS, *FAMILIES) if (name := rng.choice(family))])


@cache
def builtin_characters() -> frozenset[str]:
    """What every built-in hand can write."""
    shapes = {shape for family in FAMILIES for shape in template_set(family[0]).records}
    return frozenset(shapes | {character for character, shape in HOMOGLYPHS.items() if shape in shapes})


def builtin_digest() -> str:
    return "".join(template_set(name).digest for family in (DIGITS, *FAMILIES) for name in family if name)


class BuiltinHands(InkSource):
    """Every line has a new virtual writer, and each of them can write all the characters."""

    licences = (LICENCE,)
    writers = (BUILTIN,)

    def __init__(self) -> None:
        self.characters = builtin_characters()
        self.alphabet = Alphabet(self.characters)

    def __len__(self) -> int:
        return len(self.characters)

    def write(self, text: str, rng: Random, writer: int | None = None) -> GlyphText:
        hand = pick_hand(rng)
        glyphs = tuple(None if character == " " else hand.glyph(character) for character in text)
        return GlyphText(text, glyphs, (True,) * len(text), hand.name, BUILTIN)
