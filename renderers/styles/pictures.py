"""What every style source hands over: encoded pictures, each one line or a page of them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, Self

from synthgen.renderers.files import Member

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".avif", ".heic", ".heif", ".hif")
NAMED_PER_REASON = 1000

Quad = tuple[float, ...]  # x, y of the top-left, top-right, bottom-right and bottom-left corners
Kind = Literal["images", "HCCDoc", "label list", "LMDB", "PDF"]


class Unusable(Exception):
    """Leaves a picture or a line out. The message is the reason under which it is counted."""


@dataclass(frozen=True, slots=True)
class Picture:
    member: Member  # the image file, or the LMDB or PDF that holds it
    name: str
    kind: Kind = "images"
    key: bytes | None = None  # in the LMDB, or the number of a PDF's page from 0
    quads: tuple[Quad, ...] | None = None  # its lines, where they are annotated
    annotated_height: int | None = None
    subset: str | None = None
    texts: tuple[str, ...] = ()  # as its list gives them: the image's, or one for each quad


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
