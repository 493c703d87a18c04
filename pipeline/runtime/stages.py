"""The stages that a chunk passes through."""

from functools import cached_property

import pyarrow as pa

from synthgen.models.engines.open import Engine, open_engine
from synthgen.pipeline.plan import Shard, Span
from synthgen.pipeline.runtime.job import Job, Workshop, doing
from synthgen.pipeline.runtime.rows import pack, span_of, unpack
from synthgen.pipeline.sample import Draft, Sample
from synthgen.pipeline.storage.chunks import to_table
from synthgen.pipeline.storage.folder import DatasetFolder
from synthgen.pipeline.storage.records import Tally
from synthgen.pipeline.storage.shards import seal_shard
from synthgen.renderers.arrays import Rgb

GROUP = 16  # lines that take each step together, so that the step's code stays in the core's cache


class Steps(Workshop):
    """What the stages do, whichever way they are spread over processes."""

    @cached_property
    def engine(self) -> Engine:
        assert self.recipe.model is not None
        return open_engine(self.recipe.model, self.job.settings.engine, self.job.device, threads=1)

    def draft(self, index: int) -> Draft:
        """The skeleton, then a style for it."""
        with doing(f"Drafting sample {index}"):
            return self.maker.draft(self.maker.sketch(index))

    def render(self, drafts: list[Draft]) -> list[Rgb]:
        with doing(f"Rendering samples {drafts[0].sketch.index} to {drafts[-1].sketch.index}"):
            return self.engine.render([draft.sketch.skeleton for draft in drafts], [draft.style for draft in drafts])

    def finish(self, draft: Draft, rendered: Rgb | None) -> Sample:
        with doing(f"Finishing sample {draft.sketch.index}"):
            return self.maker.finish(draft, rendered)

    def store(self, span: Span, samples: list[Sample]) -> pa.Table:
        """Writes the chunk, and returns the row that tells the driver of it."""
        with doing(f"Writing to {self.job.settings.out}"):
            table = to_table(samples)
            self.chunks.write(span, table)
        return outcome(span, Tally.of(table))


def outcome(span: Span, tally: Tally) -> pa.Table:
    checks = tally.model_dump_json(include={"samples", "failed_check", "rejections"})
    return pa.table({"start": [span.start], "stop": [span.stop], "checks": [checks]})


class MakeSamples(Steps):
    """All stages fused, for the CPU, so that no image is copied between processes."""

    def __call__(self, row: pa.Table) -> pa.Table:
        span = span_of(row)
        if self.folder.is_sealed(self.job.plan.shard_of(span.start), self.fingerprint):  # by a run beside this one
            return outcome(span, Tally())
        samples: list[Sample] = []
        for start in range(span.start, span.stop, GROUP):
            drafts = [self.draft(index) for index in range(start, min(start + GROUP, span.stop))]
            samples += map(self.finish, drafts, self.render(drafts) if self.recipe.model else [None] * len(drafts))
        return self.store(span, samples)


class RenderSamples(Steps):
    """APRNet alone, so that the GPU never waits for CPU work."""

    def __call__(self, row: pa.Table) -> pa.Table:
        return pack(row, "rendered", self.render(unpack(row, "drafts", copy=False)))


_task_steps: list[Steps] = []


def _steps_for(job: Job) -> Steps:
    """Ray reuses a task's process, so the inputs stay open from chunk to chunk."""
    if not _task_steps or _task_steps[0].job.settings != job.settings:
        _task_steps[:] = [Steps(job)]
    return _task_steps[0]


def draft_samples(row: pa.Table, job: Job) -> pa.Table:
    steps = _steps_for(job)
    return pack(row, "drafts", [steps.draft(index) for index in range(*span_of(row))])


def finish_samples(row: pa.Table, job: Job) -> pa.Table:
    steps = _steps_for(job)
    pairs = zip(unpack(row, "drafts"), unpack(row, "rendered"), strict=True)
    return steps.store(span_of(row), [steps.finish(draft, rendered) for draft, rendered in pairs])


class ShardWriter:
    def __init__(self, job: Job) -> None:
        self.job = job

    @cached_property
    def folder(self) -> DatasetFolder:
        return self.job.open_folder()

    def seal(self, shard: Shard) -> None:
        with doing(f"Writing {shard.name} to {self.job.settings.out}"):
            seal_shard(self.folder, shard, self.job.claim.fingerprint)
