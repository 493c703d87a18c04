"""Undoes wordfreq's case folding, and capitalises as each language does."""

import unicodedata
from collections.abc import Callable
from functools import partial

import regex

# The ss of German stems with a long vowel or a diphthong.
SHARP_S = regex.compile(
    r"(?<=stra|gr[oöuü]|spa|fu(?=ss(?!el))|fü|sü|blo|mä|st[oö]|preu|drau|äu|strau(?=ss(?:e|en|es)?$)"
    r"|(?<![fm]i|d)ie|(?<=w|h|b|fl|schw|schm|(?<![pk])r)ei|^au(?=sse[nr](?!d(?:en|ung)))"
    r"|ma(?=ss(?:nahm|st[aä]b|geb|$))|erma|^(?:be)?sa(?=ss(?:en)?$)|verga|^bu(?=ssgeld))ss(?!ystem|atz|port|tatt?e)"
)
# Endings that tell a German noun, and endings that rule one out.
GERMAN_NOUN = regex.compile(r"...(?:ung|heit|keit|schaft|tion|sion|tät|nis|ismus|ment|erin|tum|enz)(?:en|nen|se|s)?$")
GERMAN_OTHER = regex.compile(r"(?:lich|ig|isch|bar|sam|los|voll|end|iert|ieren)(?:e[mnrs]?)?$|^ge..+(?:t|en)$|te$")


def restore_spelling(language: str) -> Callable[[str], str]:
    if language == "zh-Hant":
        import opencc

        return opencc.OpenCC("s2tw").convert
    if language == "de":
        return partial(SHARP_S.sub, "ß")
    if language == "el":
        return lambda word: regex.sub("(?<=.)σ$", "ς", unicodedata.normalize("NFC", word))
    return str


def capitalised(word: str, language: str) -> str:
    if language == "tr" and word.startswith("i"):
        return "İ" + word[1:]
    if language == "nl" and word.startswith("ij"):
        return "IJ" + word[2:]
    return unicodedata.normalize("NFC", word[0].title() + word[1:])


def capital_rate(word: str, rank: int, language: str) -> float:
    """How often a word has a capital inside a sentence. The lists do not mark nouns and names, so these are guesses."""
    if language == "en" and (word == "i" or word.startswith("i'")):
        return 1
    if language == "de" and GERMAN_NOUN.search(word):
        return 1
    if rank < 150:  # articles, pronouns and the like
        return 0
    if language == "de":
        return 0 if GERMAN_OTHER.search(word) else 0.35 if rank < 1000 else 0.75
    return 0.04 if rank < 2000 else 0.2
