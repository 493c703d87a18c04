"""Framing a line as a detector's crop would, and drawing it one pixel wide."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from synthgen.configs.look import HandSettings
from synthgen.renderers.arrays import Floats, Ints, Skeleton
from synthgen.renderers.hand.trace import Trace, bounds

DEEPEST_TIP = 0.2  # of a hanzi's height: too little to read


@dataclass(frozen=True)
class Crop:
    fill: float
    above: float  # the share of the spare height that lies above the ink
    left: float  # margins, in image heights
    right: float
    tips_above: float  # how far the neighbouring lines reach in, in hanzi heights; 0 for none
    tips_below: float

    @classmethod
    def draw(cls, rng: np.random.Generator, settings: HandSettings) -> Self:
        left, right = (0.6 * rng.random(2) ** 2).tolist()
        tips = (rng.uniform(0.08, DEEPEST_TIP, 2) * (rng.random(2) < settings.neighbours)).tolist()
        return cls(rng.uniform(*settings.fill), rng.triangular(0, 0.5, 1), left, right, *tips)


def pen_room(height: int) -> int:
    """Pixels kept clear around the ink, for the pen's width."""
    return max(2, round(height / 24))


def frame(trace: Trace, crop: Crop, height: int) -> tuple[Trace, int, float]:
    """The trace in pixels, wholly inside the image; the image's width; and the pixels in a hanzi's height."""
    x, y = trace.points.real, trace.points.imag
    # A line of flat or small glyphs, such as 一 or 。, is not blown up.
    top, bottom = min(y.min(), 0.1), max(y.max(), 0.9)
    room = pen_room(height)
    usable = height - 1 - 2 * room
    ink_height = min(crop.fill * height, usable)
    scale = ink_height / (bottom - top)
    corner = complex(room + crop.left * height, room + crop.above * (usable - ink_height))
    width = int(corner.real + (x.max() - x.min()) * scale + crop.right * height) + room + 2
    return trace.moved_to((trace.points - complex(x.min(), top)) * scale + corner), max(width, height // 2), scale


def draw(skeleton: Skeleton, points: Floats, starts: Ints, lengths: Ints) -> None:
    pixels = np.rint(points.view(np.float64)).astype(np.int32).reshape(-1, 2)
    runs = zip(starts.tolist(), (starts + lengths).tolist(), strict=True)
    # OpenCV draws nothing for a polyline of one point.
    cv2.polylines(skeleton, [pixels[a:b] if b - a > 1 else pixels[[a, a]] for a, b in runs], False, 255)


def add_tips(skeleton: Skeleton, trace: Trace, crop: Crop, scale: float, rng: np.random.Generator) -> None:
    """Lets a mirrored copy of the line reach in from above or below, clear of the labelled ink."""
    if not (crop.tips_above or crop.tips_below):
        return
    height, width = skeleton.shape
    tips = np.zeros_like(skeleton)
    y = trace.points.imag
    for depth, border, shift in (
        (crop.tips_above, 0, crop.tips_above * scale - y.max()),
        (crop.tips_below, height - 1, height - 1 - crop.tips_below * scale - y.min()),
    ):
        if depth:
            points = width - trace.points.conj() + complex(rng.uniform(-0.5, 0.5) * height, shift)
            low, high = bounds(points, trace.starts)
            cut = (low.imag < border) & (high.imag > border)  # a whole stroke might read as a character
            draw(tips, points, trace.starts[cut], trace.lengths[cut])
    side = 4 * pen_room(height) - 1
    skeleton |= tips & ~cv2.dilate(skeleton, np.ones((side, side), np.uint8))
