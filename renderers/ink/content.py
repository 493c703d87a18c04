"""What sample i says, and its ink."""

import hashlib
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any

from synthgen.configs.content import ContentSettings
from synthgen.configs.errors import UserError
from synthgen.renderers.ink.builtin import builtin_characters, builtin_digest, pick_hand
from synthgen.renderers.ink.strokes import GlyphText, InkLine
from synthgen.renderers.text.alphabet import Alphabet
from synthgen.renderers.text.corpus import Corpus
from synthgen.renderers.text.invented import InventedText


@cache
def open_text(settings: ContentSettings, seed: int) -> Corpus | InventedText:
    if settings.text:
        return Corpus(settings.text, Alphabet(builtin_characters()), settings.max_length, seed)
    return InventedText(builtin_characters(), settings.max_length, seed)


@dataclass(frozen=True)
class Content:
    settings: ContentSettings
    seed: int
    digest: str
    skips: dict[str, int]
    provenance: list[dict[str, Any]]
    longest_label: int

    def draw(self, index: int) -> GlyphText | InkLine:
        label = open_text(self.settings, self.seed).label(index)
        hand = pick_hand(Random(f"{self.seed}/writer/{index}"))
        glyphs = tuple(None if character == " " else hand.glyph(character) for character in label)
        return GlyphText(label, glyphs, (True,) * len(label), hand.name, "builtin")

    def check_count(self, n: int) -> None:
        """No balancing is offered yet, so every n will do."""


def open_content(settings: ContentSettings, seed: int) -> Content:
    settings = ContentSettings(**{key: getattr(settings, key) for key in ContentSettings.model_fields})
    if settings.ink or settings.dictionary:
        raise UserError("Only the built-in strokes can be used so far.")
    text = open_text(settings, seed)
    digest = hashlib.sha256((builtin_digest() + text.digest).encode()).hexdigest()
    return Content(settings, seed, digest, text.skips, text.provenance, text.longest)
