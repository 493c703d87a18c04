"""A learner's whole state as one safetensors file, so that resuming runs no pickled code."""

from collections import defaultdict
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from synthgen.configs.errors import UserError
from synthgen.models.training.learner import Learner


def checkpoint_bytes(learner: Learner) -> bytes:
    tensors = {"step": torch.tensor(learner.step)}
    tensors |= {f"weights/{name}": tensor for name, tensor in learner.modules.state_dict().items()}
    for owner, optimiser in learner.optimisers.items():
        for index, moments in optimiser.state_dict()["state"].items():
            tensors |= {f"adam/{owner}/{index}/{name}": tensor for name, tensor in moments.items()}
    return save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()})


def restore(learner: Learner, content: bytes, source: Path) -> None:
    try:
        tensors = load(content)
        learner.step = int(tensors["step"])
        learner.modules.load_state_dict(under("weights/", tensors))
    except (SafetensorError, KeyError, RuntimeError):
        raise UserError(f"{source} is damaged. Delete it to train this run again from its first step.") from None
    for owner, optimiser in learner.optimisers.items():
        state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in under(f"adam/{owner}/", tensors).items():
            index, name = key.split("/")
            state[int(index)][name] = tensor.clone()
        optimiser.load_state_dict({"state": state, "param_groups": optimiser.state_dict()["param_groups"]})


def under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
