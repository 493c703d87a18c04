"""Names for the arrays that pass between packages."""

import numpy as np
from numpy.typing import NDArray

Rgb = NDArray[np.uint8]  # (H, W, 3)
Grey = NDArray[np.uint8]  # (H, W)
Skeleton = NDArray[np.uint8]  # (H, W), non-zero on one-pixel strokes
Flags = NDArray[np.bool_]
Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Points = NDArray[np.complexfloating]  # x + iy
