"""The user's fonts as ink. Each font is a writer."""

import io
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from random import Random
from typing import ClassVar, NamedTuple

from synthgen.renderers.fonts.scripts import is_set_in_squares
from synthgen.renderers.fonts.traced import TracedFont, save_font
from synthgen.renderers.fonts.typesetting import Hand, set_in_squares, set_on_baseline
from synthgen.renderers.fonts.zones import measure_zones
from synthgen.renderers.ink.builtin import BuiltinHands, all_typefaces, builtin_characters, running_hand, square_hand
from synthgen.renderers.ink.formats.binary import MalformedFile
from synthgen.renderers.ink.reading import InkFiles
from synthgen.renderers.ink.source import IndexedSource
from synthgen.renderers.ink.strokes import GlyphText, ShapedText
from synthgen.renderers.ink.typefaces import STANDARD, typeface
from synthgen.renderers.text.alphabet import Alphabet

LICENCE = "Your own fonts: their licences apply."
WRITERS_TRIED = 64  # in search of one who has all of a label's letters
EXAMPLE_LENGTH = 16


class Traced(NamedTuple):
    name: str  # within a collection
    stored: bytes


def trace_file(contents: dict[str, bytes], skips: Counter[str]) -> list[Traced]:
    # These import fontTools' readers and scikit-image, which workers do without.
    from synthgen.renderers.fonts.outlines import DamagedFont, read_fonts
    from synthgen.renderers.fonts.screening import is_outline_font, screen_alphabets, screen_hanzi
    from synthgen.renderers.fonts.tracing import trace_font

    (data,) = contents.values()
    try:
        fonts = read_fonts(data)
    except DamagedFont as error:
        raise MalformedFile(None, str(error)) from None
    traced = []
    for number, outlines in enumerate(fonts):
        if is_outline_font(outlines):
            skips["outline font"] += 1
            continue
        left_out: Counter[str] = Counter()
        part = trace_font(outlines, left_out)
        part = screen_alphabets(part, all_typefaces(), left_out) if part.glyph_of else part
        part = screen_hanzi(part, [typeface("kai"), typeface(STANDARD)], left_out)
        if not any(map(str.isalnum, part.glyph_of)):
            skips["font that shows no letters or digits"] += 1
            continue
        skips.update(left_out)
        stored = io.BytesIO()
        save_font(stored, [part], measure_zones({c: part.glyphs[glyph] for c, glyph in part.glyph_of.items()}))
        traced.append(Traced(f"#{number}" if len(fonts) > 1 else "", stored.getvalue()))
    return traced


class Fonts(IndexedSource):
    """A label goes to a font that has its letters, and the built-in hands supply what that font lacks."""

    formats: ClassVar[Mapping[str, str]] = dict.fromkeys((".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2"), "font")
    licences = (LICENCE,)

    @classmethod
    def build(cls, folder: Path, files: InkFiles) -> None:
        origins: list[tuple[str, str]] = []
        for file, fonts in files.parse(trace_file):
            for font in fonts:
                (folder / f"{len(origins):06d}.npz").write_bytes(font.stored)
                origins.append((PurePosixPath(file).stem + font.name, file))
        if origins:
            (folder / "bank.json").write_text(json.dumps(origins))

    def __init__(self, folder: Path) -> None:
        self.writers, self._files = zip(*json.loads((folder / "bank.json").read_text()), strict=True)
        self._fonts = [TracedFont(folder / f"{number:06d}.npz", name) for number, name in enumerate(self.writers)]
        self.characters = frozenset[str]().union(*(font.characters for font in self._fonts))
        rare: Counter[str] = Counter()
        for number, font in enumerate(self._fonts):
            rare.update(dict.fromkeys(font.characters - builtin_characters(), 1 << number))
        self.alphabet = Alphabet(builtin_characters(), dict(rare))

    def __len__(self) -> int:
        return sum(map(len, self._fonts))

    def write(self, text: str, rng: Random, writer: int | None = None) -> GlyphText | ShapedText:
        if writer is None:
            letters = set(filter(str.isalpha, text)) or set(text)
            tried = rng.sample(range(len(self._fonts)), min(WRITERS_TRIED, len(self._fonts)))
            writer = min(tried, key=lambda number: len(letters - self._fonts[number].characters))
        font, file = self._fonts[writer], self._files[writer]
        if font.characters.isdisjoint(text):
            return BuiltinHands().write(text, rng)
        if is_set_in_squares(text):
            return set_in_squares(text, Hand(font.name, [font, *square_hand(text, rng).faces]), file)
        return set_on_baseline(text, Hand(font.name, [font, *running_hand(text, rng).faces]), file)

    def sizes(self) -> Mapping[str, Sequence[int]]:
        return {"glyphs per writer": list(map(len, self._fonts))}

    def examples(self, count: int, rng: Random) -> list[GlyphText | ShapedText]:
        examples = []
        for writer in (step * len(self._fonts) // count for step in range(count)):
            own = sorted(filter(str.isalnum, self._fonts[writer].characters))
            start = rng.randrange(max(1, len(own) - EXAMPLE_LENGTH))
            examples.append(self.write("".join(own[start : start + EXAMPLE_LENGTH]), rng, writer))
        return examples
