"""ImageNet networks for the perceptual loss and the metrics: the only things that synthgen downloads."""

import logging
from pathlib import Path
from typing import Any

import huggingface_hub
import timm
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from synthgen.configs.errors import UserError

log = logging.getLogger(__name__)

WEIGHTS_FILE = "model.safetensors"


def hub_name(architecture: str) -> str:
    return f"timm/{architecture}.tv_in1k"


def fetch_weights(architecture: str, advice: str) -> Path:
    repository = hub_name(architecture)
    known = huggingface_hub.try_to_load_from_cache(repository, WEIGHTS_FILE)
    if isinstance(known, str):
        return Path(known)
    log.info("Downloading %s from the Hugging Face Hub into %s", repository, huggingface_hub.constants.HF_HUB_CACHE)
    try:
        return Path(huggingface_hub.hf_hub_download(repository, WEIGHTS_FILE))
    except Exception as error:  # the client's HTTP, disk and transfer errors share no base class
        raise UserError(f"Cannot download {repository} ({type(error).__name__}). {advice}") from None


def load_weights(module: nn.Module, file: Path, prefix: str = "") -> None:
    """Fills every tensor of `module` from the file, or fails: no weight stays random."""
    try:
        with safe_open(file, "pt") as stored:
            tensors = {name: stored.get_tensor(prefix + name) for name in module.state_dict()}
        module.load_state_dict(tensors, assign=True)
    except (OSError, SafetensorError, RuntimeError) as error:
        reason = str(error).splitlines()[0].rstrip(":.")
        raise UserError(f"{file} does not hold this network's weights as safetensors: {reason}.") from None
    module.float().eval().requires_grad_(False)


def bare_layers(architecture: str, **options: Any) -> nn.Module:
    """The layers without their weights, which for VGG would take seconds to draw and half a gigabyte."""
    with torch.device("meta"):
        return timm.create_model(f"{architecture}.tv_in1k", **options)


def imagenet_normalised(images: Tensor) -> Tensor:
    """From [-1, 1]."""
    mean = images.new_tensor(timm.data.IMAGENET_DEFAULT_MEAN)[:, None, None]
    deviation = images.new_tensor(timm.data.IMAGENET_DEFAULT_STD)[:, None, None]
    return ((images + 1) / 2 - mean) / deviation
