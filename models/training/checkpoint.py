"""The whole training state as one safetensors file, so that resuming runs no pickled code."""

from collections import defaultdict
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from synthgen.configs.errors import UserError
from synthgen.models.training.state import TrainState


def checkpoint_bytes(state: TrainState) -> bytes:
    tensors = {"step": torch.tensor(state.step)}
    tensors |= {f"weights/{name}": tensor for name, tensor in state.modules.state_dict().items()}
    for owner, optimizer in state.optimizers.items():
        for index, moments in optimizer.state_dict()["state"].items():
            tensors |= {f"adam/{owner}/{index}/{name}": tensor for name, tensor in moments.items()}
    return save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()})


def restore(state: TrainState, content: bytes, source: Path) -> None:
    try:
        tensors = load(content)
        state.step = int(tensors["step"])
        state.modules.load_state_dict(under("weights/", tensors))
    except (SafetensorError, KeyError, RuntimeError):
        raise UserError(f"{source} is damaged. Delete it to train this run again from its first step.") from None
    for owner, optimizer in state.optimizers.items():
        adam_state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in under(f"adam/{owner}/", tensors).items():
            index, name = key.split("/")
            adam_state[int(index)][name] = tensor.clone()
        optimizer.load_state_dict({"state": adam_state, "param_groups": optimizer.state_dict()["param_groups"]})


def under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
