"""Trains the six rows of the paper's Table 1 at lite size, each for the same CPU time, and evaluates them.

python benchmarks/variants.py --train PHOTOS --test OTHER_PHOTOS --out runs/variants

Prints a Markdown table and draws the same lines through each model. A rerun continues where it stopped.
"""

import logging
import time
from pathlib import Path
from typing import Annotated, Any

import cv2
import numpy as np
import torch
import typer

from synthgen.configs.content import ContentSettings
from synthgen.configs.evaluate import EvaluateSettings
from synthgen.configs.network import VARIANTS, Variant
from synthgen.configs.train import TrainSettings, load_train_settings
from synthgen.models.engines.open import open_engine
from synthgen.models.evaluation.evaluator import evaluate
from synthgen.models.evaluation.report import ROWS, Report
from synthgen.models.folder import ModelFolder
from synthgen.models.training.distributed import DistributedContext
from synthgen.models.training.loading import batches
from synthgen.models.training.run_folder import CONFIG
from synthgen.models.training.trainer import Trainer, train
from synthgen.renderers.arrays import Rgb
from synthgen.renderers.compositing.fit import fit_style
from synthgen.renderers.hand.line import write_line
from synthgen.renderers.ink.sampler import open_sampler
from synthgen.renderers.sheet import contact_sheet, save_picture
from synthgen.renderers.styles.synthetic import SyntheticStyles

COLUMNS = ("psnr", "ssim", "lpips", "fid", "kid", "kid_deviation", "whole_lines", "ghost_lines", "character_errors")
# The photos as they are, as in the paper, but with intact styles too.
RECIPE: dict[str, Any] = {"data": {"recomposed": 0, "shuffled": 0.5}, "validation": {"every": 10**6, "crops": 12}}
TIMED_STEPS = 15
PICTURED_STYLES = (3, 14, 25, 36)


def affordable_steps(settings: TrainSettings, cpu_seconds: float) -> int:
    """Steps rather than a timer, so that the learning rate's schedule ends with the budget."""
    trainer = Trainer(settings, DistributedContext(torch.device("cpu")))
    batch = next(batches(trainer.examples(trainer.split.training), settings, trainer.context, 0))
    trainer.state.train_step(batch)
    start = time.process_time()
    for _ in range(TIMED_STEPS):
        trainer.state.train_step(batch)
    return round(cpu_seconds * TIMED_STEPS / (time.process_time() - start))


def trained(variant: Variant, photos: Path, folder: Path, cpu_seconds: float) -> TrainSettings:
    if (folder / CONFIG).exists():
        settings = load_train_settings(folder / CONFIG, styles=[photos], out=folder)
    else:
        lite = load_train_settings(styles=[photos], out=folder, device="cpu", **RECIPE)
        # The tint is not in the paper, and SC-GAN has no second stage to apply it to.
        network = lite.network.model_copy(update={"variant": variant, "pen_tint": False})
        settings = lite.model_copy(update={"network": network})
        settings = settings.model_copy(update={"steps": affordable_steps(settings, cpu_seconds)})
    train(settings)
    return settings


def caption(text: str) -> Rgb:
    return cv2.putText(np.full((64, 150, 3), 255, np.uint8), text, (6, 38), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (0, 0, 0))


def picture(runs: Path) -> Rgb:
    content, styles = open_sampler(ContentSettings(), 0), SyntheticStyles(64)
    lines = [write_line(content.sample(index), 64, np.random.default_rng(index)).skeleton for index in PICTURED_STYLES]
    skeletons = [np.ascontiguousarray(line[:, :256]) for line in lines]
    looks = [fit_style(styles.image(i), *line.shape) for i, line in zip(PICTURED_STYLES, skeletons, strict=True)]
    rows = {"style": looks, "skeleton": skeletons}
    rows |= {variant: open_engine(ModelFolder.open(runs / variant)).render(skeletons, looks) for variant in VARIANTS}
    return contact_sheet([[caption(name), *images] for name, images in rows.items()])


def main(
    photos: Annotated[Path, typer.Option("--train")],
    test: Annotated[Path, typer.Option()],
    out: Path = Path("runs/variants"),
    cpu_seconds: Annotated[float, typer.Option(help="For each network's steps, apart from loading.")] = 80,
    n: Annotated[int | None, typer.Option("--n", help="Lines to evaluate on. [default: all]")] = None,
) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("synthgen").setLevel(logging.INFO)
    torch.set_num_threads(1)
    table = [["Variant", "Steps", *(ROWS[column][0] for column in COLUMNS)], ["---"] * (2 + len(COLUMNS))]
    for variant in VARIANTS:
        settings, saved = trained(variant, photos, out / variant, cpu_seconds), out / f"{variant}.json"
        if not saved.exists():
            report = evaluate(EvaluateSettings(styles=(test,), model=out / variant, n=n))
            saved.write_text(report.model_dump_json(indent=2))
        figures = Report.model_validate_json(saved.read_text()).figures
        cells = [ROWS[column][1].format(figures[column].value) if column in figures else "" for column in COLUMNS]
        table.append([variant, str(settings.steps), *cells])
    print(*(f"| {' | '.join(row)} |" for row in table), sep="\n")
    save_picture(out / "variants.jpg", picture(out))


if __name__ == "__main__":
    typer.run(main)
