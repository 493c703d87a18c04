"""Lines of shuffled dictionary characters, enough that each appears a given number of times."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from random import Random

from synthgen.renderers.text.alphabet import Alphabet


class Balance:
    def __init__(self, classes: Sequence[str], times: int, alphabet: Alphabet, limit: int, seed: int) -> None:
        # A line holds only classes that the same people can write, and of one length, so that none is cut.
        groups: dict[tuple[int, int], list[str]] = defaultdict(list)
        for entry in classes:
            groups[alphabet.writers_of(entry), len(entry)].append(entry)
        self._groups = [(tuple(group), limit // length) for (_, length), group in groups.items()]
        self._edges = [0, *accumulate(-(-len(group) * times // per_line) for group, per_line in self._groups)]
        self._times, self._seed = times, seed

    def __len__(self) -> int:
        return self._edges[-1]

    def label(self, position: int) -> str:
        number = bisect(self._edges, position) - 1
        group, per_line = self._groups[number]
        start = (position - self._edges[number]) * per_line
        places = (divmod(place, len(group)) for place in range(start, min(start + per_line, len(group) * self._times)))
        return "".join(group[epoch_order(len(group), epoch, self._seed)[place]] for epoch, place in places)


@lru_cache(maxsize=16)
def epoch_order(count: int, epoch: int, seed: int) -> list[int]:
    return Random(f"{seed}/balance/{epoch}").sample(range(count), count)
