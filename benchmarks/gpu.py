"""Checks the engines against float32 PyTorch, then times them and a training step, beside the literal equations.

    python benchmarks/gpu.py                        on a GPU
    python benchmarks/gpu.py --device cpu --small   anywhere

Weights are random and lines synthetic, so it needs no Ray and no data. It exits with 1 if an engine disagrees.
"""

import argparse
import copy
import itertools
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch
from torch import nn

from synthgen.configs.errors import UserError
from synthgen.configs.network import NETWORK_PRESETS, NetworkSettings
from synthgen.models.engines.agreement import difference, random_lines, random_network, tolerance
from synthgen.models.engines.base import Engine
from synthgen.models.engines.cuda import require_cuda
from synthgen.models.engines.onnx_engine import OnnxEngine
from synthgen.models.engines.torch_engine import TorchEngine
from synthgen.models.export import load_network, save_model
from synthgen.models.folder import ModelFolder
from synthgen.models.network.aprnet import APRNet
from synthgen.models.network.literal import LiteralAPRNet

# The literal form of `paper` holds a 736-channel tensor at full size, which bounds its batches.
RENDER_BATCH = {"lite": 64, "paper": 8}
TRAINING_BATCH = {"lite": 32, "paper": 8}


def literal(network: nn.Module) -> nn.Module:
    assert isinstance(network, APRNet)
    return LiteralAPRNet(network)


def rate(work: Callable[[], object], seconds: float) -> float:
    """Calls a second, once warm. `work` must wait for the device."""
    work()
    start = time.perf_counter()
    for calls in itertools.count(1):
        work()
        if (elapsed := time.perf_counter() - start) >= seconds:
            return calls / elapsed
    raise AssertionError


def engines(
    model: ModelFolder, options: argparse.Namespace, batch: int
) -> Iterator[tuple[str, bool, Callable[[], Engine]]]:
    def in_torch(form: Callable[[nn.Module], nn.Module], half: bool, backend: str | None = None) -> Engine:
        network = form(load_network(model))
        return TorchEngine(network, model.height, options.device, batch_size=batch, half=half, backend=backend)

    for half in (False, True):
        yield "torch, literal", half, partial(in_torch, literal, half)
        yield "torch", half, partial(in_torch, copy.copy, half)
        yield "onnx", half, partial(OnnxEngine, model, options.device, batch_size=batch, half=half)
    if options.device == "cuda" and not options.no_compile:
        yield "torch, compiled", True, partial(in_torch, copy.copy, True, "inductor")


def compare_engines(model: ModelFolder, options: argparse.Namespace, batch: int) -> bool:
    height = model.height
    widths = [height - 5] if options.small else [tiles * height - 5 for tiles in (10, 12, 14)]
    lines = random_lines(height, widths * batch)
    reference = TorchEngine(load_network(model), height).render(*(part[: len(widths)] for part in lines))
    print(f"  {'engine':16} {'precision':9} {'lines/s':>9} {'× literal':>9}  pixel error: largest, mean")
    agreed, literal_rate = True, float("nan")
    for name, half, open_engine in engines(model, options, batch):
        row = f"  {name:16} {'float16' if half else 'float32':9}"
        try:
            engine = open_engine()
        except UserError as error:
            print(f"{row} not run: {error}")
            continue
        found = difference(engine.render(*lines)[: len(widths)], reference)
        lines_per_second = len(lines[0]) * rate(partial(engine.render, *lines), options.seconds)
        literal_rate = lines_per_second if "literal" in name else literal_rate
        agrees = found.within(tolerance(half, options.device))
        agreed &= agrees
        figures = f"{lines_per_second:9.1f} {lines_per_second / literal_rate:9.2f}  {found.largest}, {found.mean:.3f}"
        print(row, figures, "ok" if agrees else "DISAGREES", flush=True)
    return agreed


def training_rate(network: nn.Module, settings: NetworkSettings, options: argparse.Namespace, batch: int) -> float:
    """Forward, L1 loss, backward and Adam, in mixed precision on a GPU."""
    device, width = options.device, settings.height * (1 if options.small else 3)
    network.to(device).train()
    optimiser = torch.optim.Adam(network.parameters(), 1e-5)
    style = torch.rand(batch, 3, settings.height, width, device=device) * 2 - 1
    skeleton = (style[:, :1] > 0.9).float()

    def step() -> float:
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            loss = (network(skeleton, style) - style).abs().mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        return loss.item()

    return rate(step, options.seconds)


def benchmark(preset: str, options: argparse.Namespace, folder: Path) -> bool:
    settings = NETWORK_PRESETS[preset]
    save_model(random_network(settings), settings, folder)
    model = ModelFolder.open(folder)
    render_batch, training_batch = (1, 1) if options.small else (RENDER_BATCH[preset], TRAINING_BATCH[preset])
    print(f"{preset}: height {settings.height}, batches of {render_batch}")
    agreed = compare_engines(model, options, render_batch)
    forms = (load_network(model), literal(load_network(model)))
    factored, as_printed = (training_rate(network, settings, options, training_batch) for network in forms)
    print(f"  training steps/s, batches of {training_batch}: {factored:.2f}; literal {as_printed:.2f}", flush=True)
    return agreed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--preset", choices=list(NETWORK_PRESETS), action="append", help="default: both")
    parser.add_argument("--small", action="store_true", help="one short line a batch")
    parser.add_argument("--seconds", type=float, default=2, help="for each figure")
    parser.add_argument("--no-compile", action="store_true", help="leave out torch.compile, the slowest to start")
    options = parser.parse_args()
    if options.device == "cuda":
        require_cuda()
        torch.backends.cudnn.allow_tf32 = False  # so that float32 means float32
        print(torch.cuda.get_device_name())
    else:
        torch.set_num_threads(1)
        print("One CPU thread. These figures say nothing about a GPU.")
    with tempfile.TemporaryDirectory() as scratch:
        agreed = [benchmark(preset, options, Path(scratch, preset)) for preset in options.preset or NETWORK_PRESETS]
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except UserError as error:
        sys.exit(f"error: {error}")
