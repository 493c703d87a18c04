"""Names for the arrays that pass between packages."""

from typing import Any

from numpy.typing import NDArray

Rgb = NDArray[Any]  # (H, W, 3) uint8
Grey = NDArray[Any]  # (H, W) uint8
Skeleton = NDArray[Any]  # (H, W) uint8, non-zero on one-pixel strokes
Floats = NDArray[Any]
Ints = NDArray[Any]
