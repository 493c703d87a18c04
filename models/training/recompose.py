"""New crops from one line's own ink: zoomed, layered to the density of Chinese script, and on the same paper twice.

The target shows nothing but its skeleton's strokes. The style has other strokes of the same pen, with all the
ruling and grain around them. So whatever the style shows must vanish, and whatever the skeleton has must appear.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from skimage.morphology import skeletonize

from synthgen.models.training.appearance import Appearance
from synthgen.models.training.separation import CLEAR, NEAR_STROKE, ON_STROKE, Separation
from synthgen.renderers.arrays import Floats, Rgb, Skeleton

MAX_ZOOM = 2.5
GAP_SHARE = 0.25
# No more layers go on a target past these shares of its pixels: it would be a blot. A style may be one.
FULL_SKELETON, FULL_INK = 0.11, 0.25


def recompose(
    line: Rgb, parts: Separation, size: tuple[int, int], rng: np.random.Generator
) -> tuple[Skeleton, Rgb, Rgb]:
    """A skeleton, a style and a target, each of `size` (width, height)."""
    width, height = size
    film = parts.film(line)
    zoom = 0.85 * (MAX_ZOOM / 0.85) ** rng.random() ** 2
    scale = zoom * height / line.shape[0]

    skeleton = np.zeros((height, width), bool)
    target = np.ones((height, width, 3), np.float32)
    for layer in layers(film, size, scale, rng):
        strokes = layer[..., 3]
        skeleton |= skeletonize(strokes > NEAR_STROKE + 0.3 * (ON_STROKE - NEAR_STROKE))
        target = overlay(target, faded(transmission(layer), np.minimum(strokes / np.float32(NEAR_STROKE), 1)))
        if skeleton.mean() > FULL_SKELETON or 1 - target.mean() > FULL_INK * parts.contrast:
            break
    style = np.ones_like(target)
    for layer in layers(film, size, scale, rng):
        style = overlay(style, transmission(layer))

    if rng.random() < GAP_SHARE:
        style = faded(style, outside_gap(size, rng))
    if rng.random() < GAP_SHARE:
        kept = outside_gap(size, rng)
        target, skeleton = faded(target, kept), skeleton & (kept > 0)

    appearance = Appearance.sample(parts, size, zoom, rng)
    return (
        skeleton.astype(np.uint8),
        appearance.add_noise(appearance.photograph(style), rng),
        appearance.photograph(target),
    )


def layers(film: Rgb, size: tuple[int, int], scale: float, rng: np.random.Generator) -> Iterator[Rgb]:
    """One level window of the line, and up to four more at any angle."""
    for index in range(rng.choice([1, 2, 3, 4, 5], p=[0.12, 0.23, 0.35, 0.2, 0.1])):
        angle = (
            rng.normal(0, 2)
            if index == 0
            else rng.choice([0, 90, 45, -45], p=[0.3, 0.4, 0.15, 0.15]) + rng.normal(0, 10)
        )
        centre = (rng.uniform(0, film.shape[1]), film.shape[0] * rng.normal(0.5, 0.2 if index else 0.05))
        matrix = cv2.getRotationMatrix2D(centre, angle, scale)
        matrix[:, 2] += np.multiply(size, (rng.random(), 0.5)) - centre
        yield cv2.warpAffine(film, matrix, size, borderMode=cv2.BORDER_REFLECT)


def transmission(layer: Rgb) -> Floats:
    return cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB) * np.float32(1 / CLEAR)


def overlay(below: Floats, above: Floats) -> Floats:
    """Where strokes cross, a pen leaves little more ink than on one of them."""
    return 0.75 * np.minimum(below, above) + 0.25 * below * above


def faded(ink: Floats, strength: Floats) -> Floats:
    return 1 + (ink - 1) * cv2.merge([strength] * 3)


def outside_gap(size: tuple[int, int], rng: np.random.Generator) -> Floats:
    """0 on a blank stretch or a margin, else 1."""
    width, height = size
    kept = np.ones((height, width), np.float32)
    if rng.random() < 0.3:
        top, bottom = rng.integers(0, height // 3, 2)
        kept[:top] = kept[height - bottom :] = 0
    else:
        length = int(rng.uniform(0.2, 0.8) * width)
        start = np.clip(rng.integers(-length // 2, width - length // 2), 0, width - length)
        kept[:, start : start + length] = 0
    return kept
