"""Puts ink on paper: the network's strokes or, without a network, those of a flat pen."""

import cv2
import numpy as np

from synthgen.renderers.arrays import Floats, Grey, Rgb, Skeleton
from synthgen.renderers.compositing.marks import box

PLAIN_PEN = np.full(3, 0.8)  # the share of red, green and blue that it absorbs
PLAIN_PAPER = 235  # grey level
# The network's strokes come out paler than their pen, and are strengthened until their middle has this share of it.
CORE_COVERAGE, MAX_GAIN = 0.9, 1.4
MAX_UNEVENNESS = 0.35  # the deviation of the logarithm of a line's ink flow
FLOW_SIZE = 0.4  # over which it changes, in line heights
EVEN_FLOW = 128  # the grey level that stands for the usual amount of ink


def apply_ink(paper: Rgb, absorbed: Rgb) -> Rgb:
    """Ink absorbs a share of the light, so grain and shadow show through it."""
    return cv2.subtract(paper, cv2.multiply(paper, absorbed, scale=1 / 255))


def ink_flow(height: int, width: int, line_height: int, unevenness: float, rng: np.random.Generator) -> Grey:
    """How much ink the pen gives at each place, as the hand presses more or less."""
    size = FLOW_SIZE * line_height
    coarse = rng.standard_normal((int(height / size) + 1, int(width / size) + 2), np.float32).clip(-1.5, 1.5)
    flow = cv2.convertScaleAbs(np.exp(unevenness * coarse), alpha=EVEN_FLOW)
    return cv2.resize(flow, (width, height), interpolation=cv2.INTER_CUBIC)


def with_flow(coverage: Grey, flow: Grey | None) -> Grey:
    return coverage if flow is None else cv2.multiply(coverage, flow, scale=1 / EVEN_FLOW)


def move_ink(rendered: Rgb, skeleton: Skeleton, paper: Rgb, absorbed: Floats, flow: Grey | None = None) -> Rgb:
    """Lifts the network's strokes, and nothing else, off its smooth background, and lays them on the paper in the
    colour of a pen that absorbs these shares of red, green and blue."""
    height = len(paper)
    grey = rendered[..., 0] if rendered.shape[2] == 1 else cv2.transform(rendered, np.full((1, 3), 1 / 3))
    background = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, box(height // 3))
    shares = cv2.divide(cv2.subtract(background, grey), background, scale=255)
    strokes = cv2.compare(skeleton, 0, cv2.CMP_GT)
    core = cv2.mean(shares, strokes)[0]
    for edge in (np.s_[: height // 20], np.s_[-(height // 20) :]):
        # The network fades at the border, which would cut a neighbour's tip loose.
        shares[edge] = cv2.max(shares[edge], strokes[edge] & round(core))
    shares = cv2.multiply(shares, cv2.blur(cv2.dilate(strokes, box(height // 8)), (3, 3)), scale=1 / 255)
    strength = max(float(absorbed.mean()), 1e-3)
    gain = min(max(CORE_COVERAGE * 255 * strength / max(core, 1), 1), MAX_GAIN)
    return apply_ink(paper, tinted(with_flow(shares, flow), absorbed * (gain / strength)))


def tinted(grey: Grey, gains: Floats) -> Rgb:
    return cv2.merge([cv2.convertScaleAbs(grey, alpha=gain) for gain in gains.tolist()])


def pen_coverage(skeleton: Skeleton, width: float) -> Grey:
    distance = cv2.distanceTransform(cv2.compare(skeleton, 0, cv2.CMP_EQ), cv2.DIST_L2, 3)
    coverage = cv2.convertScaleAbs(np.clip(width / 2 + 0.5 - distance, 0, 1), alpha=255)
    return cv2.GaussianBlur(coverage, (3, 3), len(skeleton) / 110)


def paint_on(paper: Rgb, skeleton: Skeleton, absorbed: Floats, width: float, flow: Grey | None = None) -> Rgb:
    return apply_ink(paper, tinted(with_flow(pen_coverage(skeleton, width), flow), absorbed))


def paint_plainly(skeleton: Skeleton) -> Rgb:
    """A fine dark pen on blank paper: legible whatever the styles are."""
    paper = np.full((*skeleton.shape, 3), PLAIN_PAPER, np.uint8)
    return paint_on(paper, skeleton, PLAIN_PEN, plain_pen_width(len(skeleton)))


def plain_pen_width(height: int) -> float:
    return max(1.2, height / 36)
