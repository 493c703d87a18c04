"""Camera effects: shade, blur, low resolution, noise, sharpening and JPEG. None moves the ink, so boxes stay true."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import cv2
import numpy as np

from synthgen.configs.look import CameraSettings
from synthgen.renderers.arrays import Floats, Rgb

MIN_HANZI_PIXELS = 21  # across a hanzi on the sensor; below this, dense ones cannot be read

# The default chances. Letters stay legible in worse photos than dense characters do.
# A shadow is about as wide as a hanzi. With more of them, a new CTC recogniser can fail to find the characters.
USUAL_CHANCES = {"shadow": 0.12, "blur": 0.12, "low_resolution": 0.35}
CASED_CHANCES = {"shadow": 0.6, "blur": 0.3, "low_resolution": 0.6}
GRADIENT_CHANCE = 0.9  # Letters with case get none: they have shadows enough, and teach less with it.

# How strong each effect is when it occurs. CameraSettings says how often it does.
SHADOW_DEPTH = (0.15, 0.45)  # the share of the light that it takes
UNEVEN_LIGHT = (0, 0.15)
GRADIENT_DEPTH = (0.1, 0.55)
GRADIENT_STEEPNESS = (1, 3)  # At 1 it spans the height.
SHADOW_SHARPNESS = (0.4, 1.5)
SHADOW_SIZE = (0.7, 2)  # along the line, in heights
BLUR_SIGMA = (0.4, 1.1)  # pixels, on a hanzi of BLUR_HANZI_SIZE
BLUR_HANZI_SIZE = 45
MIN_RESOLUTION, MAX_RESOLUTION = 0.45, 0.8  # of the line's height
SHARPEN_AMOUNT = (0.4, 1.5)
NOISE_SIGMA = (1, 4)  # grey levels


@dataclass(frozen=True)
class Camera:
    shadow: float
    gradient: float  # the share of the light that is lost towards the top or the bottom
    blur: float  # Gaussian sigma in pixels
    rows: int  # the line's height on the sensor
    sharpen: float
    noise: float  # deviation in grey levels
    jpeg_quality: int

    @classmethod
    def sample(
        cls,
        rng: np.random.Generator,
        settings: CameraSettings,
        height: int,
        hanzi_size: float,
        relight: bool = False,
        has_case: bool = False,
    ) -> Self:
        """With `relight`, a line that gets no shadow is still lit unevenly, unless shadows are off."""
        shadow, blur, low_resolution = (
            usual if (given := getattr(settings, effect)) is None else given
            for effect, usual in (CASED_CHANCES if has_case else USUAL_CHANCES).items()
        )
        gradient = GRADIENT_CHANCE * bool(shadow and not has_case) if settings.gradient is None else settings.gradient

        def sometimes(chance: float, low: float, high: float) -> float:
            return rng.uniform(low, high) if rng.random() < chance else 0.0

        min_rows = height * min(1, max(MIN_HANZI_PIXELS / hanzi_size, MIN_RESOLUTION))
        rows = round(sometimes(low_resolution, min_rows, max(min_rows, MAX_RESOLUTION * height))) or height
        return cls(
            shadow=sometimes(shadow, *SHADOW_DEPTH) or (rng.uniform(*UNEVEN_LIGHT) if relight and shadow else 0.0),
            gradient=gradient and sometimes(gradient, *GRADIENT_DEPTH),
            # Less on small or coarse writing, whose dense characters it would wipe out.
            blur=sometimes(blur, *BLUR_SIGMA) * hanzi_size * rows / height / BLUR_HANZI_SIZE,
            rows=rows,
            sharpen=sometimes(settings.sharpen, *SHARPEN_AMOUNT),
            noise=sometimes(settings.noise, *NOISE_SIGMA),
            jpeg_quality=int(rng.integers(*settings.jpeg_quality, endpoint=True)),
        )

    @classmethod
    def without_effects(cls, height: int, jpeg_quality: int) -> Self:
        return cls(shadow=0, gradient=0, blur=0, rows=height, sharpen=0, noise=0, jpeg_quality=jpeg_quality)

    def apply(self, image: Rgb, rng: np.random.Generator, line_height: int | None = None) -> Rgb:
        """`line_height` is for an image of several lines."""
        height, width = image.shape[:2]
        rows = self.rows * height // (line_height or height)
        if self.shadow:
            image = cv2.multiply(image, shadow_field(height, width, self.shadow, rng), scale=1 / 255)
        if self.gradient:
            image = cv2.multiply(image, gradient_field(height, width, self.gradient, rng), scale=1 / 255)
        if self.blur:
            image = cv2.GaussianBlur(image, (0, 0), self.blur)
        if rows < height:
            size = (max(1, round(width * rows / height)), rows)
            image = cv2.resize(cv2.GaussianBlur(image, (3, 3), 0.22 * height / rows), size)
        if self.noise:
            noise = np.resize(_noise()[rng.integers(1 << 16) :][: image.size], image.shape)
            image = cv2.addWeighted(image, 1, noise, self.noise / 32, -4 * self.noise)
        if self.sharpen:
            image = cv2.addWeighted(image, 1 + self.sharpen, cv2.blur(image, (3, 3)), -self.sharpen, 0)
        return image if rows == height else cv2.resize(image, (width, height), interpolation=cv2.INTER_CUBIC)

    def encode(self, image: Rgb) -> bytes:
        options = [cv2.IMWRITE_JPEG_QUALITY, self.jpeg_quality]
        return cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), options)[1].tobytes()


def shadow_field(height: int, width: int, depth: float, rng: np.random.Generator) -> Rgb:
    """The light that is left, out of 255, under the soft shadows of a hand, the phone or a fold."""
    coarse = rng.standard_normal((2, int(width / height / rng.uniform(*SHADOW_SIZE)) + 2), np.float32)
    shade = cv2.resize(coarse, (width // 4 + 1, height // 4), interpolation=cv2.INTER_CUBIC)
    return light_left(shade * rng.uniform(*SHADOW_SHARPNESS), depth, height, width)


def gradient_field(height: int, width: int, depth: float, rng: np.random.Generator) -> Rgb:
    """The light that is left, out of 255, under a shadow whose edge runs along the line."""
    across = np.linspace(0, 1, height // 4)[:, None] - rng.uniform(0.1, 0.9)
    along = np.linspace(-0.5, 0.5, width // height + 2) * rng.normal(0, 0.06) * width / height
    steepness = rng.uniform(*GRADIENT_STEEPNESS) * (1 if rng.random() < 0.5 else -1)
    return light_left(steepness * (across + along), depth, height, width)


def light_left(shade: Floats, depth: float, height: int, width: int) -> Rgb:
    """`shade` is coarse, and runs from -0.5 in full light to 0.5 at that depth."""
    left = cv2.convertScaleAbs(1 - depth * np.clip(0.5 + shade, 0, 1), alpha=255)
    return cv2.cvtColor(cv2.resize(left, (width, height)), cv2.COLOR_GRAY2RGB)


@cache
def _noise() -> Rgb:
    """Gaussian noise, sampled once: fresh noise would cost more than all the other effects."""
    return np.random.default_rng(0).normal(128, 32, 1 << 18).clip(0, 255).astype(np.uint8)
