"""This process's device, and its place among the processes that `torchrun` started."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from synthgen.configs.base import Device
from synthgen.configs.errors import UserError

T = TypeVar("T")
TIMEOUT = timedelta(hours=2)  # the others wait while the main process indexes a whole corpus


def choose_device(asked: Device, index: int = 0) -> torch.device:
    if asked == "cpu" or (asked == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise UserError("--device cuda: PyTorch finds no usable GPU here. Use --device cpu, or check the driver.")
    if index >= torch.cuda.device_count():
        raise UserError(f"This machine has {torch.cuda.device_count()} GPUs. Lower torchrun's --nproc-per-node.")
    return torch.device("cuda", index)


@dataclass(frozen=True)
class DistributedContext:
    device: torch.device
    rank: int = 0
    world_size: int = 1

    @property
    def is_main_process(self) -> bool:
        """Only the main process writes files."""
        return self.rank == 0

    def on_main_process(self, work: Callable[[], T]) -> T:
        """Runs `work` on the main process alone, and gives every process its result or its UserError."""
        outcome: list[Any] = [None]
        if self.is_main_process:
            try:
                outcome = [work()]
            except UserError as error:
                outcome = [error]
        if self.world_size > 1:
            distributed.broadcast_object_list(outcome)
        if isinstance(outcome[0], UserError):
            raise outcome[0]
        return outcome[0]

    def all_reduce_mean(self, tensors: Sequence[Tensor]) -> None:
        """Replaces each tensor with its mean over the processes, in one exchange."""
        if self.world_size == 1:
            return
        flat = torch.cat([tensor.flatten() for tensor in tensors]) / self.world_size
        distributed.all_reduce(flat)
        for tensor, mean in zip(tensors, flat.split([tensor.numel() for tensor in tensors]), strict=True):
            tensor.copy_(mean.view(tensor.shape))


@contextmanager
def distributed_context(asked: Device) -> Iterator[DistributedContext]:
    rank, size = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    device = choose_device(asked, int(os.environ.get("LOCAL_RANK", 0)))
    if device.type == "cuda":
        torch.cuda.set_device(device)
        torch.backends.cudnn.benchmark = True
    if size == 1:
        yield DistributedContext(device)
        return
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=TIMEOUT)
    try:
        yield DistributedContext(device, rank, size)
    finally:
        distributed.destroy_process_group()
