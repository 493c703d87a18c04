"""Random pen, paper, light and camera effects, applied alike to a recomposed target and its style."""

from dataclasses import dataclass

import cv2
import numpy as np

from synthgen.models.training.separation import CROSS, Separation
from synthgen.renderers.arrays import Floats, Rgb

# The share of red, green and blue that each ink takes, against the channel that it takes most of.
PENS = np.array([(1, 1, 1), (1, 1, 1), (1, 1, 0.85), (1, 0.9, 0.45), (1, 0.7, 0.3), (0.25, 1, 0.85), (1, 0.5, 0.8)])
PEN_SHARES = (0.25, 0.2, 0.15, 0.15, 0.1, 0.12, 0.03)


@dataclass(frozen=True)
class Appearance:
    pen: Floats  # (3, 3): from the light that the real ink takes to the light that this pen takes
    thickening: float
    paper: Floats  # (H, W, 3), 0 to 255
    resolution: float
    sharpening: float

    @classmethod
    def sample(cls, parts: Separation, size: tuple[int, int], zoom: float, rng: np.random.Generator) -> "Appearance":
        gain = min(rng.uniform(0.42, 0.95) / max(parts.contrast, 0.1), 2.0)
        if rng.random() < 0.5:
            colour = PENS[rng.choice(len(PENS), p=PEN_SHARES)] * rng.uniform(0.9, 1.1, 3)
            pen = np.outer(colour, (0.4, 0.45, 0.2))
        else:
            pen = np.eye(3)
        return cls(
            pen=gain * pen,
            thickening=rng.random() if rng.random() < 0.6 / zoom else 0.0,
            paper=lit_paper(parts.paper, size, rng),
            resolution=rng.uniform(0.35, 0.8) if rng.random() < 0.45 else 1.0,
            sharpening=rng.uniform(0.2, 0.9) if rng.random() < 0.3 else 0.0,
        )

    def photograph(self, ink: Floats) -> Rgb:
        if self.thickening:
            ink = cv2.addWeighted(ink, 1 - self.thickening, cv2.erode(ink, CROSS), self.thickening, 0)
        image = self.paper * (1 - np.minimum(cv2.transform(1 - ink, self.pen), 0.97))
        if self.resolution < 1:
            small = cv2.resize(image, None, fx=self.resolution, fy=self.resolution, interpolation=cv2.INTER_AREA)
            image = cv2.resize(small, image.shape[1::-1], interpolation=cv2.INTER_CUBIC)
        if self.sharpening:
            blurred = cv2.GaussianBlur(image, (0, 0), 1 / self.resolution)
            image = cv2.addWeighted(image, 1 + self.sharpening, blurred, -self.sharpening, 0)
        return cv2.convertScaleAbs(np.maximum(image, 0))

    @staticmethod
    def add_noise(image: Rgb, rng: np.random.Generator) -> Rgb:
        noise = rng.standard_normal(image.shape[:2], np.float32) * np.float32(6 * rng.random() ** 2)
        image = cv2.add(image, cv2.merge([noise] * 3), dtype=cv2.CV_8U)
        if rng.random() < 0.5:
            return image
        jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 95))])[1]
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


def lit_paper(paper: Rgb, size: tuple[int, int], rng: np.random.Generator) -> Floats:
    width, height = size
    cells = min(paper.shape[1], paper.shape[0] * width // height)
    start = rng.integers(paper.shape[1] - cells + 1)
    sheet = paper[:, start : start + cells].astype(np.float32)
    if rng.random() < 0.7:
        warmth = rng.normal(0.03, 0.1)
        tint = np.exp(rng.normal(0, 0.035, 3) + np.multiply(warmth, (1, 0, -1.5)))
        colour = sheet.mean((0, 1)) if rng.random() < 0.4 else np.ones(3)
        brightness = 260 - 160 * rng.random() ** 1.7
        sheet *= brightness * (tint * colour) / (tint * colour).max() / sheet.mean((0, 1))
    light = 1 + rng.normal(0, 0.1 * rng.random() ** 2, (2, 4)).astype(np.float32)
    light = cv2.resize(light, size, interpolation=cv2.INTER_CUBIC)
    if rng.random() < 0.25:
        light *= shadow(size, rng)
    return np.minimum(cv2.resize(sheet, size) * light[..., None], 255)


def shadow(size: tuple[int, int], rng: np.random.Generator) -> Floats:
    width, height = size
    angle, softness = rng.uniform(0, 2 * np.pi), height * rng.uniform(0.04, 0.5)
    x, y = np.arange(width) - rng.uniform(0, width), np.arange(height)[:, None] - rng.uniform(0, height)
    return 1 - rng.uniform(0.04, 0.2) * (1 + np.tanh((x * np.cos(angle) + y * np.sin(angle)) / softness))
