"""Batches for one process, made ahead of time by loader workers."""

import os
from collections.abc import Iterator

import cv2
from torch.utils.data import DataLoader

from synthgen.configs.machine import usable_cores
from synthgen.configs.train import TrainSettings
from synthgen.models.training.distributed import DistributedContext
from synthgen.models.training.examples import Batch, Examples

MAX_WORKERS = 8


def batches(
    examples: Examples, settings: TrainSettings, context: DistributedContext, first_step: int
) -> Iterator[Batch]:
    """However many processes share a step, together they see the same examples."""
    size, on_gpu = settings.batch_size, context.device.type == "cuda"
    indices = (
        range(step * size + context.rank, (step + 1) * size, context.world_size)
        for step in range(first_step, settings.steps)
    )
    workers = settings.workers
    if workers is None:
        neighbours = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        workers = min(MAX_WORKERS, max(1, usable_cores() // neighbours - 1)) if on_gpu else 0
    # Crops are too small to gain from OpenCV's threads, which would also not survive a fork.
    cv2.setNumThreads(0)
    loader = DataLoader(examples, batch_sampler=map(list, indices), num_workers=workers, pin_memory=on_gpu)
    return (Batch.on(context.device, stacked) for stacked in loader)
