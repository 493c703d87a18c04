"""The no-network compositor: paints the skeleton on the style's paper with a flat pen of its colour and width."""

import cv2
import numpy as np

from synthgen.renderers.arrays import Floats, Grey, Rgb, Skeleton
from synthgen.renderers.look.marks import darkest_channel, level_at
from synthgen.renderers.look.paper import as_rgb, lay_ink

PLAIN_PEN = np.full(3, 0.8)
FAINTEST_PEN = 0.3


def measure_pen(style: Rgb, paper: Rgb) -> tuple[Floats, float]:
    """The share of red, green and blue that the style's ink absorbs, and its width in pixels."""
    height = len(style)
    writing = cv2.subtract(darkest_channel(paper), darkest_channel(style))
    level = level_at(writing, 0.99)
    if level < 12:
        return PLAIN_PEN, height / 28
    body, core = (cv2.compare(writing, share * level, cv2.CMP_GT) for share in (0.45, 0.7))
    outline = cv2.countNonZero(cv2.subtract(body, cv2.erode(body, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))))
    width = 1.6 * cv2.countNonZero(body) / max(outline, 1)  # under 2: crossings and diagonals hide some outline
    absorbed = 1 - np.divide(cv2.mean(style, core)[:3], np.maximum(cv2.mean(paper, core)[:3], 1))
    absorbed = np.clip(absorbed + max(0, FAINTEST_PEN - absorbed.mean()), 0, 1)
    return absorbed, float(np.clip(width, 1.2, height / 14))


def pen_coverage(skeleton: Skeleton, width: float) -> Grey:
    distance = cv2.distanceTransform(cv2.compare(skeleton, 0, cv2.CMP_EQ), cv2.DIST_L2, 3)
    coverage = cv2.convertScaleAbs(np.clip(width / 2 + 0.5 - distance, 0, 1), alpha=255)
    return cv2.GaussianBlur(coverage, (3, 3), len(skeleton) / 110)


def paint_on(paper: Rgb, skeleton: Skeleton, absorbed: Floats, width: float) -> Rgb:
    return lay_ink(paper, cv2.transform(as_rgb(pen_coverage(skeleton, width)), np.diag(absorbed)))


def paint(skeleton: Skeleton, style: Rgb, paper: Rgb) -> Rgb:
    """`paper` is the style without its writing."""
    return paint_on(paper, skeleton, *measure_pen(style, paper))


def paint_plainly(skeleton: Skeleton) -> Rgb:
    """A fine dark pen on blank paper: legible whatever the styles are."""
    return paint_on(np.full((*skeleton.shape, 3), 235, np.uint8), skeleton, PLAIN_PEN, max(1.2, len(skeleton) / 36))
