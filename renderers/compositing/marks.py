"""Telling marks from the paper they lie on."""

from functools import cache

import cv2
import numpy as np

from synthgen.renderers.arrays import Grey, Rgb


@cache
def box(rows: int, columns: int | None = None) -> Grey:
    """A rectangular kernel with odd sides, so that it has a centre."""
    return np.ones((rows | 1, (rows if columns is None else columns) | 1), np.uint8)


def darkest_channel(image: Rgb) -> Grey:
    """A grey image in which ink of any colour is dark."""
    red, green, blue = cv2.split(image)
    return cv2.min(cv2.min(red, green), blue)


def darkness(grey: Grey) -> Grey:
    """How many grey levels darker each pixel is than the paper around it."""
    # White beyond the border, or a thick stroke along it would pass for a shadow.
    return cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, box(len(grey) // 4), borderValue=255)


def quantile(values: Grey, share: float, mask: Grey | None = None) -> int:
    """Read from a histogram, which is several times faster than NumPy's quantile."""
    counts = cv2.calcHist([values], [0], mask, [256], [0, 256]).ravel().cumsum()
    return int(counts.searchsorted(share * counts[-1]))


def ruling(dark: Grey) -> tuple[Grey, Grey]:
    """The darkness of lines longer than any stroke: an image of the horizontal ones, and one row for the vertical."""
    # Thickened first, so that a line may slope a little or be dashed.
    runs = cv2.morphologyEx(cv2.dilate(dark, box(3, 5)), cv2.MORPH_OPEN, box(1, len(dark) * 5 // 2))
    return runs, cv2.dilate(dark, box(1, 3)).min(0)[None]
