"""The default Chinese text: words drawn by frequency, with punctuation, numbers and some Latin. It has no grammar."""

from math import ceil
from random import Random

from synthgen.renderers.text.alphabet import Alphabet
from synthgen.renderers.text.vocabulary import Words, open_vocabulary

PAUSES = [*"，" * 22, *"。" * 6, *"、" * 5, *"：：；！？", "——", "……", "·"]
ENDINGS = [*"。" * 12, *"，" * 5, *"！！？？；：."]
BRACKETS = ["“”", "“”", "“”", "“”", "《》", "《》", "（）", "（）", "()", "‘’", "【】", "「」"]
LIST_NUMBERS = ["{}.", "{}、", "({})"]
UNITS = [*"个元人次天岁米分万号页", "kg", "cm", "℃", "", "", ""]
TRADITIONAL = str.maketrans("个岁万号页“”‘’", "個歲萬號頁「」『』")  # for the marks and units above
MAX_MISFITS = 1000  # Only an alphabet of very few characters gets there.


class ChineseText:
    def __init__(self, language: str, alphabet: Alphabet, limit: int, seed: int) -> None:
        self._traditional = language == "zh-Hant"
        # Simplified text keeps to what every writer has, so that any of them can write any label.
        self._alphabet = alphabet if self._traditional else Alphabet(alphabet.common)
        vocabulary = open_vocabulary(language, self._alphabet.characters)
        self._chinese, self._latin = vocabulary.words, vocabulary.latin
        self._seed = seed
        self._limit = limit
        self.digest = self._chinese.digest + self._latin.digest
        self.missing, self.provenance = vocabulary.missing, vocabulary.provenance
        self.skips: dict[str, int] = {}
        self.notices: list[str] = []

    def label(self, position: int) -> str:
        rng = Random(f"{self._seed}/invented/{position}")
        writes = self._alphabet.writes
        length = ceil(rng.triangular(0.1, 1, 0.5) * self._limit)
        ending = rng.choice(ENDINGS) if length > 3 and rng.random() < 0.35 else ""
        line = rng.choice(LIST_NUMBERS).format(rng.randint(1, 9)) if length > 8 and rng.random() < 0.04 else ""
        if not writes(line + ending):
            line = ending = ""
        misfits = 0
        while (room := length - len(ending) - len(line)) > 0 and (misfits < MAX_MISFITS or not line):
            phrase = self._phrase(rng, after_chinese=not line[-1:].isascii() or not line)
            if line[-1:].isalpha() and len(line) > 1 and room > len(phrase) + 2 and rng.random() < 0.13:
                phrase = rng.choice(PAUSES) + phrase
            if self._traditional:
                phrase = phrase.translate(TRADITIONAL)
            if len(phrase) <= room and writes(line + phrase + ending):
                line += phrase
            else:
                misfits += 1
        return line + ending

    def _phrase(self, rng: Random, after_chinese: bool) -> str:
        kind = rng.random() if after_chinese else 1
        if kind < 0.025:
            return number(rng)
        if kind < 0.037 and len(self._latin):
            return latin(self._latin, rng)
        if kind < 0.052:
            opener, closer = tuple(rng.choice(BRACKETS))
            return opener + "".join(self._chinese.sample(rng) for _ in range(rng.randint(1, 2))) + closer
        return self._chinese.sample(rng)


def number(rng: Random) -> str:
    small, large, month, day = rng.randint(1, 99), int(10 ** rng.uniform(0, 5)), rng.randint(1, 12), rng.randint(1, 28)
    year, unit = rng.randint(1900, 2039), rng.choice(UNITS)
    counts = [f"{small}{unit}", f"{large}{unit}", f"{small}.{large % 100}{unit}", f"{small}%"]
    dates = [f"{year}年", f"{month}月{day}日", f"{year}.{month}.{day}", f"{month}:{small % 60:02}"]
    sums = [f"{month}/{day}", f"{day}-{day + small}", f"{month}+{day}={month + day}"]
    return rng.choice(counts * 3 + dates * 2 + sums)


def latin(words: Words, rng: Random) -> str:
    phrase = " ".join(words.sample(rng) for _ in range(rng.choice([1, 1, 1, 2])))
    return phrase.upper() if len(phrase) <= 3 and rng.random() < 0.6 else rng.choice([phrase, phrase.capitalize()])
