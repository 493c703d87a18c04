"""Stationery and light for the built-in styles. Every field is a share of the light that is let through."""

from collections.abc import Mapping
from typing import TypeVar

import cv2
import numpy as np

from synthgen.renderers.arrays import Floats

T = TypeVar("T")

PAPERS = {  # colour: weight
    (246, 246, 246): 8,  # office
    (250, 246, 232): 3,  # cream
    (240, 226, 190): 2,  # aged
    (226, 192, 140): 1,  # kraft, or lamplight
    (228, 240, 228): 1,  # exercise book
    (224, 232, 246): 1,  # daylight shade
    (248, 226, 228): 0.5,  # pink note
    (248, 240, 170): 0.5,  # yellow note
}
RULE_COLOURS = {(70, 70, 70): 4, (70, 110, 190): 2, (200, 70, 70): 1, (60, 150, 100): 1}
SHADOWED = 0.7
RULINGS = {"plain": 7, "lined": 8, "dashed": 2, "squared": 1.5, "cells": 1, "dotted": 0.5}


def pick(rng: np.random.Generator, weights: Mapping[T, float]) -> T:
    shares = np.array(list(weights.values()), float)
    return list(weights)[rng.choice(len(shares), p=shares / shares.sum())]


def clouds(rng: np.random.Generator, height: int, width: int, size: float, stretch: float = 1) -> Floats:
    """Smooth noise of about unit deviation, with features `size` pixels high."""
    coarse = rng.standard_normal((int(height / size) + 2, int(width / size / stretch) + 2), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def light(rng: np.random.Generator, height: int, width: int) -> Floats:
    """Uneven exposure, often with the shadows of a hand, the phone or a fold."""
    field = 1 + rng.uniform(0.005, 0.07) * clouds(rng, height, width, height, 2.5)
    if rng.random() < SHADOWED:
        shade = clouds(rng, height, width, 2 * height, rng.uniform(1, 2))
        field *= 1 - rng.uniform(0.15, 0.45) * np.clip(0.5 + shade * rng.uniform(0.4, 1.5), 0, 1)
        return field * rng.uniform(0.88, 1)
    return field * (1 - 0.38 * rng.random() ** 2)


def grain(rng: np.random.Generator, height: int, width: int) -> Floats:
    fibres = clouds(rng, height, width, rng.uniform(1.3, 3), rng.uniform(1, 2))
    return 1 + rng.uniform(0.002, 0.012) * fibres + rng.uniform(0, 0.008) * clouds(rng, height, width, height / 6)


def rules(rng: np.random.Generator, height: int, width: int) -> Floats:
    """How much of each pixel printed ruling covers."""
    kind = pick(rng, RULINGS)
    y, x = np.arange(height, dtype=np.float32)[:, None], np.arange(width, dtype=np.float32)
    thickness = rng.uniform(0.9, 2) * max(0.7, height / 64)

    def lines(position: Floats, pitch: float) -> Floats:
        return np.clip(thickness - np.abs((position + pitch / 2) % pitch - pitch / 2), 0, 1)

    y = y - rng.uniform(0.72, 0.98) * height + rng.normal(0, 0.003) * (x - width / 2)
    x = x + rng.uniform(0, height)
    pitch = height * (rng.uniform(0.35, 0.7) if kind in ("squared", "dotted") else rng.uniform(0.85, 1.4))
    match kind:
        case "lined":
            return lines(y, pitch)
        case "dashed":
            return 0.6 * lines(y, pitch) * (x % (height / 10) < height / 16)
        case "squared" | "cells":
            return 0.4 * np.maximum(lines(y, pitch), lines(x, pitch))  # pale, or uprights would read as strokes
        case "dotted":
            return 0.25 * lines(y, pitch) * lines(x, pitch)  # paler still, or a dot would read as a point
    return np.zeros((height, width), np.float32)


def synthesise_paper(rng: np.random.Generator, height: int, width: int) -> Floats:
    """(height, width, 3) in grey levels."""
    colour = np.array(pick(rng, PAPERS)) * np.exp(rng.normal(0, 0.015, 3)) * rng.uniform(0.97, 1.08)
    printed = (1 - np.array(pick(rng, RULE_COLOURS)) / 255) * rng.uniform(0.2, 0.75)
    lit, ruled = light(rng, height, width) * grain(rng, height, width), rules(rng, height, width)
    return cv2.merge([np.float32(colour[c] * lit * (1 - printed[c] * ruled)) for c in range(3)])
