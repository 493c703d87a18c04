"""The default text: words drawn by frequency, with punctuation, numbers and some Latin. It has no grammar."""

from math import ceil
from random import Random

from synthgen.renderers.text.vocabulary import Words, open_vocabulary

PAUSES = [*"，" * 22, *"。" * 6, *"、" * 5, *"：：；！？", "——", "……", "·"]
ENDINGS = [*"。" * 12, *"，" * 5, *"！！？？；：."]
BRACKETS = ["“”", "“”", "“”", "“”", "《》", "《》", "（）", "（）", "()", "‘’", "【】", "「」"]
LIST_NUMBERS = ["{}.", "{}、", "({})"]
UNITS = [*"个元人次天岁米分万号页", "kg", "cm", "℃", "", "", ""]
LICENCE = "Word frequencies from wordfreq, CC BY-SA 4.0; see THIRD_PARTY_NOTICES.md"


class ChineseText:
    def __init__(self, characters: frozenset[str], limit: int, seed: int) -> None:
        self._chinese, self._latin = open_vocabulary(characters)
        self._seed = seed
        self.longest = limit
        self.digest = self._chinese.digest + self._latin.digest
        self.skips: dict[str, int] = {}
        self.missing = ""
        words = len(self._chinese) + len(self._latin)
        self.provenance = [{"name": "wordfreq", "kind": "word list", "count": words, "licence": LICENCE}]

    def label(self, position: int) -> str:
        rng = Random(f"{self._seed}/invented/{position}")
        length = ceil(rng.triangular(0.1, 1, 0.5) * self.longest)
        ending = rng.choice(ENDINGS) if length > 3 and rng.random() < 0.35 else ""
        line = rng.choice(LIST_NUMBERS).format(rng.randint(1, 9)) if length > 8 and rng.random() < 0.04 else ""
        while (room := length - len(ending) - len(line)) > 0:
            phrase = self._phrase(rng, after_chinese=not line[-1:].isascii() or not line)
            if line[-1:].isalpha() and len(line) > 1 and room > len(phrase) + 2 and rng.random() < 0.13:
                phrase = rng.choice(PAUSES) + phrase
            if len(phrase) <= room:
                line += phrase
        return line + ending

    def _phrase(self, rng: Random, after_chinese: bool) -> str:
        kind = rng.random() if after_chinese else 1
        if kind < 0.025:
            return number(rng)
        if kind < 0.037:
            return latin(self._latin, rng)
        if kind < 0.052:
            opener, closer = tuple(rng.choice(BRACKETS))
            return opener + "".join(self._chinese.draw(rng) for _ in range(rng.randint(1, 2))) + closer
        return self._chinese.draw(rng)


def number(rng: Random) -> str:
    small, large, month, day = rng.randint(1, 99), int(10 ** rng.uniform(0, 5)), rng.randint(1, 12), rng.randint(1, 28)
    year, unit = rng.randint(1900, 2039), rng.choice(UNITS)
    counts = [f"{small}{unit}", f"{large}{unit}", f"{small}.{large % 100}{unit}", f"{small}%"]
    dates = [f"{year}年", f"{month}月{day}日", f"{year}.{month}.{day}", f"{month}:{small % 60:02}"]
    sums = [f"{month}/{day}", f"{day}-{day + small}", f"{month}+{day}={month + day}"]
    return rng.choice(counts * 3 + dates * 2 + sums)


def latin(words: Words, rng: Random) -> str:
    phrase = " ".join(words.draw(rng) for _ in range(rng.choice([1, 1, 1, 2])))
    return phrase.upper() if len(phrase) <= 3 and rng.random() < 0.6 else rng.choice([phrase, phrase.capitalize()])
