"""Puts ink on paper: the network's strokes or, without a network, those of a flat pen."""

import cv2
import numpy as np

from synthgen.renderers.arrays import Floats, Grey, Rgb, Skeleton
from synthgen.renderers.compositing.marks import box

PLAIN_PEN = np.full(3, 0.8)  # the share of red, green and blue that it absorbs
PLAIN_PAPER = 235  # grey level


def as_rgb(grey: Grey) -> Rgb:
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


def apply_ink(paper: Rgb, absorbed: Rgb) -> Rgb:
    """Ink absorbs a share of the light, so grain and shadow show through it."""
    return cv2.subtract(paper, cv2.multiply(paper, absorbed, scale=1 / 255))


def move_ink(rendered: Rgb, skeleton: Skeleton, paper: Rgb) -> Rgb:
    """Lifts the network's strokes, and nothing else, off its smooth background and lays them on the paper."""
    height = len(paper)
    background = cv2.morphologyEx(rendered, cv2.MORPH_CLOSE, box(height // 3))
    absorbed = cv2.divide(cv2.subtract(background, rendered), background, scale=255)
    strokes = cv2.compare(skeleton, 0, cv2.CMP_GT)
    for edge in (np.s_[: height // 20], np.s_[-(height // 20) :]):
        # The network fades at the border, which would cut a neighbour's tip loose.
        if (on := strokes[edge] > 0).any():
            absorbed[edge][on] = np.maximum(absorbed[edge][on], cv2.mean(absorbed, strokes)[:3])
    near_strokes = cv2.blur(cv2.dilate(strokes, box(height // 8)), (3, 3))
    return apply_ink(paper, cv2.multiply(absorbed, as_rgb(near_strokes), scale=1 / 255))


def pen_coverage(skeleton: Skeleton, width: float) -> Grey:
    distance = cv2.distanceTransform(cv2.compare(skeleton, 0, cv2.CMP_EQ), cv2.DIST_L2, 3)
    coverage = cv2.convertScaleAbs(np.clip(width / 2 + 0.5 - distance, 0, 1), alpha=255)
    return cv2.GaussianBlur(coverage, (3, 3), len(skeleton) / 110)


def paint_on(paper: Rgb, skeleton: Skeleton, absorbed: Floats, width: float) -> Rgb:
    return apply_ink(paper, cv2.transform(as_rgb(pen_coverage(skeleton, width)), np.diag(absorbed)))


def paint_plainly(skeleton: Skeleton) -> Rgb:
    """A fine dark pen on blank paper: legible whatever the styles are."""
    return paint_on(
        np.full((*skeleton.shape, 3), PLAIN_PAPER, np.uint8), skeleton, PLAIN_PEN, max(1.2, len(skeleton) / 36)
    )
