"""Paper grain: two numbers are measured on the style, and noise is made to match them."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import cv2
import numpy as np

from synthgen.renderers.arrays import Floats, Grey, Rgb

BLURS = (0.3, 0.55, 0.7, 0.9, 1.2)  # at height 64; coarser noise begins to look like marks
NOISE_DEVIATION = 28  # grey levels, around a mean of 128
NOISE_ROWS, NOISE_COLUMNS = 3, 32  # in line heights
MIN_STRENGTH = 0.25  # hides the steps between the light's levels
MAX_STRENGTH = 6  # more would pass for specks of ink


def fine_detail(grey: Grey, height: int) -> Floats:
    levels = grey.astype(np.float32)
    side = height // 8 | 1
    return cv2.subtract(levels, cv2.GaussianBlur(levels, (side, side), height / 32))


def strength_and_roughness(grey: Grey, height: int, where: Grey | None = None) -> tuple[float, float]:
    """The mean size of the fine detail, and how much of it changes from a pixel to the next."""
    detail = fine_detail(grey, height)
    total = cv2.norm(detail, cv2.NORM_L1, where)
    steps = cv2.norm(detail[:, 1:], detail[:, :-1], cv2.NORM_L1, None if where is None else where[:, 1:])
    return total / max(1, grey.size if where is None else cv2.countNonZero(where)), steps / max(total, 1e-6)


@cache
def _noise(height: int, blur: float) -> tuple[Grey, float, float]:
    """A sheet of noise, its strength and its roughness. It is sampled once, since cutting a piece out is quicker."""
    white = np.random.default_rng(0).standard_normal((NOISE_ROWS * height, NOISE_COLUMNS * height), np.float32)
    smooth = cv2.GaussianBlur(white, (0, 0), blur * height / 64)
    noise = np.clip(128.5 + smooth * (NOISE_DEVIATION / smooth.std()), 0, 255).astype(np.uint8)
    return noise, *strength_and_roughness(noise[:height], height)


@dataclass(frozen=True)
class Grain:
    strength: float  # in grey levels
    blur: float

    @classmethod
    def of(cls, grey: Grey, bare: Grey) -> Self:
        height = len(grey)
        strength, roughness = strength_and_roughness(grey, height, bare) if grey.shape[1] > 1 else (0, 0)
        blur = min(BLURS, key=lambda blur: abs(_noise(height, blur)[2] - roughness))
        return cls(min(max(strength, MIN_STRENGTH), MAX_STRENGTH), blur)

    def add_to(self, paper: Rgb, rng: np.random.Generator) -> Rgb:
        height, width = paper.shape[:2]
        noise, strength, _ = _noise(height, self.blur)
        top, left = rng.integers((len(noise) - height, noise.shape[1]))
        piece = noise[top : top + height, left : left + width]
        while piece.shape[1] < width:
            piece = np.hstack([piece, noise[top : top + height, : width - piece.shape[1]]])
        gain = self.strength / strength
        return cv2.addWeighted(paper, 1, cv2.cvtColor(piece, cv2.COLOR_GRAY2RGB), gain, -128 * gain)
