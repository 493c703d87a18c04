"""A sample on its way through the stages."""

from dataclasses import dataclass
from typing import Any

from synthgen.renderers.arrays import Floats, Rgb, Skeleton


@dataclass(frozen=True)
class Sketch:
    """A label and its skeleton."""

    index: int
    label: str
    writer: str
    ink_source: str
    skeleton: Skeleton
    boxes: Floats | None  # (characters, 4) left, top, right, bottom; None where the ink has no character boundaries
    hanzi_size: float  # in pixels
    draws: dict[str, Any]  # the random choices so far, fit for JSON


@dataclass(frozen=True)
class Draft:
    """A sketch with a style of the same size: all that the network needs."""

    sketch: Sketch
    style: Rgb
    style_index: int
    style_start: int  # the column of the style line at which `style` begins


@dataclass(frozen=True)
class Sample:
    index: int
    label: str
    jpeg: bytes
    width: int
    height: int
    writer: str
    ink_source: str
    style_source: str
    boxes: list[list[int]] | None  # one per character of the label, spaces included
    draws: dict[str, Any]
    rejections: tuple[str, ...]  # why each earlier rendering failed the check
    painted: bool  # made without the network
