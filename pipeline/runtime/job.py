"""What a worker is told, and what it keeps between chunks."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import cv2
import pyarrow as pa

from synthgen.configs.errors import UserError
from synthgen.configs.generate import GenerateSettings
from synthgen.configs.sample import SampleSettings
from synthgen.pipeline.errors import JobError
from synthgen.pipeline.fingerprint import claim_for, differences, software, software_differences
from synthgen.pipeline.maker import SampleMaker
from synthgen.pipeline.plan import Plan
from synthgen.pipeline.recipe import Recipe
from synthgen.pipeline.storage.chunks import Chunks
from synthgen.pipeline.storage.folder import DatasetFolder
from synthgen.pipeline.storage.records import Claim


def sample_settings(settings: GenerateSettings) -> SampleSettings:
    """Only what decides a sample."""
    values = {name: getattr(settings, name) for name in SampleSettings.model_fields}
    return SampleSettings.model_construct(settings.model_fields_set & values.keys(), **values)


@dataclass(frozen=True)
class Job:
    settings: GenerateSettings
    claim: Claim
    recipe: Recipe | None  # None on a cluster, where each node opens the inputs into its own cache
    device: Literal["cpu", "cuda"] = "cpu"

    @property
    def plan(self) -> Plan:
        return Plan(self.claim.n, self.claim.shard_size)

    def open_folder(self) -> DatasetFolder:
        """Checked in every worker, since a node may join after the preflight."""
        self._check_software()
        folder = DatasetFolder(self.settings.out)
        claim = folder.claim()
        if claim is None or claim.fingerprint != self.claim.fingerprint:
            raise UserError(f"--out {folder.location} is not the folder that this job began. All nodes must share it.")
        return folder

    def open_recipe(self) -> Recipe:
        if self.recipe is not None:
            return self.recipe
        self._check_software()
        recipe = Recipe.open(sample_settings(self.settings), self.settings.workers)
        if changed := differences(self.claim, claim_for(self.settings, recipe, probe=False)):
            raise UserError(f"The inputs differ from the driver's: {changed}.")
        return recipe

    def _check_software(self) -> None:
        if self.recipe is None and (
            changed := software_differences(self.claim, software(self.settings.engine.runtime))
        ):
            raise UserError(f"The software differs from the driver's: {changed}. Install the same on every node.")


class Workshop:
    """One process's open inputs and output. All is lazy: Ray buries errors raised in an actor's constructor."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.fingerprint = job.claim.fingerprint
        cv2.setNumThreads(1)
        pa.set_cpu_count(1)

    @cached_property
    def recipe(self) -> Recipe:
        return self.job.open_recipe()

    @cached_property
    def maker(self) -> SampleMaker:
        return SampleMaker(self.recipe)

    @cached_property
    def folder(self) -> DatasetFolder:
        return self.job.open_folder()

    @cached_property
    def chunks(self) -> Chunks:
        return Chunks(self.folder.store, self.fingerprint)


@contextmanager
def doing(what: str) -> Iterator[None]:
    """Turns any failure into one line that survives the trip back through Ray."""
    try:
        yield
    except (UserError, JobError):
        raise
    except Exception as error:
        raise JobError(f"{what} failed: {type(error).__name__}: {error}") from error
