"""Tells ink from paper in a photographed line. Every size follows the line's height."""

import cv2
import numpy as np
from skimage.morphology import skeletonize

from synthgen.renderers.arrays import Floats, Grey, Ints, Rgb, Skeleton

DARKEST_PAPER = 64  # Below this, a ratio to the paper would mostly measure sensor noise.
DARK_GROUND = 90  # grey levels; anything darker is no sheet of paper, unless it has dark writing on it
NOISE = 0.06  # darkness that grain and JPEG ripple reach
GRAIN = 5  # grey levels
FAINTEST_STROKE = 0.13  # darkness that a stroke must reach somewhere
NEIGHBOURS = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.float32)


def square(side: int) -> Grey:
    return np.ones((side | 1, side | 1), np.uint8)


def components(mask: Grey, connectivity: int = 8) -> tuple[int, Ints, Ints]:
    """Their count, each pixel's component (0 off the mask), and each one's left, top, width, height and area."""
    return cv2.connectedComponentsWithStats(mask, connectivity=connectivity)[:3]


def relative_darkness(grey: Grey, widest_stroke: int) -> Floats:
    """How much darker each pixel is than the paper around it, as a share of that paper, so that shadows cancel."""
    smooth = cv2.GaussianBlur(grey, (3, 3), 0)  # Or the paper would be its brightest grain.
    paper = cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, square(widest_stroke))
    return cv2.subtract(paper, grey) / np.maximum(paper, DARKEST_PAPER).astype(np.float32)


def line_darkness(rgb: Rgb) -> Floats:
    grey = cv2.cvtColor(np.ascontiguousarray(rgb), cv2.COLOR_RGB2GRAY)
    return relative_darkness(grey, len(rgb) // 3)


def ink_level(dark: Floats) -> float:
    """The darkness of a typical stroke's core."""
    levels = cv2.convertScaleAbs(dark, alpha=255)
    ink = levels[levels > cv2.threshold(levels, 0, 255, cv2.THRESH_OTSU)[0]]
    return float(np.searchsorted(np.bincount(ink).cumsum(), 0.75 * ink.size)) / 255


def ink_contrast(rgb: Rgb) -> float:
    """From 0 for blank paper to 1 for black ink."""
    return ink_level(line_darkness(rgb))


def is_light_on_dark(rgb: Rgb) -> bool:
    """Whether what stands out from the background is brighter than it, as chalk is: all along, or for a stretch."""
    tiles = max(1, round(rgb.shape[1] / len(rgb)))
    grey = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (32 * tiles, 32), interpolation=cv2.INTER_AREA)
    pixels = tiled(grey)
    skew = skewness(pixels - np.median(pixels, axis=1, keepdims=True), GRAIN)
    if skew.mean() <= 0.05 and skew.max() <= 0.8:
        return False
    # Lit paper beside a shadow stands out too, but it is not thin as a stroke is.
    thin = skewness(thin_marks(grey, 7), 2 * GRAIN)
    if thin.max() > 0.8:
        return True
    looks_light = thin.mean() > 0.15 or (np.median(grey) < DARK_GROUND and skew.mean() > 0.5)
    # Streaks of light may be as thin as chalk. The finest marks are then still the pen's, and dark.
    return bool(looks_light and skewness(thin_marks(grey, 3), GRAIN).mean() > -0.1)


def thin_marks(grey: Grey, width: int) -> Floats:
    """For each tile, the marks narrower than `width`: negative where they are dark, positive where light."""
    darker, lighter = (cv2.morphologyEx(grey, hat, square(width)) for hat in (cv2.MORPH_BLACKHAT, cv2.MORPH_TOPHAT))
    return np.clip(tiled(grey) - tiled(cv2.medianBlur(grey, width + 2)), -tiled(darker), tiled(lighter))


def tiled(grey: Grey) -> Floats:
    """A row of pixels for each square of the line, without the top and bottom, where rules and page edges lie."""
    return grey[6:-6].T.reshape(grey.shape[1] // len(grey), -1).astype(np.float32)


def skewness(relief: Floats, noise: float) -> Floats:
    power = relief * relief
    return (power * relief).mean(axis=1) / (power.mean(axis=1) + noise**2) ** 1.5


def writing_mask(rgb: Rgb) -> Grey:
    """1 on strokes that are dark enough to trace, without ruling and specks."""
    height = len(rgb)
    dark = cv2.GaussianBlur(line_darkness(rgb), (0, 0), height / 110)
    dark -= np.median(dark)  # the grain's share
    marked = cv2.dilate((dark > NOISE).view(np.uint8), square(3))  # Ruling is rarely quite level.
    ruling = cv2.morphologyEx(marked, cv2.MORPH_OPEN, np.ones((1, 3 * height // 2 | 1), np.uint8))
    ruling |= marked.all(axis=0)
    ink = (dark > FAINTEST_STROKE) & (cv2.dilate(ruling, square(3)) == 0)
    count, labels, stats = components(ink.view(np.uint8))
    rim = max(1, height // 12)  # Ruling that leaves the picture at a slant is cut short there.
    inside = np.bincount(labels[rim:-rim, rim:-rim][ink[rim:-rim, rim:-rim]], minlength=count) > 0
    keep = inside & (stats[:, 2:4].max(axis=1) >= height / 10)
    keep[0] = False
    return keep.view(np.uint8).take(labels)


def is_blank(rgb: Rgb) -> bool:
    """Whether the line shows only paper, which may be ruled."""
    return not writing_mask(rgb).any()


def ink_mask(rgb: Rgb) -> Grey:
    """1 on ink, 0 on paper."""
    height = len(rgb)
    dark = cv2.GaussianBlur(line_darkness(rgb), (0, 0), height / 110)
    level = ink_level(dark)
    # Half the nearest stroke's own darkness keeps hairlines; sharpening opens the gaps in dense characters.
    nearest_peak = cv2.dilate(dark, square(height // 12))
    sharp = cv2.addWeighted(dark, 2, cv2.GaussianBlur(dark, (0, 0), height / 32), -1, 0)
    ink = (sharp > 0.6 * nearest_peak) & (dark > max(NOISE, 0.22 * level))

    count, labels, stats = components(ink.view(np.uint8))
    strong = np.bincount(labels[dark > max(FAINTEST_STROKE, 0.45 * level)], minlength=count) > 0
    keep = strong & (stats[:, cv2.CC_STAT_AREA] >= (height / 26) ** 2)
    keep[0] = False
    return without_false_holes(keep.view(np.uint8).take(labels), dark, nearest_peak)


def without_false_holes(ink: Grey, dark: Floats, nearest_peak: Floats) -> Grey:
    """Fills pinholes and the paler middle of thick strokes, each of which would become a loop in the skeleton."""
    count, labels, stats = components(1 - ink, connectivity=4)
    shows_paper = np.bincount(labels[dark < 0.62 * nearest_peak], minlength=count) > 0
    filled = ~shows_paper | (stats[:, cv2.CC_STAT_AREA] <= (len(ink) / 50) ** 2)
    filled[0] = True  # the ink itself
    return filled.view(np.uint8).take(labels)


def photo_skeleton(rgb: Rgb) -> Skeleton:
    """The centre lines of the ink: 1 on one-pixel strokes."""
    ink = ink_mask(rgb)
    return without_spurs(skeletonize(ink.view(bool)).view(np.uint8), ink)


def without_spurs(skeleton: Skeleton, ink: Grey) -> Skeleton:
    """Drops side branches that hardly leave the stroke they grow from: they trace its outline, not the pen."""
    neighbours = cv2.filter2D(skeleton, -1, NEIGHBOURS, borderType=cv2.BORDER_CONSTANT) * skeleton
    forks = (neighbours > 2).view(np.uint8)
    count, branches, stats = components(skeleton - forks)
    fork_radius = cv2.dilate(cv2.distanceTransform(ink, cv2.DIST_L2, 3) * forks, square(3))
    attached = (fork_radius > 0) & (branches > 0)
    reach = np.zeros(count, np.float32)
    reach[branches[attached]] = fork_radius[attached]
    spur = (np.bincount(branches[neighbours == 1], minlength=count) > 0) & (stats[:, cv2.CC_STAT_AREA] <= reach)
    if not spur.any():
        return skeleton
    return skeletonize((skeleton > 0) & ~spur.take(branches)).view(np.uint8)
