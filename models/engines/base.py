"""What the engines share: padding, batches of equal width, and smaller batches when memory runs out."""

import logging
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from synthgen.configs.errors import UserError
from synthgen.renderers.arrays import Ints, Rgb, Skeleton

log = logging.getLogger(__name__)

MAX_PIXELS = 2**23  # in one batch: keeps the `paper` preset's tensors within CUDA kernels' 32-bit indices


class Engine(ABC):
    def __init__(self, height: int, batch_size: int) -> None:
        self.height, self.batch_size = height, batch_size
        self.max_columns = MAX_PIXELS // height  # in one batch; lowered when memory runs out
        self.columns_run = 0  # padding included

    @abstractmethod
    def run(self, skeletons: Ints, styles: Ints) -> Ints:
        """uint8 (B, H, W, 1) and (B, H, W, 3) to (B, H, W, 3). Raises MemoryError when the batch does not fit."""

    def render(self, skeletons: Sequence[Skeleton], styles: Sequence[Rgb]) -> list[Rgb]:
        """Each skeleton in its style, which has the same size: the model's height by any width."""
        buckets: dict[int, list[int]] = defaultdict(list)
        for index, (skeleton, style) in enumerate(zip(skeletons, styles, strict=True)):
            self.check_pair(skeleton, style)
            buckets[padded_width(skeleton.shape[1], self.height)].append(index)
        images: dict[int, Rgb] = {}
        for width, waiting in buckets.items():
            while waiting:
                batch = waiting[: self.lines_that_fit(width)]
                size = self.filled_size(len(batch), width)
                padded = pad_batch([skeletons[i] for i in batch], [styles[i] for i in batch], width, size)
                try:
                    rendered = self.run(*padded)
                except MemoryError:
                    self.halve_batch(size, width)
                    continue
                self.columns_run += size * width
                for index, image in zip(batch, rendered[: len(batch)], strict=True):
                    images[index] = image[:, : skeletons[index].shape[1]].copy()
                waiting = waiting[len(batch) :]
        return [images[index] for index in range(len(skeletons))]

    def check_pair(self, skeleton: Skeleton, style: Rgb) -> None:
        sizes_fit = skeleton.ndim == 2 and len(skeleton) == self.height and style.shape == (*skeleton.shape, 3)
        if not sizes_fit or not skeleton.size or style.dtype != np.uint8:
            raise ValueError(
                f"Expected a ({self.height}, W) skeleton and a ({self.height}, W, 3) uint8 style, "
                f"not {skeleton.shape} and {style.shape} {style.dtype}."
            )

    def lines_that_fit(self, width: int) -> int:
        return max(1, min(self.batch_size, self.max_columns // width))

    def filled_size(self, lines: int, width: int) -> int:
        """The size of the batch that holds so many lines. Blank ones fill the rest."""
        return lines

    def halve_batch(self, lines: int, width: int) -> None:
        if lines == 1:
            raise UserError(
                f"Out of memory on a single line, {width} pixels wide. Free some, or lower engine.actors_per_gpu."
            ) from None
        self.max_columns = lines // 2 * width
        log.warning("Out of memory on %d lines of width %d; going on with %d at a time.", lines, width, lines // 2)


def padded_width(width: int, height: int) -> int:
    """Padding changes pixels, so it depends on the line alone and is the same on every device."""
    return -(-width // height) * height


def pad_batch(skeletons: Sequence[Skeleton], styles: Sequence[Rgb], width: int, size: int = 0) -> tuple[Ints, Ints]:
    """Skeletons go on blank, and styles go on mirrored. Blank lines fill the batch up to `size`."""
    shape = (max(len(skeletons), size), len(skeletons[0]), width)
    strokes, colours = np.zeros((*shape, 1), np.uint8), np.zeros((*shape, 3), np.uint8)
    for row, (skeleton, style) in enumerate(zip(skeletons, styles, strict=True)):
        used = skeleton.shape[1]
        strokes[row, :, :used, 0] = skeleton != 0
        colours[row] = np.pad(style, ((0, 0), (0, width - used), (0, 0)), mode="symmetric")
    return strokes, colours
