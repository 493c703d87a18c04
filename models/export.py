"""Saving a network as a model folder, and loading it back."""

import hashlib
import io
import os
import warnings
from collections.abc import Iterable
from pathlib import Path

import safetensors.torch
import torch
from torch import nn

from synthgen.configs.errors import UserError
from synthgen.configs.network import NetworkSettings
from synthgen.models.folder import DESCRIPTION, FORMAT_VERSION, GRAPH, HALF_GRAPH, WEIGHTS, Description, ModelFolder
from synthgen.models.network.build import build_network
from synthgen.models.network.pixels import OnPixels

OPSET = 18


def save_model(net: nn.Module, settings: NetworkSettings, folder: Path, training_pages: Iterable[str] = ()) -> None:
    """Writes the model's files into `folder`, beside whatever else is there. Equal weights give equal bytes."""
    state = {
        name: tensor.detach().to("cpu", torch.float32).clone(memory_format=torch.contiguous_format)
        for name, tensor in net.state_dict().items()
    }
    graph = export_graph(network_with(state, settings), settings.height)
    files = {WEIGHTS: safetensors.torch.save(state), GRAPH: graph, HALF_GRAPH: in_half_precision(graph)}
    description = Description(
        format_version=FORMAT_VERSION,
        network=settings,
        sha256={name: hashlib.sha256(content).hexdigest() for name, content in files.items()},
        training_pages=sorted(set(training_pages)),
    )
    files[DESCRIPTION] = description.model_dump_json(indent=2).encode() + b"\n"
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        partial = folder / f".{name}.partial"
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(folder / name)


def load_network(model: ModelFolder) -> nn.Module:
    """The network on the CPU. Safetensors holds only numbers, so loading runs no code of the model's."""
    try:
        return network_with(safetensors.torch.load(model.read(WEIGHTS)), model.network)
    except (RuntimeError, safetensors.SafetensorError):
        raise UserError(f"{model.path / WEIGHTS} does not fit the network in {DESCRIPTION}. Copy both again.") from None


def network_with(state: dict[str, torch.Tensor], settings: NetworkSettings) -> nn.Module:
    with torch.random.fork_rng(devices=[]):  # the discarded initial weights must not move a trainer's generator
        network = build_network(settings)
    network.load_state_dict(state)
    return network.eval()


def export_graph(network: nn.Module, height: int) -> bytes:
    """ONNX of any batch and width. The tracing exporter is many times quicker than dynamo's and stores no paths."""
    example = tuple(torch.zeros(1, height, height, channels, dtype=torch.uint8) for channels in (1, 3))
    inputs, outputs = ["skeleton", "style"], ["image"]
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            OnPixels(network).eval(),
            example,
            buffer,  # type: ignore[arg-type]
            input_names=inputs,
            output_names=outputs,
            dynamic_axes={name: {0: "batch", 2: "width"} for name in inputs + outputs},
            opset_version=OPSET,
            dynamo=False,
        )
    return buffer.getvalue()


def in_half_precision(graph: bytes) -> bytes:
    """Stored with the model because converting needs the `onnx` package, which generating does without."""
    import onnx

    from synthgen.models.engines.runtime import float16_converter

    return float16_converter()(onnx.load_from_string(graph)).SerializeToString(deterministic=True)
