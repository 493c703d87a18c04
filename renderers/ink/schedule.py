"""Which source each sample comes from: a repeating pattern, so that the shares hold at any n."""

from collections.abc import Collection, Sequence
from math import gcd

SLOTS = 1000


class Schedule:
    def __init__(self, weights: Sequence[float]) -> None:
        relative = [weight / max(weights) for weight in weights]
        slots = [max(1, round(SLOTS * weight)) for weight in relative]
        self.slots = [count // gcd(*slots) for count in slots]
        turns = sorted(
            ((turn + 0.5) / count, source) for source, count in enumerate(self.slots) for turn in range(count)
        )
        self.pattern = [source for _, source in turns]

    def source_of(self, index: int) -> int:
        return self.pattern[index % len(self.pattern)]


class SubSchedule:
    """Numbers the samples that come from some of a schedule's sources, from 0."""

    def __init__(self, schedule: Schedule, sources: Collection[int]) -> None:
        self._period = len(schedule.pattern)
        self._slots = [slot for slot, source in enumerate(schedule.pattern) if source in sources]
        self._ranks = {slot: rank for rank, slot in enumerate(self._slots)}

    def position_of(self, index: int) -> int:
        cycle, slot = divmod(index, self._period)
        return cycle * len(self._slots) + self._ranks[slot]

    def index_of(self, position: int) -> int:
        cycle, rank = divmod(position, len(self._slots))
        return cycle * self._period + self._slots[rank]
