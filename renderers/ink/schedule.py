"""Which source each sample comes from: a repeating pattern, so that shares hold at any n with nothing counted."""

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


class Turns:
    """Numbers the samples that fall to some of a schedule's sources."""

    def __init__(self, schedule: Schedule, sources: Collection[int]) -> None:
        self._period = len(schedule.pattern)
        self._slots = [slot for slot, source in enumerate(schedule.pattern) if source in sources]
        self._ranks = {slot: rank for rank, slot in enumerate(self._slots)}

    def turn_of(self, index: int) -> int:
        lap, slot = divmod(index, self._period)
        return lap * len(self._slots) + self._ranks[slot]

    def index_of(self, turn: int) -> int:
        lap, rank = divmod(turn, len(self._slots))
        return lap * self._period + self._slots[rank]
