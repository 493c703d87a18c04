"""wordfreq's words, filtered once and cached, since loading wordfreq costs a second and 100 MB."""

import hashlib
import json
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import regex
import yaml

from synthgen.configs.errors import UserError
from synthgen.configs.languages import SCRIPTS
from synthgen.renderers.cache import cached
from synthgen.renderers.text.conventions import conventions_of
from synthgen.renderers.text.missing import describe_missing
from synthgen.renderers.text.spelling import restore_spelling

FORMAT = 3  # Raise it when the choice or the spelling of words changes.
CJK = ("Hans", "Hant", "Jpan", "Kore")
FLATTENING = 0.85  # CJK frequencies are raised to this power, so that rare characters are seen at all.
LATIN_WORDS = 1000  # for Chinese text
MIN_WRITABLE_SHARE = 0.5  # of a language's running words
REPORTED_SHARE = 0.01  # Every list holds a few foreign letters, which are not worth a warning.
MIN_LETTER_FREQUENCY = 1e-3  # Rarer words of one letter are mostly initials and pieces of abbreviations.
BLOCKLIST = Path(__file__).with_name("blocklist.yaml")
LICENCE = "Word frequencies from wordfreq, CC BY-SA 4.0; see THIRD_PARTY_NOTICES.md"
LISTS = {"zh-Hant": "zh", "bs": "sh", "hr": "sh", "sr-Latn": "sh"}  # where wordfreq's name differs
LARGE_LISTS = {"zh", "ja"}  # These need their rare characters. Elsewhere the long tail is mostly misspellings.
WORD_PATTERNS = {
    "Hans": "[\u4e00-\u9fff]{1,4}",
    "Hant": "[\u4e00-\u9fff]{1,4}",
    "Jpan": r"(?![\p{lb=CJ}々ん])[\p{Han}\p{Hiragana}\p{Katakana}ー]+(?<!っ)",
    "Kore": "[가-힣]+",
    "Grek": r"\p{Greek}+",
    "Deva": r"(?=\p{L})[\p{Devanagari}&&[\p{L}\p{M}]]+",
    "Arab": r"[\p{Arabic}&&\p{L}]+(?:\u200c[\p{Arabic}&&\p{L}]+)*",
    "Cyrl": r"\p{Cyrillic}+(?:'\p{Cyrillic}+)?",
    "Latn": r"[\p{Latin}&&\p{Ll}]+(?:['·][\p{Latin}&&\p{Ll}]+)?",
}


class Words:
    """Words to sample by their frequency."""

    def __init__(self, file: Path) -> None:
        with np.load(file) as stored:
            self._text = stored["text"].tobytes().decode()
            self._edges, self._totals = stored["edges"].data, stored["totals"].data
        self.digest = hashlib.sha256(self._text.encode() + self._totals.tobytes()).hexdigest()

    def __len__(self) -> int:
        return len(self._totals)

    def sample_rank(self, rng: Random) -> int:
        return bisect(self._totals, rng.randrange(self._totals[-1]))

    def __getitem__(self, rank: int) -> str:
        return self._text[self._edges[rank] : self._edges[rank + 1]]

    def sample(self, rng: Random) -> str:
        return self[self.sample_rank(rng)]


@dataclass(frozen=True)
class Vocabulary:
    words: Words
    latin: Words  # the Latin words of the Chinese list
    missing: Counter[str]  # characters with no ink, and how many words each one keeps out

    @property
    def provenance(self) -> list[dict[str, Any]]:
        count = len(self.words) + len(self.latin)
        return [{"name": "wordfreq", "kind": "word list", "count": count, "licence": LICENCE}]


def open_vocabulary(language: str, characters: frozenset[str]) -> Vocabulary:
    """The language's words that can be written with these characters."""
    versions = [version("wordfreq"), version("opencc") if language == "zh-Hant" else ""]
    key = ascii([FORMAT, versions, language, BLOCKLIST.read_bytes(), "".join(sorted(characters))])
    folder = cached("words", key, lambda folder: build(folder, language, characters))
    missing = Counter(json.loads((folder / "missing.json").read_text()))
    return Vocabulary(Words(folder / "words.npz"), Words(folder / "latin.npz"), missing)


def build(folder: Path, language: str, characters: frozenset[str]) -> None:
    script, conventions = SCRIPTS[language], conventions_of(language)
    pattern = regex.compile(WORD_PATTERNS[script], regex.V1)
    added_later = {*conventions.elisions.values(), *(form for forms in conventions.particles for form in forms)}
    words: dict[str, float] = {}
    latin: dict[str, float] = {}
    missing: Counter[str] = Counter()
    total = writable = 0.0
    for word, frequency in listed_words(language):
        lone_letter = len(word) == 1 and script not in CJK
        if word in added_later or (lone_letter and frequency < MIN_LETTER_FREQUENCY):
            continue
        if pattern.fullmatch(word):
            total += frequency
            if characters.issuperset(word):
                writable += frequency
                words.setdefault(word, frequency**FLATTENING if script in CJK else frequency)
            else:
                missing.update(character for character in dict.fromkeys(word) if character not in characters)
        elif script in ("Hans", "Hant") and len(latin) < LATIN_WORDS and is_latin(word, characters):
            latin[word] = frequency**FLATTENING
    if writable < MIN_WRITABLE_SHARE * total:
        raise UserError(
            f"--language {language}: only {writable / total:.0%} of its words can be written, as there is no ink for "
            f"{describe_missing(missing)}. Give --ink that covers it."
        )
    save(folder / "words.npz", words)
    save(folder / "latin.npz", latin)
    (folder / "missing.json").write_text(json.dumps(missing if writable < (1 - REPORTED_SHARE) * total else {}))


def is_latin(word: str, characters: frozenset[str]) -> bool:
    return word.isascii() and word.isalpha() and len(word) <= 9 and characters.issuperset(word)


def listed_words(language: str) -> Iterator[tuple[str, float]]:
    """Words and their frequencies, the commonest first, without obscene words and spam."""
    import wordfreq

    name = LISTS.get(language, language)
    blocked, spell = blocked_words(name), restore_spelling(language)
    # The list is read past wordfreq's own cache, which would keep it in memory, and needs no tokeniser that way.
    file = wordfreq.available_languages("large" if name in LARGE_LISTS else "small")[name]
    for band, words in enumerate(wordfreq.read_cBpack(file)):
        frequency = wordfreq.cB_to_freq(-band)
        yield from ((spell(word), frequency) for word in words if not blocked.search(word))


def blocked_words(name: str) -> regex.Pattern[str]:
    lists = yaml.load(BLOCKLIST.read_bytes(), yaml.BaseLoader)
    keys = [key for key in lists if name in key.split() or (key == "all" and name != "zh")]
    return regex.compile("|".join(pattern for key in keys for pattern in lists[key].split()))


def save(file: Path, weights: Mapping[str, float]) -> None:
    totals = np.cumsum([round(weight * 1e9) for weight in weights.values()], dtype=np.int64)  # exact on any machine
    edges = np.cumsum([0, *map(len, weights)])
    np.savez(file, text=np.frombuffer("".join(weights).encode(), np.uint8), edges=edges, totals=totals)
