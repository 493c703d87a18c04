"""Pictures with too little writing to search for lines: one large character or word, or blank paper."""

import math

import cv2
import numpy as np

from synthgen.renderers.arrays import Rgb
from synthgen.renderers.styles.line_finder import MARGIN, on_page, share_on
from synthgen.renderers.styles.photo import DARK_GROUND, components, is_blank, is_light_on_dark, square, writing_mask
from synthgen.renderers.styles.pictures import Quad

GLYPH_SIDE = 96  # A picture is searched for a character at this size.
MAX_PIECES = 16  # separate blots of ink in a character or a short word
MIN_GLYPH_SIZE = 0.2  # of the picture's shorter side
MAX_PART_ASPECT = 6  # width over height
PAGE_SIDE = 1000  # and for blank paper at this
STRIP_ROWS, STRIP_ASPECT = 64, 8
MIN_INK = 0.02  # share of a written line
MAX_STRIPS = 4  # so that the blank backs of a scanned file do not outnumber its writing


def shrunk(rgb: Rgb, scale: float) -> Rgb:
    size = (max(1, round(rgb.shape[1] * scale)), max(1, round(len(rgb) * scale)))
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)


def rectangle(left: float, top: float, right: float, bottom: float) -> Quad:
    return tuple(round(float(value), 1) for value in (left, top, right, top, right, bottom, left, bottom))


def glyph_box(rgb: Rgb, lines: tuple[Quad, ...]) -> Quad | None:
    """Around the ink, if it is a few large strokes. The search for `lines` takes parts of a character for some."""
    if any(math.dist(line[:2], line[2:4]) > MAX_PART_ASPECT * math.dist(line[:2], line[6:]) for line in lines):
        return None
    scale = GLYPH_SIDE / min(rgb.shape[:2])
    small = shrunk(rgb, scale)
    ink = writing_mask(small)
    count, _, stats = components(ink)
    if not 1 < count <= MAX_PIECES + 1 or stats[1:, 2:4].max() < MIN_GLYPH_SIZE * GLYPH_SIDE or is_light_on_dark(small):
        return None
    left, top, width, height = cv2.boundingRect(ink)
    if lines and stats[1:, cv2.CC_STAT_HEIGHT].max() < max(height / 3, MIN_GLYPH_SIZE * GLYPH_SIDE):
        return None  # rows of short words
    across, down = max(width, height) * (0.5 + MARGIN), max(height, width / 3) * (0.5 + MARGIN)
    centre = np.array([left + width / 2, top + height / 2])
    corners = (centre + np.array([[-across, -down], [across, down]])) / scale
    return rectangle(*corners.clip(0, rgb.shape[1::-1]).ravel())


def blank_strips(rgb: Rgb, lines: tuple[Quad, ...]) -> tuple[Quad, ...]:
    """A few strips of the sheet, if it has no writing. The search for `lines` may take scraps of ruling for some."""
    scale = min(1, PAGE_SIDE / max(rgb.shape))
    small = shrunk(rgb, scale)
    if lines:
        bands = np.array_split(small, max(1, len(small) // STRIP_ROWS))
        writing = np.vstack([writing_mask(band) for band in bands]).view(bool)
        if any(share_on(writing, np.reshape(line, (4, 2)) * scale) > MIN_INK for line in lines):
            return ()
    page = on_page(cv2.morphologyEx(small, cv2.MORPH_CLOSE, square(max(9, max(small.shape) // 50))))
    left, top, width, height = cv2.boundingRect(page.view(np.uint8))
    length = min(STRIP_ASPECT * STRIP_ROWS, round(0.7 * width))
    start = left + (width - length) // 2
    rows = range(top, top + height - STRIP_ROWS + 1, STRIP_ROWS) if length >= STRIP_ROWS else ()
    windows = {row: np.s_[row : row + STRIP_ROWS, start : start + length] for row in rows}
    tops = [row for row, window in windows.items() if page[window].mean() > 0.99]
    blank = [row for row in tops if is_blank(small[windows[row]]) and not is_light_on_dark(small[windows[row]])]
    if not blank or len(blank) < 0.8 * len(tops) or np.median(small[page]) < DARK_GROUND:
        return ()
    chosen = np.unique(np.linspace(0, len(blank) - 1, MAX_STRIPS).round().astype(int))
    corners = ([start, blank[place], start + length, blank[place] + STRIP_ROWS] for place in chosen)
    return tuple(rectangle(*np.array(corner) / scale) for corner in corners)
