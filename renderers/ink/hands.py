"""Writes a text in one hand: a person's from any glyph source, or a built-in one."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from synthgen.renderers.ink.builtin import builtin_characters, pick_hand
from synthgen.renderers.ink.glyph_bank import GlyphBank
from synthgen.renderers.ink.line_bank import writer_of
from synthgen.renderers.ink.strokes import GlyphText, Strokes
from synthgen.renderers.ink.twins import TWINS
from synthgen.renderers.text.alphabet import Alphabet


class Hands:
    def __init__(self, banks: Sequence[GlyphBank]) -> None:
        self._writers = [(bank, writer) for bank in banks for writer in range(len(bank.files))]
        common, first = builtin_characters(), 0
        rare: dict[str, int] = defaultdict(int)
        for bank in banks:
            for shape in bank.writers_of.keys() - common:
                rare[shape] |= bank.writers_of[shape] << first
            first += len(bank.files)
        self.alphabet = Alphabet(
            common, dict(rare) | {twin: rare[shape] for twin, shape in TWINS.items() if shape in rare}
        )

    def write(self, label: str, bank: GlyphBank | None, rng: Random) -> GlyphText:
        """By one of the bank's writers, or with the built-in strokes if there is no bank. A label with characters
        that only some people wrote goes to one of them, from another bank if need be."""
        if (able := self.alphabet.writers_of(label)) != -1:
            writers = [writer for bit, writer in enumerate(self._writers) if able >> bit & 1]
            return write_as(label, *rng.choice([writer for writer in writers if writer[0] is bank] or writers), rng)
        if bank is not None:
            return write_as(label, bank, rng.randrange(len(bank.files)), rng)
        hand = pick_hand(rng)
        glyphs = tuple(None if character == " " else hand.glyph(character) for character in label)
        return GlyphText(label, glyphs, (True,) * len(label), hand.name, "builtin")


def write_as(label: str, bank: GlyphBank, writer: int, rng: Random) -> GlyphText:
    own, stand_in = bank.glyphs(writer, label, rng), pick_hand(rng)
    templates = tuple(glyph is None and character != " " for character, glyph in zip(label, own, strict=True))
    glyphs: tuple[Strokes | None, ...] = tuple(
        stand_in.glyph(character) if lacking else glyph
        for character, glyph, lacking in zip(label, own, templates, strict=True)
    )
    return GlyphText(label, glyphs, templates, writer_of(bank.files[writer]), bank.files[writer])
