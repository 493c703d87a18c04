"""Annotated outlines as upright quadrilaterals."""

import cv2
import numpy as np

from synthgen.renderers.styles.pictures import Quad

BAD_BOX = "box without four corners"
MAX_COORDINATE = 1e6  # pixels


def quad_around(points: object) -> Quad | None:
    """From two opposite corners, four corners in any order, or a polygon. None for anything else."""
    try:
        corners = np.array(points, np.float32).reshape(-1, 2)
    except (TypeError, ValueError, OverflowError):
        return None
    if len(corners) < 2 or len(corners) == 3 or not (np.abs(corners) < MAX_COORDINATE).all():
        return None
    if len(corners) == 2:
        corners = np.array([[x, y] for x in corners[:, 0] for y in corners[:, 1]])
    elif len(corners) > 4:
        corners = cv2.boxPoints(cv2.minAreaRect(corners))
    x, y = (corners - corners.mean(axis=0)).T
    clockwise = corners[np.argsort(np.arctan2(y, x))]
    sides = np.roll(clockwise, -1, axis=0) - clockwise
    top = np.abs(np.arctan2(sides[:, 1], sides[:, 0])).argmin()  # the side that runs most nearly to the right
    return tuple(np.roll(clockwise, -top, axis=0).ravel().tolist())
