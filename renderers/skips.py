"""Counts the inputs that are left out, by reason."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self

NAMED_PER_REASON = 1000


@dataclass
class Skips:
    """What was left out: how many for each reason, and the first names."""

    counts: Counter[str] = field(default_factory=Counter)
    names: dict[str, list[str]] = field(default_factory=dict)

    def add(self, reason: str, name: str) -> None:
        self.counts[reason] += 1
        if len(names := self.names.setdefault(reason, [])) < NAMED_PER_REASON:
            names.append(name)

    def update(self, other: Self) -> None:
        self.counts.update(other.counts)
        for reason, names in other.names.items():
            self.names[reason] = (self.names.get(reason, []) + names)[:NAMED_PER_REASON]

    def summary(self) -> str:
        return "; ".join(f"{reason}: {count:,}{self.examples(reason)}" for reason, count in self.counts.most_common())

    def examples(self, reason: str, most: int = 3) -> str:
        names = self.names.get(reason, [])[:most]
        return f" ({', '.join(names)}{', ...' if self.counts[reason] > most else ''})" if names else ""
