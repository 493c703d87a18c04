"""Finds the lines of writing in a photo of a page, without a model.

The page's ink is levelled and smeared sideways, so that each line becomes a ridge. A box then grows from each ridge
until the ink ends or the next line begins.
"""

import cv2
import numpy as np

from synthgen.renderers.arrays import Floats, Grey, Ints, Rgb
from synthgen.renderers.styles.photo import FAINTEST_STROKE, darkness, ink_level, square
from synthgen.renderers.styles.pictures import Quad

WORKING_SIDE = 1400  # Pages are searched at this size, and cut at their own.
MAX_SKEW = 25  # degrees
UNIT = 16  # the height of a character, in pixels, once the ink is levelled
MARGIN = 0.14  # above and below the ink, as a share of its height


def find_lines(rgb: Rgb) -> tuple[Quad, ...]:
    """Top to bottom, in the photo's own coordinates."""
    shrink = min(1, WORKING_SIDE / max(rgb.shape))
    shape = np.maximum(1, np.rint(np.array(rgb.shape[1::-1]) * shrink)).astype(int)
    grey = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), tuple(shape), interpolation=cv2.INTER_AREA)
    ink = writing_of(grey)
    if ink.sum() < 50:
        return ()
    level, warp = levelled(ink, skew_of(ink), UNIT / character_height(ink))
    boxes = [box for ridge in ridges_of(level) if (box := box_around(level, ridge)) is not None]
    back = cv2.invertAffineTransform(warp)
    quads = [(box @ back[:, :2].T + back[:, 2]) / shrink for box in without_overlaps(boxes)]
    return tuple(tuple(quad.ravel().round(1).tolist()) for quad in quads)


def writing_of(grey: Grey) -> Grey:
    """Ink on the paper, without ruling, the page's edges or the table around it."""
    side = max(grey.shape)
    dark = darkness(grey, max(9, side // 50))
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, square(max(9, side // 50)))
    dark[~on_page(dark, paper)] = 0
    ink = (dark > max(FAINTEST_STROKE, 0.5 * ink_level(dark))).view(np.uint8)
    reach = side // 6
    ruling = cv2.HoughLinesP(ink, 1, np.pi / 360, reach // 2, minLineLength=reach, maxLineGap=2)
    for x0, y0, x1, y1 in () if ruling is None else ruling.reshape(-1, 4).tolist():
        cv2.line(ink, (x0, y0), (x1, y1), 0, 3)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    width, height, area = stats[:, 2:].T
    keep = (area >= 5) & (height < side / 4) & (width < 15 * height) & (height < 15 * width)
    keep[0] = False
    return keep.view(np.uint8).take(labels)


def on_page(dark: Floats, paper: Grey) -> Grey:
    """True on smooth, light surfaces. Shadows change slowly; a page's edge, a pen or a patterned cloth does not."""
    step = cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, square(5))
    count, regions = cv2.connectedComponents((step < 0.12 * paper).view(np.uint8), connectivity=4)
    area = np.bincount(regions.ravel(), minlength=count)
    brightness = np.bincount(regions.ravel(), paper.ravel(), count) / np.maximum(area, 1)
    large = area > regions.size / 30
    large[0] = False
    is_paper = large & (brightness > 0.65 * brightness[large].max(initial=0))
    return cv2.erode(is_paper.view(np.uint8).take(regions), square(5)) > 0


def character_height(ink: Grey) -> float:
    """Most ink lies in blots no taller than this, once strokes that nearly touch are joined."""
    _, _, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(ink, np.ones((1, 3), np.uint8)))
    height, area = stats[1:, 3:].T
    return max(8.0, float(np.quantile(height, 0.65, weights=np.sqrt(area * 1.0) ** 1.5, method="inverted_cdf")))


def skew_of(ink: Grey) -> float:
    """The angle, in degrees, along which the ink falls into the sharpest rows."""
    points = np.argwhere(ink)
    y, x = points[:: len(points) // 20_000 + 1].T

    def sharpness(degrees: float) -> float:
        across = y * np.cos(np.radians(degrees)) - x * np.sin(np.radians(degrees))
        return float((np.bincount(((across - across.min()) / 3).astype(int)).astype(float) ** 2).sum())

    return float(max(np.arange(-MAX_SKEW, MAX_SKEW + 0.1, 0.5), key=sharpness))


def levelled(ink: Grey, degrees: float, scale: float) -> tuple[Floats, Floats]:
    """The ink turned and scaled onto a canvas that holds all of it, and the affine map that took it there."""
    warp = cv2.getRotationMatrix2D((0, 0), degrees, scale)
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * ink.shape[::-1] @ warp[:, :2].T
    warp[:, 2] = 2 * UNIT - corners.min(axis=0)
    size = (np.ptp(corners, axis=0) + 4 * UNIT).astype(int)
    smooth = cv2.GaussianBlur(ink.astype(np.float32), (0, 0), 0.4 / scale)
    return cv2.warpAffine(smooth, warp, tuple(size)), warp


def ridges_of(level: Floats) -> list[Ints]:
    """For each line, the (x, y) points along its middle."""
    density = cv2.GaussianBlur(level, (0, 0), sigmaX=1.3 * UNIT, sigmaY=0.3 * UNIT)
    floor = 0.2 * np.median(density[level > 0.5 * level.max()])
    crest = ((density >= cv2.dilate(density, np.ones((UNIT + 1, 1), np.uint8))) & (density > floor)).view(np.uint8)
    count, labels = cv2.connectedComponents(cv2.dilate(crest, square(5)))
    points = np.argwhere(crest)
    owners = labels[points[:, 0], points[:, 1]]
    ridges = np.split(points[owners.argsort(kind="stable"), ::-1], np.bincount(owners, minlength=count).cumsum()[:-1])
    return [piece for ridge in ridges for piece in straight_pieces(ridge)]


def straight_pieces(ridge: Ints) -> list[Ints]:
    """Halves a ridge until its pieces are straight: pages curl, and a ridge can wander from one line to the next."""
    if len(ridge) == 0 or np.ptp(ridge[:, 0]) < 2 * UNIT:
        return []
    x, y = ridge.T
    fit = np.polyfit(x, y, 1)
    if np.std(y - np.polyval(fit, x)) < 0.22 * UNIT and abs(fit[0]) < 0.2:
        return [ridge]
    return straight_pieces(ridge[x <= x.mean()]) + straight_pieces(ridge[x > x.mean()])


def box_around(level: Floats, ridge: Ints) -> Floats | None:
    """The four corners of the line that a ridge runs through, or None where it holds too little to be a line."""
    slope, offset = np.polyfit(ridge[:, 0], ridge[:, 1], 1)
    start, reach = ridge[:, 0].min() - UNIT // 2, 2 * UNIT
    shear = np.array([[1, 0, start], [slope, 1, slope * start + offset - reach]])
    size = (int(np.ptp(ridge[:, 0])) + UNIT, 2 * reach + 1)
    strip = cv2.warpAffine(level, shear, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)

    profile = np.convolve(strip.mean(axis=1), np.ones(3) / 3, "same")
    top, bottom = reach - extent(profile[reach::-1]), reach + extent(profile[reach:])
    height = bottom - top
    columns = np.flatnonzero(strip[top:bottom].sum(axis=0) > 0.5)
    if height < UNIT / 2 or len(columns) < height or len(columns) < 0.25 * np.ptp(columns):
        return None
    left, right = columns[0] - MARGIN * height, columns[-1] + MARGIN * height
    above, below = top - MARGIN * height, bottom + MARGIN * height
    return np.array([[left, above], [right, above], [right, below], [left, below]]) @ shear[:, :2].T + shear[:, 2]


def extent(profile: Floats) -> int:
    """How far from the middle the line's ink reaches: until it runs out, or to the valley before the next line."""
    peak = profile[: UNIT // 2].max()
    lowest = np.minimum.accumulate(profile)
    ends = (profile <= 0.07 * peak) | ((lowest < 0.55 * peak) & (profile > lowest + 0.12 * peak))
    return int(profile[: ends.argmax() + 1 if ends.any() else None].argmin())


def without_overlaps(boxes: list[Floats]) -> list[Floats]:
    """Drops each box that lies largely inside a bigger one."""
    kept: list[Floats] = []
    for box in sorted((box.astype(np.float32) for box in boxes), key=cv2.contourArea, reverse=True):
        if all(cv2.intersectConvexConvex(box, other)[0] < 0.5 * cv2.contourArea(box) for other in kept):
            kept.append(box)
    return sorted(kept, key=lambda box: box[:, 1].mean())
