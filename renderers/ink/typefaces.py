"""The typefaces that come with the package: stroke templates (scripts/build_strokes.py) and traced fonts
(scripts/build_hands.py)."""

import hashlib
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from synthgen.renderers.fonts.traced import TracedFont
from synthgen.renderers.fonts.typeface import Typeface
from synthgen.renderers.ink.packed import PackedStrokes
from synthgen.renderers.ink.strokes import GlyphKind, Strokes

TEMPLATES, HANDS = Path(__file__).parent / "templates", Path(__file__).parent / "hands"
STANDARD = "standard"
UNITS = 250  # of templates: stored steps in the height of a hanzi


class TemplateSet(Typeface):
    kind = GlyphKind.TEMPLATE

    def __init__(self, name: str) -> None:
        self.name = name
        with np.load(TEMPLATES / f"{name}.npz") as stored:
            self.codes = stored["codes"].tolist()
        self._records = {chr(code): record for record, code in enumerate(self.codes)}

    @cached_property
    def _ink(self) -> PackedStrokes:
        with np.load(TEMPLATES / f"{self.name}.npz") as stored:
            points = (np.cumsum(stored["steps"], axis=1).T / UNITS).astype(np.float32, order="C")
            ink = PackedStrokes(points, stored["lengths"].astype(np.int64), stored["counts"].astype(np.int64))
        ink.points.flags.writeable = ink.lengths.flags.writeable = False  # every line shares them
        return ink

    def glyph(self, character: str) -> Strokes | None:
        record = self._records.get(character)
        return None if record is None else self._ink[record]


@cache
def template_set(name: str) -> TemplateSet:
    return TemplateSet(name)


@cache
def typeface(name: str) -> Typeface:
    file = HANDS / f"{name}.npz"
    return TracedFont(file, name) if file.exists() else template_set(name)


@cache
def family(prefix: str) -> tuple[Typeface, ...]:
    """The traced fonts named `prefix-1`, `prefix-2` and so on."""
    return tuple(typeface(file.stem) for file in sorted(HANDS.glob(f"{prefix}-*.npz")))


@cache
def typefaces_digest() -> str:
    digest = hashlib.sha256()
    for file in sorted([*TEMPLATES.glob("*.npz"), *HANDS.glob("*.npz")]):
        digest.update(file.read_bytes())
    return digest.hexdigest()
