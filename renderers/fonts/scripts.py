"""Unicode scripts, by their ISO 15924 codes, and what a line's script asks of its layout."""

import unicodedata
from functools import cache

import regex
from fontTools import unicodedata as unicode_scripts

SQUARE = "Hani"  # stands for kana and hangul too: each character is written alone, in a square
SQUARE_SCRIPTS = {"Hani", "Hira", "Kana", "Hang", "Bopo"}
BICAMERAL = ("Latn", "Cyrl", "Grek")
JOINERS = "\u200c\u200d"
# What cannot be set a character at a time: marks, joiners, right-to-left text, and letters of other scripts.
NEEDS_SHAPING = regex.compile(
    r"[\p{M}\u200c\u200d\p{bc=R}\p{bc=AL}\p{bc=AN}"
    r"[\p{L}--[\p{Latn}\p{Cyrl}\p{Grek}\p{Hani}\p{Hira}\p{Kana}\p{Hang}\p{Bopo}\p{Zyyy}]]]",
    regex.V1,
)
HANGUL, KANA = regex.compile(r"\p{Hang}"), regex.compile(r"[\p{Hira}\p{Kana}]")
HAS_SQUARES = regex.compile(r"[\p{Hani}\p{Hira}\p{Kana}\p{Hang}\p{Bopo}]")


@cache
def script_of(character: str) -> str | None:
    """None for what scripts share: digits, punctuation, symbols and accents."""
    script = unicode_scripts.script(character)
    return None if script in ("Zyyy", "Zinh", "Zzzz") else SQUARE if script in SQUARE_SCRIPTS else script


def script_name(character: str) -> str:
    return unicode_scripts.script_name(unicode_scripts.script(character))


def main_script(text: str) -> str:
    """That of most of its letters."""
    scripts = [script for script in map(script_of, text) if script]
    return max(dict.fromkeys(scripts), key=scripts.count, default="Latn")


def is_right_to_left(character: str) -> bool:
    return unicodedata.bidirectional(character) in ("R", "AL")


def is_set_in_squares(text: str) -> bool:
    """Chinese, Japanese and Korean lines are. All others run along a baseline."""
    return bool(HAS_SQUARES.search(text)) and not NEEDS_SHAPING.search(text)
