"""A sample on its way through the stages."""

from dataclasses import dataclass
from typing import Any

from synthgen.renderers.arrays import Floats, Rgb, Skeleton
from synthgen.renderers.compositing.paper import Paper
from synthgen.renderers.compositing.pen import Pen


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
    """A sketch with its pen and paper."""

    sketch: Sketch
    style: Rgb  # what the network sees: a swatch of the pen, of the skeleton's size
    pen: Pen
    paper: Paper
    style_index: int
    style_start: int  # the column of the style line at which the sample's paper begins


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
