"""`synthgen train`: check everything, claim the folder, learn, and export the averaged weights."""

import logging
import time
from contextlib import ExitStack, closing
from pathlib import Path

import torch

from synthgen.configs.errors import UserError
from synthgen.configs.network import NETWORK_PRESETS
from synthgen.configs.train import TrainSettings
from synthgen.models.evaluation.evaluator import Evaluator
from synthgen.models.evaluation.report import print_report
from synthgen.models.export import load_network, save_model
from synthgen.models.folder import DESCRIPTION, ModelFolder
from synthgen.models.network.build import build_network
from synthgen.models.training import run_folder
from synthgen.models.training.checkpoint import checkpoint_bytes, restore
from synthgen.models.training.examples import Examples, source_height
from synthgen.models.training.journal import Journal
from synthgen.models.training.learner import Learner
from synthgen.models.training.loading import batches
from synthgen.models.training.split import split_lines
from synthgen.models.training.validation import Validation
from synthgen.models.training.world import World, joined_world
from synthgen.renderers.atomic import write_atomically
from synthgen.renderers.styles.photo_styles import open_styles

log = logging.getLogger(__name__)


def train(settings: TrainSettings) -> Path:
    """Trains, or resumes, and returns the run's folder, which is then a model folder too."""
    try:
        with joined_world(settings.device) as world:
            if not world.leads:
                logging.getLogger("synthgen").setLevel(logging.ERROR)
            Trainer(settings, world).run()
    except OSError as error:
        raise UserError(f"Cannot write to {settings.run_folder}: {error.strerror or error}.") from None
    except torch.OutOfMemoryError:
        raise UserError("The GPU is out of memory. Set crops_at_once: 4, or lower, in the config and rerun.") from None
    return settings.run_folder


def adopt_network(settings: TrainSettings, init: ModelFolder) -> TrainSettings:
    for key, asked in settings.network:
        if asked not in (getattr(NETWORK_PRESETS[settings.preset], key), getattr(init.network, key)):
            raise UserError(f"--init has network.{key} {getattr(init.network, key)}, not {asked}. Drop that setting.")
    return settings.model_copy(update={"network": init.network})


class Trainer:
    def __init__(self, settings: TrainSettings, world: World) -> None:
        """Opens every input and writes nothing, so that a mistake leaves nothing behind."""
        if settings.batch_size % world.size:
            raise UserError(f"batch_size {settings.batch_size} must be a multiple of the {world.size} processes.")
        world.from_leader(lambda: run_folder.read_record(settings.run_folder))
        init = ModelFolder.open(None if settings.init == "shipped" else settings.init) if settings.init else None
        settings = adopt_network(settings, init) if init else settings
        self.settings, self.world, self.folder = settings, world, settings.run_folder

        height = source_height(settings.data, settings.network.height)
        self.bank = open_styles(settings, height, settings.workers, keep_blank=False)
        self.split = split_lines(self.bank, settings.validation, settings.seed)
        self.pages = frozenset(init.training_pages if init else ()).union(*map(self.bank.marks, self.split.training))
        self.identity = run_folder.run_identity(settings, self.bank.digest, init.digest if init else None)
        torch.manual_seed(settings.seed)
        self.learner = Learner(load_network(init) if init else build_network(settings.network), settings, world)
        # Opened now, so that missing ink or weights show before the training, not after it.
        self.evaluator: Evaluator | None = None
        world.from_leader(self.open_evaluator)

    def open_evaluator(self) -> None:
        if self.settings.evaluation:
            self.evaluator = Evaluator(self.settings.evaluation, self.settings.seed, self.world.device)

    def run(self) -> None:
        with ExitStack() as stack:
            self.world.from_leader(lambda: stack.enter_context(run_folder.claimed(self.settings, self.identity)))
            if self.world.from_leader((self.folder / DESCRIPTION).exists):
                log.info("%s is already trained.", self.folder)
            else:
                self.learn()
            if self.world.leads:
                model = run_folder.write_shareable_model(self.folder)
                log.info("The model is in %s. Give that folder to --model.", model)
                log.info("Share only that folder: the rest of the run holds crops of your photos, and their paths.")
            if self.evaluator:
                report = self.evaluator.evaluate(ModelFolder.open(self.folder), self.bank, self.split.validation)
                write_atomically(self.folder / "evaluation.json", report.model_dump_json(indent=2).encode())
                print_report(report)

    def learn(self) -> None:
        checkpoint = self.folder / run_folder.CHECKPOINT
        if content := self.world.from_leader(lambda: checkpoint.read_bytes() if checkpoint.exists() else None):
            restore(self.learner, content, checkpoint)
            log.info("Resuming after step %d.", self.learner.step)
        sizes = len(self.split.training), len(self.split.validation)
        log.info("Training on %d lines, with %d held out, on %s.", *sizes, self.world.device.type)
        if self.world.leads:
            self.lead()
        else:
            for batch in batches(self.examples(self.split.training), self.settings, self.world, self.learner.step):
                self.learner.learn(batch)

    def examples(self, lines: list[int]) -> Examples:
        return Examples(self.bank, lines, self.settings.data, self.settings.network.height, self.settings.seed)

    def lead(self) -> None:
        settings, learner = self.settings, self.learner
        validation = Validation(self.examples(self.split.validation), settings.validation.crops, self.world.device)
        saved_at = time.monotonic()
        with closing(Journal(self.folder, learner.step, settings.steps)) as journal:
            for batch in batches(self.examples(self.split.training), settings, self.world, learner.step):
                journal.count(learner.learn(batch))
                last = learner.step == settings.steps
                if last or learner.step % settings.log_every == 0:
                    journal.report_losses(learner.step)
                if last or learner.step % settings.validation.every == 0:
                    journal.report_validation(learner.step, *validation.run(learner.average))
                if last or time.monotonic() - saved_at >= settings.checkpoint_seconds:
                    write_atomically(self.folder / run_folder.CHECKPOINT, checkpoint_bytes(learner))
                    saved_at = time.monotonic()
        save_model(learner.average, settings.network, self.folder, self.pages)
