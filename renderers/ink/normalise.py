"""Turns a line as it lies on its page into a level one whose characters are about 1 high."""

import numpy as np

from synthgen.renderers.arrays import Floats
from synthgen.renderers.ink.packed import offsets
from synthgen.renderers.ink.strokes import Strokes

MAX_WIDTH = 200  # in character heights; CASIA's lines are about 25
MAX_HEIGHT = 3.5
NARROWEST_PITCH, WIDEST_PITCH = 0.08, 4.0  # width for each character of the label
ELONGATED = 3.0  # a shorter line's slope cannot be told from its characters' shapes
FEW = 3  # characters
MAX_FORMULA_HEIGHT = 6.0  # in median strokes, which are then about 9 pixels high in an image of 64


class UnusableLine(Exception):
    """The message is the reason under which the line is counted."""


def normalise_line(strokes: Strokes, characters: int) -> Strokes:
    points = strokes.points.astype(np.float64)
    ink = resample(points, strokes)
    rotation = deskew_rotation(ink, characters)
    points, ink = points @ rotation, ink @ rotation
    width, height = np.ptp(points, axis=0)
    unit = character_height(ink)
    if characters <= FEW:  # 一 is flat, and still one character wide
        unit = max(height, 0.6 * width / characters)
    pitch = width / unit / characters if unit > 0 else np.inf
    if pitch > WIDEST_PITCH or (pitch < NARROWEST_PITCH and characters > FEW):
        raise UnusableLine("line whose ink does not fit its label")
    if height > MAX_HEIGHT * unit:
        raise UnusableLine("line with ink far above or below it")
    if width > MAX_WIDTH * unit:
        raise UnusableLine(f"line over {MAX_WIDTH} characters wide")
    return Strokes(((points - points.min(axis=0)) / unit).astype(np.float32), strokes.lengths)


def normalise_formula(strokes: Strokes) -> Strokes:
    """Scaled by its median stroke, and never rotated: fractions and exponents are no slope."""
    points, starts = strokes.points.astype(np.float64), offsets(strokes.lengths)[:-1]
    sizes = (np.maximum.reduceat(points, starts) - np.minimum.reduceat(points, starts)).max(axis=1)
    if not sizes.any():
        raise UnusableLine("line whose ink does not fit its label")
    unit = np.median(sizes[sizes > 0.2 * np.median(sizes[sizes > 0])])  # without the dots
    width, height = np.ptp(points, axis=0)
    if height > MAX_FORMULA_HEIGHT * unit:
        raise UnusableLine("formula too tall to read in one line")
    if width > MAX_WIDTH * unit:
        raise UnusableLine(f"line over {MAX_WIDTH} characters wide")
    return Strokes(((points - points.min(axis=0)) / unit).astype(np.float32), strokes.lengths)


def resample(points: Floats, strokes: Strokes, count: int = 2000) -> Floats:
    """Points at equal steps along the ink, so that a pause of the pen weighs nothing."""
    steps = np.hypot(*np.diff(points, axis=0).T)
    steps[offsets(strokes.lengths)[1:-1] - 1] = 0
    if not steps.any():
        return points
    travelled = np.concatenate([[0], np.cumsum(steps)])
    stops = (np.arange(count) + 0.5) / count * travelled[-1]
    return np.column_stack([np.interp(stops, travelled, points[:, axis]) for axis in (0, 1)])


def deskew_rotation(ink: Floats, characters: int) -> Floats:
    (across, along), directions = np.linalg.eigh(np.cov(ink.T, bias=True))
    if characters < 2 or along <= ELONGATED**2 * across:
        return np.eye(2)
    cos, sin = directions[:, 1] * (1 if directions[0, 1] > 0 else -1)
    if abs(sin) > cos:
        raise UnusableLine("vertical line")
    return np.array([[cos, -sin], [sin, cos]])


def character_height(ink: Floats) -> float:
    """The ink's usual height in windows about a character wide, which a wavy baseline does not inflate."""
    top, foot = np.percentile(ink[:, 1], [1, 99])
    if foot - top <= 1e-6 * np.ptp(ink[:, 0]):
        return 0.0
    ink = ink[np.argsort(ink[:, 0])]
    starts = np.unique((ink[:, 0] - ink[0, 0]) // (foot - top), return_index=True)[1]
    return float(np.median(np.maximum.reduceat(ink[:, 1], starts) - np.minimum.reduceat(ink[:, 1], starts)))
