"""The actors that take a chunk through LineGenerator's steps and store it."""

import gc
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from itertools import islice
from typing import Any, Literal, NamedTuple

import cv2
import pyarrow as pa
import ray
from ray.exceptions import RayActorError

from synthgen.pipeline.errors import error_context
from synthgen.pipeline.generator import LineGenerator
from synthgen.pipeline.plan import Shard, Span, groups_of
from synthgen.pipeline.ray.bits import PackedSkeleton, pack, unpack
from synthgen.pipeline.ray.job import Job
from synthgen.pipeline.ray.rows import result_row, span_of
from synthgen.pipeline.sample import RenderInput, Sample, images_by_sample, network_inputs
from synthgen.pipeline.storage.chunks import Chunks, to_table
from synthgen.pipeline.storage.folder import DatasetFolder
from synthgen.pipeline.storage.receipts import SampleStats
from synthgen.pipeline.storage.shards import commit_shard
from synthgen.renderers.arrays import Rgb, Skeleton

RETRIES = 2  # after an actor has died
GROUPS_AHEAD = 2  # With one, a fast core waits for the GPU at each chunk's end.


class Worker:
    """One process's generator and output folder. Both open lazily, as Ray hides errors in an actor's constructor."""

    device: Literal["cpu", "cuda"] = "cpu"

    def __init__(self, job: Job) -> None:
        self.job = job
        self.fingerprint = job.spec.fingerprint
        cv2.setNumThreads(1)
        pa.set_cpu_count(1)

    @cached_property
    def generator(self) -> LineGenerator:
        return LineGenerator.from_inputs(self.job.open_inputs(), self.device)

    @cached_property
    def folder(self) -> DatasetFolder:
        return self.job.open_folder()

    def store(self, span: Span, samples: list[Sample]) -> SampleStats:
        with error_context(f"Writing to {self.job.settings.out}"):
            table = to_table(samples)
            Chunks(self.folder.store, self.fingerprint).write(span, table)
        _freeze_collector()
        return SampleStats.of(table)


class CpuWorker(Worker):
    """Takes all the steps, so that no image is copied between processes."""

    def __call__(self, row: pa.Table) -> pa.Table:
        span = span_of(row)
        if self.folder.is_committed(self.job.plan.shard_of(span.start), self.fingerprint):  # by a concurrent run
            return result_row(span, SampleStats())
        with error_context(f"Making {span}"):
            samples = list(self.generator.generate(range(*span)))
        return result_row(span, self.store(span, samples))


class GpuWorker(Worker):
    """Runs only the network, so that the GPU never waits for CPU work."""

    device = "cuda"

    def open(self) -> None:
        with error_context("Opening the GPU's engine"):
            self.generator.engine  # noqa: B018

    def render_packed(self, strips: list[PackedSkeleton], swatches: list[Rgb]) -> list[Rgb]:
        return self.render(unpack(strips), swatches)

    def render(self, strips: list[Skeleton], swatches: list[Rgb]) -> list[Rgb]:
        assert self.generator.engine
        with error_context("Rendering on the GPU"):
            return self.generator.engine.render(strips, swatches)


class SentGroup(NamedTuple):
    span: Span
    items: list[RenderInput]
    answer: Any  # Ray's reference to the network's images


class GpuFeeder(Worker):
    """Takes all the steps but the network, a group of lines at a time. While GpuWorkers render some groups, it finishes
    earlier ones and prepares later ones. It renders the few retries on the CPU.

    It is no async actor, since Ray would interrupt that a hundred times a second.
    """

    def __init__(self, job: Job, pool: Any) -> None:
        super().__init__(job)
        self.pool = pool

    def __call__(self, row: pa.Table) -> pa.Table:
        chunk = span_of(row)
        unsent = map(self.send, groups_of(chunk, self.job.gpu_group))
        sent, stored, stats = deque(islice(unsent, GROUPS_AHEAD)), [], SampleStats()
        with ThreadPoolExecutor(1) as thread:  # The core need not wait for the disk or for S3.
            while sent:
                sent.extend(islice(unsent, 1))
                stored.append(thread.submit(self.store, sent[0].span, self.finish(sent.popleft())))
        for each in stored:
            stats.add(each.result())
        return result_row(chunk, stats)

    def send(self, span: Span) -> SentGroup:
        with error_context(f"Preparing {span}"):
            items = self.generator.prepare_all(range(*span))
        return SentGroup(span, items, self.start_rendering(*network_inputs(items)))

    def finish(self, group: SentGroup) -> list[Sample]:
        images = images_by_sample(group.items, self.receive(group))
        with error_context(f"Finishing {group.span}"):
            return self.generator.finish_all(group.items, images)

    def receive(self, group: SentGroup) -> list[Rgb]:
        answer = group.answer
        for _ in range(RETRIES):
            try:
                return ray.get(answer)
            except RayActorError:
                answer = self.start_rendering(*network_inputs(group.items), after_failure=True)
        return ray.get(answer)

    def start_rendering(self, strips: list[Skeleton], swatches: list[Rgb], after_failure: bool = False) -> Any:
        gpu: Any = ray.get(self.pool.choose.remote(after_failure))
        return gpu.render_packed.remote(pack(strips), swatches)


class ShardWriter(Worker):
    def commit(self, shard: Shard) -> None:
        with error_context(f"Writing {shard.name} to {self.job.settings.out}"):
            commit_shard(self.folder, shard, self.fingerprint)


@cache
def _freeze_collector() -> None:
    """Once in a process. The collector would go through Ray's and the hands' many objects again and again."""
    gc.freeze()
