"""Feeds the missing chunks to the stages, and has each shard sealed as soon as it is whole."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from typing import Any, TextIO

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from synthgen.configs.errors import UserError
from synthgen.pipeline.errors import JobError
from synthgen.pipeline.plan import Shard, Span, cut_chunks, gaps
from synthgen.pipeline.runtime.flow import RETRIES, pool_size, run_flow
from synthgen.pipeline.runtime.job import Job
from synthgen.pipeline.runtime.preflight import working_nodes
from synthgen.pipeline.runtime.progress import Progress
from synthgen.pipeline.runtime.stages import ShardWriter
from synthgen.pipeline.storage.chunks import Chunks
from synthgen.pipeline.storage.folder import DatasetFolder
from synthgen.pipeline.storage.records import Tally

CHUNKS_PER_PASS = 8192  # Ray holds a record of every chunk in a pass; this keeps the driver's memory flat.
ENOUGH_TO_JUDGE = 32  # samples


class Writers:
    """A shard writer on each node."""

    def __init__(self, job: Job) -> None:
        actor: Any = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=RETRIES)(ShardWriter)
        nodes = list(working_nodes())[:8] or [ray.get_runtime_context().get_node_id()]
        places = [NodeAffinitySchedulingStrategy(node, soft=True) for node in nodes]
        self._actors = cycle([actor.options(scheduling_strategy=place).remote(job) for place in places])
        self._running: list[Any] = []

    def seal(self, shard: Shard) -> None:
        self._running.append(next(self._actors).seal.remote(shard))

    def collect(self, wait: bool) -> None:
        """Raises what a writer raised."""
        if self._running:
            done, self._running = ray.wait(self._running, num_returns=len(self._running), timeout=None if wait else 0)
            ray.get(done)


class Driver:
    def __init__(self, job: Job, folder: DatasetFolder, chunk_size: int) -> None:
        self.job, self.folder, self.chunk_size = job, folder, chunk_size
        self.fingerprint = job.claim.fingerprint
        self.checks = Tally()
        self.unfinished: set[Span] = set()

    def run(self, shards: list[Shard], terminal: TextIO) -> None:
        total = sum(shard.span.size for shard in self.job.plan.shards(*self.job.settings.part))
        with self._plain_errors(), Progress(total, terminal) as progress:
            writers = Writers(self.job)
            least, futile_passes = total + 1, 0
            while shards:
                waiting = Chunks(self.folder.store, self.fingerprint).spans()
                missing = [gap for shard in shards for gap in gaps(shard.span, waiting)]
                left = sum(gap.size for gap in missing)
                futile_passes, least = (0, left) if left < least else (futile_passes + 1, least)
                if futile_passes > RETRIES:
                    raise JobError(f"Chunks of {shards[0].name} keep vanishing from {self.folder.location}.")
                progress.resume_at(total - left)
                self._run_pass(shards, missing, writers, progress)
                shards = [shard for shard in shards if not self.folder.is_sealed(shard, self.fingerprint)]

    def _run_pass(self, shards: list[Shard], missing: list[Span], writers: Writers, progress: Progress) -> None:
        shard_of = self.job.plan.shard_of
        left: Counter[Shard] = Counter()
        for gap in missing:
            left[shard_of(gap.start)] += gap.size
        whole = [shard for shard in shards if not left[shard]]
        spans = list(islice(cut_chunks(missing, self.chunk_size, pool_size(self.job)), CHUNKS_PER_PASS))
        self.unfinished = set(spans)
        for span, checks in run_flow(self.job, spans) if spans else ():
            self.unfinished.discard(span)
            progress.advance(span.size)
            self._judge(checks)
            shard = shard_of(span.start)
            left[shard] -= span.size
            if not left[shard]:
                whole.append(shard)
            while whole and self.checks.samples >= ENOUGH_TO_JUDGE:
                writers.seal(whole.pop(0))
            writers.collect(wait=False)
        for shard in whole:
            writers.seal(shard)
        writers.collect(wait=True)

    def _judge(self, checks: Tally) -> None:
        self.checks.add(checks)
        seen, settings = self.checks, self.job.settings
        if settings.renderer == "paint" or seen.samples < ENOUGH_TO_JUDGE:
            return
        if seen.failed_check > settings.max_failed_share * seen.samples:
            raise UserError(
                f"{seen.failed_check} of the first {seen.samples} samples failed the check "
                f"(mostly: {seen.rejections.most_common(1)[0][0]}). Look at them with `synthgen preview`.\n"
                "Train --model for longer or on these styles, give clearer --styles, "
                "or raise `max_failed_share` in the config to go on regardless."
            )

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        """Digs the one line that matters out of Ray's wrapping."""
        try:
            yield
        except RayTaskError as error:
            if isinstance(error.cause, UserError | JobError):
                raise error.cause from None
            raise JobError(f"A worker failed: {type(error.cause).__name__}: {_one_line(error.cause)}") from None
        except RayError as error:
            oldest = min(self.unfinished, default=None)
            what = f"samples {oldest.start} to {oldest.stop - 1}" if oldest else "the last shards"
            raise JobError(f"Workers keep dying, so {what} cannot be made. {_one_line(error)}") from None


def _one_line(error: BaseException) -> str:
    return " ".join(str(error).split())[:600]
