"""The built-in styles: lines that the project writes itself, on paper that it makes itself."""

from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import Any

import cv2
import numpy as np

from synthgen.configs.look import HandSettings
from synthgen.renderers.arrays import Floats, Rgb, Skeleton
from synthgen.renderers.hand.sketching import write_line
from synthgen.renderers.ink.builtin import pick_hand
from synthgen.renderers.ink.strokes import GlyphText
from synthgen.renderers.styles.synthetic_paper import clouds, pick, synthesise_paper

COUNT = 1024
CHARACTERS = 14
FILLER = "天地山水日月风云花草春秋东西南北大小多少学习生活时间朋友故事语文数理想念明白远近高低"
PENS = {  # the colour on white: weight
    (25, 25, 30): 5,  # black gel
    (70, 68, 76): 6,  # black ballpoint
    (110, 110, 112): 2.5,  # pencil
    (35, 55, 150): 3,  # blue ballpoint
    (30, 42, 88): 2,  # blue-black
    (200, 35, 55): 2,  # red
    (30, 130, 80): 0.3,
    (100, 45, 130): 0.3,
}


def pen_marks(skeleton: Skeleton, rng: np.random.Generator) -> Floats:
    """How much of each pixel the ink covers. Pressure changes both width and density."""
    height, width = skeleton.shape
    pressure = rng.uniform(0.03, 0.18) * clouds(rng, height, width, height / 6)
    radius = height / 64 * rng.triangular(0.65, 1.0, 1.8) * (1 + pressure)
    distance = cv2.distanceTransform(cv2.compare(skeleton, 0, cv2.CMP_EQ), cv2.DIST_L2, 3)
    covered = np.clip(np.maximum(radius, 0.7) + 0.5 - distance, 0, 1) * np.clip(0.97 + 0.6 * pressure, 0.6, 1)
    return cv2.GaussianBlur(covered, (0, 0), rng.uniform(0.4, 0.75) * height / 64)


@cache
def _line_and_paper(index: int, height: int) -> tuple[bytes, bytes]:
    """Made on first use, and kept compressed."""
    rng = np.random.default_rng([index, 0x57])
    hand, text = pick_hand(Random(index)), "".join(rng.choice(list(FILLER), CHARACTERS))
    script = GlyphText(text, tuple(map(hand.glyph, text)), (True,) * len(text), hand.name, "builtin")
    skeleton = write_line(script, height, rng, HandSettings(neighbours=0)).skeleton
    absorbed = np.clip(1 - np.array(pick(rng, PENS)) / 255 * np.exp(rng.normal(0, 0.1, 3)), 0, 1)
    marks = pen_marks(skeleton, rng)
    let_through = cv2.merge([1 - np.float32(share) * marks for share in absorbed])
    paper = synthesise_paper(rng, *skeleton.shape)
    return _compress(paper * let_through), _compress(paper)


# Red and blue trade places inside the JPEG, which nothing else reads.
def _compress(picture: Floats) -> bytes:
    return cv2.imencode(".jpg", cv2.convertScaleAbs(picture), [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()


def _expand(jpeg: bytes) -> Rgb:
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))


@dataclass(frozen=True)
class SyntheticStyles:
    """Serves in place of a StyleBank."""

    height: int
    digest: str = "builtin"
    skips: dict[str, int] = field(default_factory=dict)

    @property
    def provenance(self) -> list[dict[str, Any]]:
        return [{"name": "builtin", "kind": "synthetic styles", "count": COUNT, "licence": "Apache-2.0"}]

    def __len__(self) -> int:
        return COUNT

    def image(self, index: int) -> Rgb:
        return _expand(_line_and_paper(index, self.height)[0])

    def paper(self, index: int) -> Rgb:
        return _expand(_line_and_paper(index, self.height)[1])

    def name(self, index: int) -> str:
        return f"builtin/{index}"
