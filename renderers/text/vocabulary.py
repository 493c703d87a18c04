"""wordfreq's words, filtered once and cached, since loading wordfreq costs a second and 100 MB."""

import hashlib
import re
from bisect import bisect
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from random import Random

import numpy as np

from synthgen.renderers.cache import cached

FORMAT = 1
FLATTENING = 0.85  # frequencies are raised to this power, so that rare characters are seen at all
LATIN_WORDS = 1000
# Web text counts adult and gambling spam among its commonest words.
UNWANTED = re.compile(
    "[屄屌肏屎婊妓淫奸裸娼嫖骚]|色情|情色|性爱|做爱|性交|口交|肛|阴[茎道蒂唇毛部囊]|鸡[巴鸡]|龟头|肉棒|精液|射精|自慰"
    "|乳[头房交]|[巨爆美]乳|无码|有码|人妻|熟女|乱伦|偷拍|自拍|成人|[他你尼]妈|[傻牛装]逼|[操干]你|卧槽|我操|贱|支那|黑鬼"
    "|博彩|百家乐|六合彩|娱乐城|fuck|shit|sex|porn|bitch|dick|cock|nigg|xx|^(av|ass|gay|sm|sb|tmd|wtf|jb)$"
)


class Words:
    """Words to draw by their frequency."""

    def __init__(self, file: Path) -> None:
        with np.load(file) as stored:
            self._text = stored["text"].tobytes().decode()
            self._edges, self._totals = stored["edges"].data, stored["totals"].data
        self.digest = hashlib.sha256(self._text.encode() + self._totals.tobytes()).hexdigest()

    def __len__(self) -> int:
        return len(self._totals)

    def draw(self, rng: Random) -> str:
        index = bisect(self._totals, rng.randrange(self._totals[-1]))
        return self._text[self._edges[index] : self._edges[index + 1]]


def open_vocabulary(characters: frozenset[str]) -> tuple[Words, Words]:
    """The Chinese and the Latin words that can be written with these characters."""
    key = f"{FORMAT}/{version('wordfreq')}/{UNWANTED.pattern}/{''.join(sorted(characters))}"
    folder = cached("words", key, lambda folder: build(folder, characters))
    return Words(folder / "chinese.npz"), Words(folder / "latin.npz")


def build(folder: Path, characters: frozenset[str]) -> None:
    import wordfreq

    chinese: dict[str, float] = {}
    latin: dict[str, float] = {}
    # The list is read past wordfreq's own cache, which would keep it in memory for the whole run.
    for band, words in enumerate(wordfreq.read_cBpack(wordfreq.available_languages("large")["zh"])):
        weight = wordfreq.cB_to_freq(-band) ** FLATTENING
        for word in words:
            if not characters.issuperset(word) or UNWANTED.search(word):
                continue
            if re.fullmatch("[\u4e00-\u9fff]{1,4}", word):
                chinese[word] = weight
            elif len(latin) < LATIN_WORDS and re.fullmatch("[a-z]{1,9}", word):
                latin[word] = weight
    save(folder / "chinese.npz", chinese)
    save(folder / "latin.npz", latin)


def save(file: Path, weights: Mapping[str, float]) -> None:
    totals = np.cumsum([round(weight * 1e9) for weight in weights.values()])  # integers add up alike everywhere
    edges = np.cumsum([0, *map(len, weights)])
    np.savez(file, text=np.frombuffer("".join(weights).encode(), np.uint8), edges=edges, totals=totals)
