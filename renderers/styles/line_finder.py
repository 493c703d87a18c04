"""Finds the lines of writing in a photo of a page, without a model.

The page's ink is levelled and smeared sideways, so that each line becomes a ridge. A box then grows from each ridge
until the ink ends or the next line begins.
"""

import cv2
import numpy as np

from synthgen.renderers.arrays import Floats, Grey, Ints, Rgb
from synthgen.renderers.styles.photo import FAINTEST_STROKE, components, ink_level, relative_darkness, square
from synthgen.renderers.styles.pictures import Quad

WORKING_SIDE = 1400  # Pages are searched at this size, and cut at their own.
MAX_SKEW = 25  # degrees
ROW_BIN = 3  # pixels
UNIT = 16  # the height of a character, in pixels, once the ink is levelled
MARGIN = 0.14  # above and below the ink, as a share of its height


def find_lines(rgb: Rgb) -> tuple[Quad, ...]:
    """In the photo's own coordinates, each with its long side first."""
    shrink = min(1, WORKING_SIDE / max(rgb.shape))
    shape = np.maximum(1, np.rint(np.array(rgb.shape[1::-1]) * shrink)).astype(int)
    small = cv2.resize(rgb, tuple(shape), interpolation=cv2.INTER_AREA)
    widest_stroke = max(9, max(shape) // 50)
    page = on_page(cv2.morphologyEx(small, cv2.MORPH_CLOSE, square(widest_stroke)))
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
    dark = relative_darkness(grey, widest_stroke)
    # In a small JPEG, the colour fringes of strokes can pass for edges of the page, and hide much of its writing.
    whole = on_page(cv2.cvtColor(cv2.morphologyEx(grey, cv2.MORPH_CLOSE, square(widest_stroke)), cv2.COLOR_GRAY2RGB))
    whole &= cv2.morphologyEx(page.view(np.uint8), cv2.MORPH_CLOSE, square(4 * widest_stroke)).view(bool)
    strokes = dark > 2 * FAINTEST_STROKE
    if np.count_nonzero(strokes & page) < 0.8 * np.count_nonzero(strokes & whole):
        page = whole
    ink = writing_of(dark * page)
    if ink.sum() < 50:
        return ()
    degrees = direction_of(ink)
    level, warp = levelled(ink, degrees, UNIT / character_height(ink if degrees < 45 else ink.T))
    boxes = [box for ridge in ridges_of(level) if (box := box_around(level, ridge)) is not None]
    back = cv2.invertAffineTransform(warp)
    quads = [(box @ back[:, :2].T + back[:, 2]).clip(0, shape - 1) for box in without_overlaps(boxes)]
    return tuple(tuple((quad / shrink).ravel().round(1).tolist()) for quad in quads if share_on(page, quad) > 0.9)


def share_on(page: Grey, quad: Floats) -> float:
    inside = cv2.fillConvexPoly(np.zeros(page.shape, np.uint8), quad.astype(np.int32), 1)
    return cv2.mean(page.view(np.uint8), inside)[0]


def writing_of(dark: Floats) -> Grey:
    """The ink, without ruling and specks."""
    side = max(dark.shape)
    ink = (dark > max(FAINTEST_STROKE, 0.5 * ink_level(dark))).view(np.uint8)
    reach = side // 6
    ruling = cv2.HoughLinesP(ink, 1, np.pi / 360, reach // 2, minLineLength=reach, maxLineGap=2)
    for x0, y0, x1, y1 in () if ruling is None else ruling.reshape(-1, 4).astype(int).tolist():
        cv2.line(ink, (x0, y0), (x1, y1), 0, 3)
    _, labels, stats = components(ink)
    width, height, area = stats[:, 2:].T
    keep = (area >= 5) & (height < side / 4) & (width < 15 * height) & (height < 15 * width)
    keep[0] = False
    return keep.view(np.uint8).take(labels)


def on_page(inkless: Rgb) -> Grey:
    """True on the largest light surface and on those of its colour. Shadows change slowly; a page's edge does not."""
    step = np.maximum.reduce(cv2.split(cv2.morphologyEx(inkless, cv2.MORPH_GRADIENT, square(7))))
    smooth = step < 0.14 * cv2.cvtColor(inkless, cv2.COLOR_RGB2GRAY)
    count, regions, _ = components(smooth.view(np.uint8), connectivity=4)
    sampled, colours = regions[::4, ::4].ravel(), inkless[::4, ::4].reshape(-1, 3)
    area = np.bincount(sampled, minlength=count)
    colour = np.stack([np.bincount(sampled, channel, count) for channel in colours.T], 1) / area.clip(1)[:, None]
    area[0] = 0  # the edges themselves
    paper = colour[(area * colour.mean(axis=1) ** 2).argmax()]
    is_paper = (area > sampled.size / 50) & (np.abs(colour - paper).max(axis=1) < 0.25 * paper.max())
    return cv2.erode(is_paper.view(np.uint8).take(regions), square(5)) > 0


def character_height(ink: Grey) -> float:
    """Most ink lies in blots no taller than this, once strokes that nearly touch are joined."""
    _, _, stats = components(cv2.dilate(ink, np.ones((1, 3), np.uint8)))
    height, area = stats[1:, 3:].T
    return max(8.0, float(np.quantile(height, 0.65, weights=area**0.75, method="inverted_cdf")))


def direction_of(ink: Grey) -> float:
    """The angle, in degrees, along which the ink falls into the clearest rows. Near 90 for a page on its side."""
    points = np.argwhere(ink)
    y, x = points[:: len(points) // 20_000 + 1].T
    window = np.hanning(4 * max(character_height(ink), character_height(ink.T)) // ROW_BIN)

    def rows(degrees: float) -> Floats:
        across = y * np.cos(np.radians(degrees)) - x * np.sin(np.radians(degrees))
        return np.bincount(((across - across.min()) / ROW_BIN).astype(int)).astype(float)

    def clarity(degrees: float) -> float:
        """Against the same rows blurred, so that the outline of the block of writing does not count."""
        return float(np.linalg.norm(rows(degrees)) / np.linalg.norm(np.convolve(rows(degrees), window / window.sum())))

    skews = np.arange(-MAX_SKEW, MAX_SKEW + 0.1, 0.5)
    upright, sideways = (float(max(skews + turn, key=lambda angle: np.linalg.norm(rows(angle)))) for turn in (0, 90))
    return sideways if clarity(sideways) - 1 > 2 * (clarity(upright) - 1) else upright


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
    count, labels, _ = components(cv2.dilate(crest, square(5)))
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

    rows = strip.mean(axis=1, keepdims=True)
    profiles = np.hstack([cv2.GaussianBlur(rows, (1, 0), 1, sigmaY=sigma) for sigma in (0.8, 0.22 * UNIT)])
    top, bottom = reach - extent(*profiles[reach::-1].T), reach + extent(*profiles[reach:].T)
    height = bottom - top
    columns = np.flatnonzero(strip[top:bottom].sum(axis=0) > 0.5)
    if height <= 0.6 * UNIT or len(columns) < height or len(columns) < 0.25 * np.ptp(columns):
        return None
    left, right = columns[0] - MARGIN * height, columns[-1] + MARGIN * height
    above, below = top - MARGIN * height, bottom + MARGIN * height
    return np.array([[left, above], [right, above], [right, below], [left, below]]) @ shear[:, :2].T + shear[:, 2]


def extent(ink: Floats, smeared: Floats) -> int:
    """How far from the middle the line's ink reaches: until it runs out, or to the valley before the next line."""
    slope = np.diff(smeared, append=np.inf) / smeared[0]
    shoulder = (smeared < 0.75 * smeared[0]) & (slope > -0.025)  # A short neighbour makes no valley.
    ends = (ink <= 0.07 * smeared[0]) | (slope > 0) | shoulder
    return UNIT // 4 + int(ends[UNIT // 4 :].argmax())


def without_overlaps(boxes: list[Floats]) -> list[Floats]:
    """Drops each box that lies largely inside a bigger one."""
    kept: list[Floats] = []
    for box in sorted((box.astype(np.float32) for box in boxes), key=cv2.contourArea, reverse=True):
        if all(cv2.intersectConvexConvex(box, other)[0] < 0.5 * cv2.contourArea(box) for other in kept):
            kept.append(box)
    return sorted(kept, key=lambda box: box[:, 1].mean())
