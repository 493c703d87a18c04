"""Feeds the missing chunks to the stages, and has each shard sealed as soon as it is whole."""

import logging
from collections import Counter
from itertools import islice
from typing import TextIO

from ray.exceptions import RayError, RayTaskError

from synthgen.configs.errors import UserError
from synthgen.pipeline.errors import JobError
from synthgen.pipeline.plan import Shard, Span, cut_chunks, gaps
from synthgen.pipeline.runtime.flow import pool_size, run_flow
from synthgen.pipeline.runtime.job import Job
from synthgen.pipeline.runtime.progress import Progress
from synthgen.pipeline.runtime.writers import Writers
from synthgen.pipeline.storage.chunks import Chunks
from synthgen.pipeline.storage.folder import DatasetFolder
from synthgen.pipeline.storage.records import Tally

log = logging.getLogger(__name__)

CHUNKS_PER_PASS = 8192  # Ray holds a record of every chunk in a pass; this keeps the driver's memory flat.
ENOUGH_TO_JUDGE = 32  # samples
MAX_STALLED_PASSES = 2


class Driver:
    """Works in passes. Each starts from what the folder holds, exactly as a new run would."""

    def __init__(self, job: Job, folder: DatasetFolder, chunk_size: int) -> None:
        self.job, self.folder, self.chunk_size = job, folder, chunk_size
        self.fingerprint = job.claim.fingerprint
        self.checks = Tally()

    def run(self, shards: list[Shard], terminal: TextIO) -> None:
        total = sum(shard.span.size for shard in self.job.plan.shards(*self.job.settings.part))
        frontiers: Counter[tuple[Shard, int | None]] = Counter()
        trouble = ""
        with Progress(total, terminal) as progress:
            while shards := [shard for shard in shards if not self.folder.is_sealed(shard, self.fingerprint)]:
                waiting = Chunks(self.folder.store, self.fingerprint).spans()
                missing = [gap for shard in shards for gap in gaps(shard.span, waiting)]
                # A pass that gets no further than the last one did has met something that always fails.
                first = next((gap.start for gap in missing[:1] if gap.start < shards[0].span.stop), None)
                frontiers[shards[0], first] += 1
                if frontiers[shards[0], first] > MAX_STALLED_PASSES:
                    what = shards[0].name if first is None else f"the chunk that begins at sample {first}"
                    raise JobError(f"Giving up on {what}. {trouble or 'Its files keep vanishing or being damaged.'}")
                if trouble:
                    log.warning("Workers keep dying; starting new ones.")
                progress.resume_at(total - sum(gap.size for gap in missing))
                trouble = self._try_pass(shards, missing, progress)

    def _try_pass(self, shards: list[Shard], missing: list[Span], progress: Progress) -> str:
        """Errors raised by our own code end the job. Deaths may be bad luck, and are returned."""
        try:
            self._run_pass(shards, missing, progress)
        except RayTaskError as error:
            if isinstance(error.cause, UserError | JobError):
                raise error.cause from None
            if not isinstance(error.cause, RayError):
                raise JobError(f"A worker failed: {type(error.cause).__name__}: {_one_line(error.cause)}") from None
            return f"Its input keeps being lost: {_one_line(error.cause)}"
        except RayError as error:
            return f"Its worker keeps dying: {_one_line(error)}"
        return ""

    def _run_pass(self, shards: list[Shard], missing: list[Span], progress: Progress) -> None:
        shard_of, writers = self.job.plan.shard_of, Writers(self.job)
        left: Counter[Shard] = Counter()
        for gap in missing:
            left[shard_of(gap.start)] += gap.size
        for shard in shards:
            if not left[shard]:
                writers.seal(shard)
        spans = list(islice(cut_chunks(missing, self.chunk_size, pool_size(self.job)), CHUNKS_PER_PASS))
        whole = []
        for span, checks in run_flow(self.job, spans) if spans else ():
            progress.advance(span.size)
            self._judge(checks)
            shard = shard_of(span.start)
            left[shard] -= span.size
            if not left[shard]:
                whole.append(shard)
            while whole and self.checks.samples >= ENOUGH_TO_JUDGE:  # A job that is called off should leave no shard.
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


def _one_line(error: BaseException) -> str:
    """Without the block of ids that Ray indents under its first line."""
    return " ".join(line for line in str(error).splitlines() if not line.startswith("\t"))[:600]
