"""Holds a traced font against known hands, and keeps only the characters that it truly shows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from synthgen.renderers.arrays import Floats, Grey
from synthgen.renderers.fonts.likeness import direction_map, direction_maps
from synthgen.renderers.fonts.outlines import Outlines
from synthgen.renderers.fonts.scripts import SQUARE, script_of
from synthgen.renderers.fonts.traced import TracedPart
from synthgen.renderers.fonts.typeface import Typeface
from synthgen.renderers.fonts.zones import Glyph, measure_zones
from synthgen.renderers.ink.strokes import Strokes

LATIN = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
CYRILLIC = "абвгдежзиклмнопрстуфхцчшыэюяАБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЫЭЮЯ"
GREEK = "αβγδεζηθικλμνξπρστυφχψωΑΒΓΔΕΖΗΘΚΛΜΝΞΠΡΣΤΦΨΩ"
# The script and case at stake, the letters that are tried, and those that they might be taken for.
# The small letters are ones that look unlike their capitals.
PROBES = (
    ("Latn", str.islower, "abdeghqr", LATIN),
    ("Latn", str.isupper, "ABDEGHKLMNPRT", LATIN),
    ("Cyrl", str.islower, "аберуф", CYRILLIC),
    ("Cyrl", str.isupper, "АБВЕЖКНПРФЧШЯ", CYRILLIC),
    ("Grek", str.islower, "αγδεζημξσω", GREEK),
    ("Grek", str.isupper, "ΑΓΔΕΛΞΠΣΦΩ", GREEK),
    (None, str.isdecimal, "0123456789", "0123456789"),
    ("Arab", str.isalpha, "ابجدرسصطعفكلمنهوي", "ابجدرسصطعفكلمنهوي"),
    ("Deva", str.isalpha, "अइएकखगचजटडतदनपमरलसह", "अइएकखगचजटडतदनपमरलसह"),
    (SQUARE, str.isalpha, "あいえかさすのアキシホ가나도를말한중", "あいえかさすのアキシホ가나도를말한중"),
)
FEWEST_PROBES = 4
LEAST_READ = 0.5  # of a probe's letters
WITHOUT_COUNTERS = "cimnuvwxCIMNTUVWXY1357一二三十人大小山川いこてへ그느스ادرلГПСТιλνχ"
HANZI_RANK = 0.05  # a hanzi must look more like its own form than like all but this share of the font's others
MOST_IN_OTHER_FORM = 0.3  # beyond this share, a font is taken to write every hanzi that has a twin in the other form


def is_outline_font(outlines: Outlines) -> bool:
    """Whether most letters that enclose no paper do so here."""
    glyphs = (outlines.glyph_of[character] for character in WITHOUT_COUNTERS if character in outlines.glyph_of)
    inks = [raster[0] for glyph in glyphs if (raster := outlines.rasterise(glyph, 200))]
    return sum(map(encloses_paper, inks)) > max(FEWEST_PROBES, 0.7 * len(inks))


def encloses_paper(ink: Grey) -> bool:
    areas = cv2.connectedComponentsWithStats(np.pad(1 - ink, 1, constant_values=1), connectivity=4)[2][
        2:, cv2.CC_STAT_AREA
    ]
    return bool(areas.sum() > 0.15 * ink.sum())


def as_strokes(glyph: Glyph, slant: float = 0) -> Strokes:
    return Strokes.of([np.column_stack([stroke.real + slant * stroke.imag, stroke.imag]) for stroke in glyph])


def without(part: TracedPart, characters: set[str], reason: str, skips: Counter[str]) -> TracedPart:
    skips[reason] += len(characters)
    kept = {character: glyph for character, glyph in part.glyph_of.items() if character not in characters}
    gone = {part.glyph_of[character] for character in characters} - set(kept.values())
    return replace(part, glyph_of=kept, glyphs={glyph: ink for glyph, ink in part.glyphs.items() if glyph not in gone})


@cache
def known_forms(characters: str, references: tuple[Typeface, ...]) -> tuple[list[str], Floats]:
    forms = [(c, glyph) for face in references for c in characters if (glyph := face.glyph(c))]
    return [character for character, _ in forms], direction_maps([glyph for _, glyph in forms])


def screen_alphabets(part: TracedPart, references: tuple[Typeface, ...], skips: Counter[str]) -> TracedPart:
    """Drops each alphabet whose letters look like something else: capitals, pictures, or another script's letters.
    A font with no alphabet that passes loses everything, since its symbols are no more to be trusted."""
    glyphs = {character: part.glyphs[glyph] for character, glyph in part.glyph_of.items()}
    zones, verdicts, wrong = measure_zones(glyphs), [], set()
    for script, belongs, probes, candidates in PROBES:
        tried = [character for character in probes if character in glyphs]
        if len(tried) < FEWEST_PROBES:
            continue
        slant = zones.get(script or "Latn", next(iter(zones.values()))).slant
        names, forms = known_forms(candidates, references)
        nearest = (direction_maps([as_strokes(glyphs[c], slant) for c in tried]) @ forms.T).argmax(1)
        read = np.mean([names[form] == character for form, character in zip(nearest, tried, strict=True)])
        verdicts.append(read >= LEAST_READ)
        if read < LEAST_READ:
            wrong |= {c for c in glyphs if belongs(c) and script_of(c) == script and (script or c.isascii())}
    if verdicts and not any(verdicts):
        wrong = set(glyphs)
    elif any(character.isascii() for character in wrong) and wrong.issuperset(set(LATIN) & glyphs.keys()):
        wrong |= {c for c in glyphs if ord(c) < 0x250 and not c.isdecimal()}  # a font in some older encoding
    return without(part, wrong, "glyph that is not its letter", skips)


def screen_hanzi(part: TracedPart, references: Sequence[Typeface], skips: Counter[str]) -> TracedPart:
    """Drops hanzi that look more like their traditional, simplified or older twin, or like no form of their own.
    `references` are in standard forms."""
    import opencc

    @cache
    def standard(character: str) -> Floats | None:
        glyph = next(filter(None, (face.glyph(character) for face in references)), None)
        return direction_map(glyph) if glyph else None

    hanzi = [c for c in part.glyph_of if "\u3400" <= c <= "\u9fff" and standard(c) is not None]
    if not hanzi:
        return part
    own = direction_maps([as_strokes(part.glyphs[part.glyph_of[character]]) for character in hanzi])
    forms = np.array(list(map(standard, hanzi)), np.float32)
    likeness = (own * forms).sum(1)
    rivals = np.concatenate(
        [(own[at : at + 512] @ forms.T > likeness[at : at + 512, None]).sum(1) for at in range(0, len(hanzi), 512)]
    )
    unlike = {character for character, count in zip(hanzi, rivals, strict=True) if count > HANZI_RANK * len(hanzi) + 2}
    twins = set()
    for conversion in ("s2t", "t2s", "jp2t", "tw2t"):
        converted = opencc.OpenCC(conversion).convert("\n".join(hanzi)).split("\n")
        is_twin = {
            character: shape @ form >= alike
            for character, twin, shape, alike in zip(hanzi, converted, own, likeness, strict=True)
            if twin != character and (form := standard(twin)) is not None
        }
        is_habit = sum(is_twin.values()) > MOST_IN_OTHER_FORM * len(is_twin)
        twins |= {character for character, verdict in is_twin.items() if verdict or is_habit}
    part = without(part, twins, "hanzi in its other form, traditional or simplified", skips)
    return without(part, unlike - twins, "glyph that is not its letter", skips)
