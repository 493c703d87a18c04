"""Compares glyphs by the direction of their ink, whatever their stroke order."""

from collections.abc import Sequence

import cv2
import numpy as np

from synthgen.renderers.arrays import Floats
from synthgen.renderers.ink.strokes import Strokes

SIDE, CELL = 48, 4  # pixels


def ink_moments(glyph: Strokes) -> tuple[Floats, Floats]:
    """The ink's centre and reach on each axis. Unlike its box, they do not hang on one long stroke."""
    steps = np.diff(glyph.points, axis=0)
    weights = np.linalg.norm(steps, axis=1)
    weights[np.cumsum(glyph.lengths)[:-1] - 1] = 0  # through the air
    if not weights.any():
        return glyph.points.mean(0), np.ones(2)
    centres = glyph.points[:-1] + steps / 2
    middle = np.average(centres, 0, weights)
    spread = np.sqrt(np.average((centres - middle) ** 2 + steps**2 / 12, 0, weights))
    return middle, 2.3 * np.maximum(spread, spread.max() / 2.5)


def direction_map(glyph: Strokes) -> Floats:
    """How much ink runs in each of four directions near each place of the glyph, as a unit vector."""
    middle, size = ink_moments(glyph)
    points = np.rint((np.tanh((glyph.points - middle) / size) * 0.6 + 0.5) * SIDE).astype(np.int32)
    steps = np.diff(glyph.points / size, axis=0)
    directions = np.rint(np.arctan2(steps[:, 1], steps[:, 0]) / (np.pi / 4)) % 4
    directions[np.cumsum(glyph.lengths)[:-1] - 1] = -1  # through the air
    segments = np.stack([points[:-1], points[1:]], 1)
    planes = np.zeros((4, SIDE, SIDE), np.float32)
    for direction, plane in enumerate(planes):
        cv2.polylines(plane, list(segments[directions == direction]), False, 1.0)
    planes = planes + 0.35 * (np.roll(planes, 1, 0) + np.roll(planes, -1, 0))
    cells = np.sqrt([cv2.GaussianBlur(plane, (0, 0), 2.5)[CELL // 2 :: CELL, CELL // 2 :: CELL] for plane in planes])
    centred = cells.ravel() - cells.mean()
    return centred / (np.linalg.norm(centred) or 1)


def direction_maps(glyphs: Sequence[Strokes]) -> Floats:
    return np.array(list(map(direction_map, glyphs)), np.float32).reshape(len(glyphs), 4 * (SIDE // CELL) ** 2)
