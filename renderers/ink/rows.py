"""Detects several rows of writing under one label, from the order and places of the strokes."""

import numpy as np

from synthgen.renderers.arrays import Floats, Ints
from synthgen.renderers.ink.packed import offsets
from synthgen.renderers.ink.strokes import Strokes

MIN_RETURN = 0.3  # of the first row's width: how far the pen moves back to start the second
MIN_ROW_CHARACTERS, MIN_ROW_SHARE = 2, 0.3  # The first row has one of these of the ink, unlike the top of a 吕.
HEIGHT_RATIOS = 0.4, 5  # of the second row to the first; bars, underlines and dots are flatter


def has_several_rows(strokes: Strokes, characters: int) -> bool:
    """Whether, after some stroke, the pen moves back and goes on writing under all that came before."""
    if characters < 2:
        return False
    x, y = strokes.points.astype(np.float64).T
    starts = offsets(strokes.lengths)[:-1]
    ink = np.hypot(np.diff(x, prepend=0), np.diff(y, prepend=0))  # the length that each point adds
    ink[starts] = 0
    ends, total = starts[1:] - 1, ink.sum()
    written, widths = np.cumsum(ink)[ends], (np.maximum.accumulate(x) - np.minimum.accumulate(x))[ends]
    returns = np.abs(x[ends + 1] - x[ends]) > MIN_RETURN * widths
    is_row = written > min(MIN_ROW_CHARACTERS / characters, MIN_ROW_SHARE) * total
    candidates = (np.flatnonzero(returns & is_row) + 1).tolist()
    return any(lies_below(x, y, ink, starts, stroke, characters) for stroke in candidates)


def lies_below(x: Floats, y: Floats, ink: Floats, starts: Ints, stroke: int, characters: int) -> bool:
    """Whether the ink from this stroke on is a row under the ink before it, in the columns that they share."""
    first = np.arange(len(x)) < starts[stroke]
    left, right = x[first].min(), x[first].max()
    shared = ~first & (left <= x) & (x <= right)
    if ink[shared].sum() < 0.5 * ink.sum() / characters:  # only the tip of a letter
        return False
    (variance, covariance), _ = np.cov(x[first], y[first], aweights=ink[first], bias=True)
    is_long = variance > 0 and right - left > 2 * np.ptp(y[first])  # A short row's slope cannot be told.
    depth = y - (covariance / variance if is_long else 0) * np.clip(x, left, right)
    # In a short label the first strokes may still be part of one character, so all the rest must lie lower.
    second = ~first if MIN_ROW_CHARACTERS / characters > MIN_ROW_SHARE else shared
    top, foot = np.percentile(depth[first], [5, 92], weights=ink[first], method="inverted_cdf")
    second_top = np.percentile(depth[second], 15, weights=ink[second], method="inverted_cdf")
    heights = np.maximum.reduceat(depth, starts) - np.minimum.reduceat(depth, starts)
    tallest = heights[np.logical_or.reduceat(second, starts)].max()
    return bool(second_top > foot and HEIGHT_RATIOS[0] * (foot - top) < tallest < HEIGHT_RATIOS[1] * (foot - top))
