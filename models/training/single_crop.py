"""Single Crop (section 3.4.1): a style made by scrambling the very crop that the network must rebuild."""

import numpy as np

from synthgen.renderers.arrays import Rgb

PATCH_ROWS = 8  # 16-pixel patches at the paper's height of 128
NEIGHBOURS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


def shuffle_patches(image: Rgb, rng: np.random.Generator) -> Rgb:
    """Turns each patch by a multiple of 90 degrees, then swaps each with one of its neighbours."""
    height, width = image.shape[:2]
    side = height // PATCH_ROWS
    rows, columns = PATCH_ROWS, width // side
    patches = image.reshape(rows, side, columns, side, 3).swapaxes(1, 2).copy().reshape(-1, side, side, 3)

    turns = rng.integers(4, size=len(patches))
    for turn in (1, 2, 3):
        patches[turns == turn] = np.rot90(patches[turns == turn], turn, axes=(1, 2))

    order = list(range(len(patches)))
    for here, draw in enumerate(rng.random(len(patches)).tolist()):
        row, column = divmod(here, columns)
        inside = [
            (down, right) for down, right in NEIGHBOURS if 0 <= row + down < rows and 0 <= column + right < columns
        ]
        down, right = inside[int(draw * len(inside))]
        there = here + down * columns + right
        order[here], order[there] = order[there], order[here]

    return patches[order].reshape(rows, columns, side, side, 3).swapaxes(1, 2).reshape(height, width, 3)
