"""Training logs: a progress bar, log.jsonl, TensorBoard events and sample grids."""

import io
import json
import logging
import time
from collections import defaultdict
from pathlib import Path

import torch
from PIL import Image
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter

from synthgen.renderers.arrays import Rgb
from synthgen.renderers.atomic import write_atomically

log = logging.getLogger(__name__)


class TrainLogger:
    def __init__(self, folder: Path, step: int, steps: int) -> None:
        """Drops whatever a killed run logged after `step`, its last checkpoint."""
        self.folder, self.steps, self.file = folder, steps, folder / "log.jsonl"
        whole_lines = self.file.read_bytes().split(b"\n")[:-1] if self.file.exists() else []
        write_atomically(self.file, b"".join(row + b"\n" for row in whole_lines if json.loads(row)["step"] <= step))
        self.board = SummaryWriter(str(folder / "tensorboard"), purge_step=step + 1)
        self.losses: dict[str, list[Tensor]] = defaultdict(list)
        self.last_step, self.last_time, self.last_cpu = step, time.monotonic(), time.process_time()

        console = Console(stderr=True)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        self.bar = Progress(*columns, console=console, disable=not console.is_terminal)
        self.task = self.bar.add_task("Training", total=steps, completed=step)
        self.bar.start()

    def close(self) -> None:
        if not self.bar.disable:
            self.bar.stop()
        self.board.close()

    def record_losses(self, losses: dict[str, Tensor]) -> None:
        for name, value in losses.items():
            self.losses[name].append(value)
        self.bar.advance(self.task)

    def log_losses(self, step: int) -> None:
        """Logs each loss's mean since the last call."""
        means = {name: torch.stack(values).mean().item() for name, values in self.losses.items()}
        seconds = (time.monotonic() - self.last_time) / (step - self.last_step)
        cpu_seconds = (time.process_time() - self.last_cpu) / (step - self.last_step)
        self.write(step, "train", {**means, "seconds_per_step": seconds, "cpu_seconds_per_step": cpu_seconds})
        self.losses.clear()
        self.last_step, self.last_time, self.last_cpu = step, time.monotonic(), time.process_time()
        self.bar.update(self.task, description=f"Training, L1 {means['content']:.4f}")
        if self.bar.disable:
            minutes = (self.steps - step) * seconds / 60
            log.info("Step %d of %d: L1 %.4f, %.1f min left", step, self.steps, means["content"], minutes)

    def log_validation(self, step: int, figures: dict[str, float], grid: Rgb) -> None:
        self.write(step, "validation", figures)
        self.board.add_image("samples", grid, step, dataformats="HWC")
        picture = io.BytesIO()
        Image.fromarray(grid).save(picture, "png")
        (self.folder / "samples").mkdir(exist_ok=True)
        write_atomically(self.folder / "samples" / f"step-{step:07d}.png", picture.getvalue())
        if self.bar.disable or step == self.steps:
            log.info("Step %d: held-out PSNR %.2f dB, SSIM %.3f", step, figures["psnr"], figures["ssim"])

    def write(self, step: int, kind: str, figures: dict[str, float]) -> None:
        with self.file.open("a") as stream:
            print(json.dumps({"step": step, "kind": kind, **figures}), file=stream)
        for name, value in figures.items():
            self.board.add_scalar(f"{kind}/{name}", value, step)
