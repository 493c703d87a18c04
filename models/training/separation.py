"""A photographed line taken apart into paper and ink, so that the two can be put together in new ways."""

from dataclasses import dataclass

import cv2
import numpy as np
from skimage.morphology import skeletonize

from synthgen.renderers.arrays import Grey, Rgb
from synthgen.renderers.compositing import marks
from synthgen.renderers.styles.photo import ink_mask

CLEAR = 200  # the value of bare paper in a film; camera sharpening leaves halos that are brighter
NEAR_STROKE, ON_STROKE = 128, 255
PAPER_CELL = 8
FAINTEST_MARK = 40  # grey levels; ruling beside a dark pen is no ink, and no paper either
FAINT = 0.65  # of a typical stroke's darkness
CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True)
class Separation:
    paper: Rgb  # without ink or grain, one pixel a cell
    strokes: Grey  # ON_STROKE along the writing's centre lines, NEAR_STROKE on the rest of it, else 0
    contrast: float  # the share of the light that a typical stroke takes

    def film(self, line: Rgb) -> Rgb:
        """What the ink lets through, as if it were written on clear film, with `strokes` as a fourth channel."""
        paper = cv2.resize(self.paper, line.shape[1::-1])
        return cv2.merge([*cv2.split(cv2.divide(line, paper, scale=CLEAR)), self.strokes])


def separate(line: Rgb) -> Separation:
    height = line.shape[0]
    ink = (ink_mask(line) > 0).astype(np.uint8)
    halo = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (height // 16 | 1,) * 2)
    grey = cv2.cvtColor(line, cv2.COLOR_RGB2GRAY)
    paper = bare_paper(line, cv2.dilate(ink | (marks.darkness(grey) > FAINTEST_MARK), halo))

    # Ruling in a skeleton would teach that long straight strokes are faint, so the faint and the long are left out.
    grey_paper = cv2.resize(cv2.cvtColor(paper, cv2.COLOR_RGB2GRAY), line.shape[1::-1])
    contrast = 255 - cv2.divide(grey, grey_paper, scale=255)
    typical = float(np.percentile(contrast[ink > 0], 75)) if ink.any() else 255.0
    long = cv2.morphologyEx(cv2.dilate(ink, np.ones((3, 1))), cv2.MORPH_OPEN, np.ones((1, height * 3 // 4 | 1)))
    writing = ink & ~long & (cv2.dilate(contrast, halo) > FAINT * typical)
    centres = skeletonize(writing).astype(np.uint8)
    strokes = np.maximum(cv2.dilate(writing, halo) * NEAR_STROKE, cv2.dilate(centres, CROSS) * ON_STROKE)
    return Separation(paper, strokes, typical / 255)


def bare_paper(line: Rgb, covered: Grey) -> Rgb:
    """The mean colour of the uncovered pixels nearby."""
    cells = (max(1, line.shape[1] // PAPER_CELL), line.shape[0] // PAPER_CELL)
    visible = cv2.merge([*cv2.split(line), np.full_like(covered, 255)]) * (covered == 0)[..., None]
    sums = cv2.resize(visible, cells, interpolation=cv2.INTER_AREA).astype(np.float32)
    sums = cv2.GaussianBlur(sums, (0, 0), 1) + 0.02 * cv2.GaussianBlur(sums, (0, 0), 4) + 1e-3 * sums.mean((0, 1))
    return (255 * sums[..., :3] / (sums[..., 3:] + 1e-6)).clip(1, 255).astype(np.uint8)
