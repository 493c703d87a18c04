"""Training examples. Example i depends on the seed and i alone, which is what makes a resumed run exact."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from synthgen.configs.train import DataSettings
from synthgen.models.training.recompose import recompose
from synthgen.models.training.separation import Separation, separate
from synthgen.models.training.single_crop import shuffle_patches
from synthgen.renderers.arrays import Floats, Rgb, Skeleton
from synthgen.renderers.styles.photo import photo_skeleton
from synthgen.renderers.styles.photo_styles import PhotoStyles

CACHED_LINES = 2000
SHIFTS = (0.375, 1.5)  # in heights

T = TypeVar("T")
Example = tuple[Skeleton, Rgb, Rgb]


class Batch(NamedTuple):
    skeleton: Tensor  # (B, 1, H, W) in {0, 1}
    style: Tensor  # (B, 3, H, W) in [-1, 1]
    target: Tensor  # as style

    @classmethod
    def on(cls, device: torch.device, stacked: Sequence[Tensor]) -> "Batch":
        """From stacked examples, which travel as bytes."""
        skeleton, style, target = (tensor.to(device, non_blocking=True) for tensor in stacked)
        return cls((skeleton[:, None] > 0).float(), signed(style), signed(target))


def signed(images: Tensor) -> Tensor:
    """(B, H, W, 3) bytes as (B, 3, H, W) in [-1, 1]."""
    return images.permute(0, 3, 1, 2).contiguous() / 127.5 - 1


def source_height(data: DataSettings, height: int) -> int:
    """Zoomed crops need more pixels than the model has."""
    return 2 * height if data.recomposed else height


def balanced_shares(groups: Sequence[str]) -> Floats:
    """Each line's chance, when a source counts as the square root of its size."""
    sizes = Counter(groups)
    weights = np.array([sizes[group] ** -0.5 for group in groups])
    return weights / weights.sum()


def cached(cache: dict[int, T], line: int, compute: Callable[[], T]) -> T:
    result = cache[line] if line in cache else compute()
    if len(cache) < CACHED_LINES:
        cache[line] = result
    return result


class Examples(Dataset[Example]):
    def __init__(self, bank: PhotoStyles, lines: Sequence[int], data: DataSettings, height: int, seed: int) -> None:
        self.bank, self.lines, self.data, self.seed = bank, lines, data, seed
        self.height, self.width = height, height * data.aspect
        groups = [bank.group(line) if data.balance_sources else "" for line in lines]
        self.thresholds = balanced_shares(groups).cumsum()[:-1]
        self.separations: dict[int, Separation] = {}
        self.skeletons: dict[int, Skeleton] = {}

    def __getitem__(self, index: int) -> Example:
        rng = np.random.default_rng([self.seed, index])
        line = self.lines[int(np.searchsorted(self.thresholds, rng.random()))]
        image = self.bank.image(line)
        if rng.random() < self.data.recomposed:
            parts = cached(self.separations, line, lambda: separate(image))
            skeleton, style, target = recompose(image, parts, (self.width, self.height), rng)
        else:
            skeleton, style, target = self.crop(line, image, rng)
        return skeleton, shuffle_patches(target, rng) if rng.random() < self.data.shuffled else style, target

    def crop(self, line: int, image: Rgb, rng: np.random.Generator) -> Example:
        """A window of the line as it is, and as its style another window a little to one side."""
        if image.shape[0] != self.height:
            size = (max(1, image.shape[1] * self.height // image.shape[0]), self.height)
            image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        start = int(rng.integers(max(0, image.shape[1] - self.width) + 1))
        shift = int(rng.uniform(*SHIFTS) * self.height) * rng.choice([-1, 1])
        # Thresholded as a whole line: a blank window alone would turn its grain into strokes.
        skeleton = cached(self.skeletons, line, lambda: photo_skeleton(image))
        return self.window(skeleton, start), self.window(image, start + shift), self.window(image, start)

    def window(self, image: Rgb, start: int) -> Rgb:
        """Mirrored beyond the line's ends."""
        columns = np.arange(start, start + self.width) % (2 * image.shape[1])
        return image.take(np.minimum(columns, 2 * image.shape[1] - 1 - columns), axis=1)
