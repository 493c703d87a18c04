"""Lines of shuffled dictionary characters, enough that each appears a given number of times."""

from bisect import bisect
from collections import defaultdict
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from random import Random

from synthgen.configs.base import read_text
from synthgen.configs.errors import UserError
from synthgen.renderers.text.alphabet import Alphabet
from synthgen.renderers.text.cleaning import clean


def read_dictionary(path: Path) -> list[str]:
    entries = [clean(line) for line in read_text(path).split("\n")]
    for number, entry in enumerate(entries, 1):
        if len(entry) > 1:
            raise UserError(f"{path}, line {number}: {entry[:20]!r} is not one character. Put one on each line.")
    return sorted(set(entries) - {""})


class Balance:
    def __init__(self, characters: list[str], times: int, alphabet: Alphabet, length: int, seed: int) -> None:
        groups: dict[int, str] = defaultdict(str)  # A line holds only characters that the same people can write.
        for character in characters:
            groups[alphabet.writers_of(character)] += character
        self._groups = list(groups.values())
        self._edges = [0, *accumulate(-(-len(group) * times // length) for group in self._groups)]
        self._times, self._length, self._seed = times, length, seed

    def __len__(self) -> int:
        return self._edges[-1]

    def label(self, position: int) -> str:
        number = bisect(self._edges, position) - 1
        group, start = self._groups[number], (position - self._edges[number]) * self._length
        places = (
            divmod(place, len(group)) for place in range(start, min(start + self._length, len(group) * self._times))
        )
        return "".join(epoch_order(group, epoch, self._seed)[place] for epoch, place in places)


@lru_cache(maxsize=16)
def epoch_order(group: str, epoch: int, seed: int) -> list[str]:
    return Random(f"{seed}/balance/{epoch}").sample(group, len(group))
