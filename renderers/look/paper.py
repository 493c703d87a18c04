"""A style's paper without its writing, and new ink laid on it."""

import cv2
import numpy as np

from synthgen.renderers.arrays import Grey, Rgb, Skeleton
from synthgen.renderers.look.fit import fit_style
from synthgen.renderers.look.marks import box, darkest_channel, darkness, level_at, ruling

COARSE = 4  # light changes slowly, so it is worked out at a quarter of the size


def as_rgb(grey: Grey) -> Rgb:
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


def blank_paper(style: Rgb, marked: Grey) -> Rgb:
    """The colour of the unmarked paper nearby, everywhere."""
    height, width = marked.shape
    columns, rows = size = max(1, width // COARSE), max(1, height // COARSE)
    # Sampled, not averaged: a sample is either marked or clean.
    small = cv2.cvtColor(cv2.resize(style, size, interpolation=cv2.INTER_NEAREST), cv2.COLOR_RGB2RGBA)
    clean = cv2.compare(cv2.resize(marked, size, interpolation=cv2.INTER_NEAREST), 0, cv2.CMP_EQ)
    weighted = cv2.copyTo(small, clean).astype(np.float32)  # alpha sums the weights
    # Where little paper shows, paper further off stands in; where none does, the brightest colour of all.
    total = cv2.blur(weighted, (rows // 3 | 1,) * 2) + 0.2 * cv2.blur(weighted, (rows | 1,) * 2)
    total = cv2.add(total, tuple(1e-3 * cv2.reduce(small.reshape(1, rows * columns, 4), 1, cv2.REDUCE_MAX)[0, 0]))
    blank = cv2.divide(cv2.cvtColor(total, cv2.COLOR_RGBA2RGB), as_rgb(cv2.extractChannel(total, 3)), scale=255)
    return cv2.resize(cv2.convertScaleAbs(blank), (width, height))


def ruling_to_keep(dark: Grey, ink_level: int) -> Grey:
    """Ruling that rivals the ink would read as a stroke where it crosses a new character, so only a trace is kept."""
    across, down = ruling(dark)
    rival = max(30, 0.31 * ink_level)
    thin = cv2.morphologyEx(across, cv2.MORPH_TOPHAT, box(len(dark) // 12 + 3, 1))  # dense writing runs on, but broadly
    thin[:2] = thin[-2:] = 0  # cut by the border, it may as well be the edge of another line's writing
    for lines, whole, reach in ((thin, across, box(5, len(dark) // 2)), (down, down, box(1, 5))):
        rivals = cv2.dilate(cv2.compare(whole, rival, cv2.CMP_GT), reach)
        cv2.copyTo(cv2.convertScaleAbs(lines, alpha=0.2), rivals, lines)
    return np.minimum(dark, np.maximum(thin, down))


def erase_writing(style: Rgb) -> Rgb:
    """Keeps grain, ruling and shadows. Under the writing, ruling is continued and grain is borrowed from elsewhere."""
    height, width = style.shape[:2]
    if width < height:  # too short to tell strokes from ruling and shadow
        return np.ascontiguousarray(erase_writing(fit_style(style, height, height))[:, :width])
    dark = darkness(darkest_channel(style))
    ink_level = level_at(dark, 0.985)
    ruled = ruling_to_keep(dark, ink_level)
    writing = cv2.subtract(dark, ruled)
    # Low enough to take pale writing beside dark writing as well.
    threshold = min(max(0.17 * ink_level, 10), 22)
    # Grown over the rim that blur, sharpening and JPEG leave around a stroke.
    covered = cv2.dilate(cv2.compare(writing, threshold, cv2.CMP_GT), box(height // 14))
    marked = covered | cv2.compare(ruled, 8, cv2.CMP_GT)
    blank = blank_paper(style, marked)

    # Both about 128. Borrowed grain is grey and slight: a stroke's coloured fringe must not come along.
    grain = cv2.addWeighted(cv2.extractChannel(style, 1), 1, cv2.extractChannel(blank, 1), -1, 128).clip(122, 134)
    grain = cv2.copyTo(np.full_like(grain, 128), marked, grain)
    # Opened again, because beneath a stroke the ruling's estimate takes on the stroke's shape.
    rules = np.maximum(cv2.morphologyEx(ruled, cv2.MORPH_OPEN, box(1, height)), ruled.min(0))
    detail = cv2.subtract(cv2.flip(grain, -1), rules)
    return cv2.copyTo(cv2.addWeighted(blank, 1, as_rgb(detail), 1, -128), covered, style.copy())


def lay_ink(paper: Rgb, absorbed: Rgb) -> Rgb:
    """Ink takes a share of the light, so grain and shadow show through it."""
    return cv2.subtract(paper, cv2.multiply(paper, absorbed, scale=1 / 255))


def move_ink(rendered: Rgb, skeleton: Skeleton, paper: Rgb) -> Rgb:
    """Lifts the network's strokes, and nothing else, off its smooth background and lays them on the paper."""
    height = len(paper)
    background = cv2.morphologyEx(rendered, cv2.MORPH_CLOSE, box(height // 3))
    absorbed = cv2.divide(cv2.subtract(background, rendered), background, scale=255)
    near_strokes = cv2.blur(cv2.dilate(cv2.compare(skeleton, 0, cv2.CMP_GT), box(height // 8)), (3, 3))
    return lay_ink(paper, cv2.multiply(absorbed, as_rgb(near_strokes), scale=1 / 255))


def restore_paper(rendered: Rgb, skeleton: Skeleton, style: Rgb) -> Rgb:
    return move_ink(rendered, skeleton, erase_writing(style))
