"""Fitting a style line to a skeleton."""

import cv2
import numpy as np

from synthgen.renderers.arrays import Rgb


def scale_style(style: Rgb, height: int) -> Rgb:
    if len(style) == height:
        return style
    size = (max(1, round(style.shape[1] * height / len(style))), height)
    return cv2.resize(style, size, interpolation=cv2.INTER_AREA if len(style) > height else cv2.INTER_CUBIC)


def fit_style(style: Rgb, height: int, width: int, start: int = 0) -> Rgb:
    """Scales the style to the height and takes `width` columns from `start` on.

    A short style is mirrored end to end rather than stretched: light has no seam and the pen keeps its width.
    """
    style = scale_style(style, height)
    missing = start + width - style.shape[1]
    if missing > 0:
        style = cv2.copyMakeBorder(style, 0, 0, 0, missing, cv2.BORDER_REFLECT)
    return np.ascontiguousarray(style[:, start : start + width])
