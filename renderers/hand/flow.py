"""The pen in motion: it cuts corners, hooks towards the next stroke, and in haste does not lift."""

import cv2
import numpy as np

from synthgen.renderers.arrays import Floats
from synthgen.renderers.hand.trace import Trace, starts_of
from synthgen.renderers.hand.writer import Writer

TICK = 0.045  # the way the pen goes in one step at full speed
SHORT_STROKE = 0.15  # it never reaches that speed on strokes about this short
INERTIA = np.array([[1, 2, 3, 4, 5, 4, 3, 2, 1]]) / 25  # over ticks


def smooth_and_join(trace: Trace, writer: Writer, strength: Floats, rng: np.random.Generator) -> Trace:
    """Smooths the pen's whole path, through the air too, so that joins curve and small zigzags are abbreviated."""
    travelled = np.concatenate([[0], np.abs(np.diff(trace.points)).cumsum()])
    # Pieces alternate: stroke, air, stroke, ..., stroke.
    edges = np.stack([travelled[trace.starts], travelled[trace.starts + trace.lengths - 1]], 1).ravel()
    distance = np.diff(edges)
    same_glyph = trace.glyphs[1:] == trace.glyphs[:-1]
    allowed = strength[trace.glyphs]

    eagerness = writer.cursive * allowed[1:] * np.clip(1.9 - 2.3 * distance[1::2], 0.06, 1.3)
    pen_down = np.ones(len(distance), bool)
    pen_down[1::2] = same_glyph & (rng.random(len(same_glyph)) < eagerness)

    ticks = np.ceil(np.sqrt(distance * (distance + SHORT_STROKE)) / TICK).astype(np.int64) + 1
    ticks[1::2] += 3 * ~pen_down[1::2]  # lifting takes time, which keeps hooks short
    piece = np.arange(len(ticks)).repeat(ticks)
    progress = (np.arange(len(piece)) - starts_of(ticks)[piece]) / np.maximum(ticks - 1, 1)[piece]
    # In the air the pen sets off and lands slowly.
    progress = np.where(pen_down[piece], progress, progress * progress * (3 - 2 * progress))
    path = np.interp(edges[piece] + progress * distance[piece], travelled, trace.points)

    smooth = cv2.filter2D(path.view(np.float64).reshape(1, -1, 2), -1, INERTIA, borderType=cv2.BORDER_REPLICATE)
    path += (writer.rounding * allowed)[piece >> 1] * (smooth.view(np.complex128).ravel() - path)

    begins = np.flatnonzero(np.concatenate([[True], ~pen_down[1::2]]))
    return Trace(path[pen_down[piece]], np.add.reduceat(ticks * pen_down, 2 * begins), trace.glyphs[begins])
