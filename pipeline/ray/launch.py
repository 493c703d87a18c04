"""Chooses the device and the chunk size for the running Ray, and starts the executor."""

import logging
import math
import time
from dataclasses import replace
from typing import TextIO

import ray

from synthgen.configs.errors import UserError
from synthgen.pipeline.errors import error_context
from synthgen.pipeline.generator import LineGenerator
from synthgen.pipeline.inputs import Inputs
from synthgen.pipeline.plan import Shard
from synthgen.pipeline.ray.executor import Executor
from synthgen.pipeline.ray.gpu_pool import gpu_actor_count
from synthgen.pipeline.ray.graph import pool_size
from synthgen.pipeline.ray.job import Job
from synthgen.pipeline.ray.preflight import gpu_fault, preflight, wait_for_gpu
from synthgen.pipeline.ray.workers import GROUPS_AHEAD
from synthgen.pipeline.sample import network_inputs
from synthgen.pipeline.storage.folder import DatasetFolder

log = logging.getLogger(__name__)

CHUNK_SECONDS = 4  # of one core's work: what a killed worker loses
CHUNK_SAMPLES = 512
GROUPS_PER_CHUNK = 4  # With a GPU, a core waits only while the last of them is stored.
GROUPS_STORED_PER_CORE = GROUPS_AHEAD + 2  # with the one being finished, and room for the store to free the last


def launch(job: Job, inputs: Inputs, folder: DatasetFolder, shards: list[Shard], terminal: TextIO) -> None:
    if job.settings.address:
        preflight(job, folder)
    job = _choose_device(job)
    gpus = f" and {gpu_actor_count(job)} GPU worker(s)" if job.device == "cuda" else ""
    log.info(f"Building {len(shards):,} shard(s) in {folder.location} with {pool_size(job)} CPU worker(s){gpus}.")
    generator, first = LineGenerator.from_inputs(inputs), shards[0].span.start
    with error_context("Timing the first samples"):
        if job.device == "cuda":
            job = replace(job, gpu_group=gpu_group_size(generator, first))
        size = GROUPS_PER_CHUNK * job.gpu_group if job.device == "cuda" else _chunk_size(generator, first)
    del generator  # The driver has no more use for its model and caches.
    Executor(job, folder, size).run(shards, terminal)


def _choose_device(job: Job) -> Job:
    settings, on_gpu = job.settings, replace(job, device="cuda")
    has_gpu = ray.cluster_resources().get("GPU", 0) > 0
    if settings.device == "cuda":
        if not has_gpu:
            raise UserError("--device cuda: the cluster has no GPU. Start a GPU node first, or use --device cpu.")
        wait_for_gpu(on_gpu, math.inf)
        return on_gpu
    if settings.device == "cpu" or settings.renderer == "paint" or not has_gpu:
        return job
    if fault := gpu_fault(on_gpu):
        log.warning(f"Using the CPU, as the GPU cannot be used. {fault}")
        return job
    return on_gpu


def gpu_group_size(generator: LineGenerator, first: int) -> int:
    """As large as lets every core have its groups in the object store. Large ones fill batches."""
    items = [generator.prepare(first + offset) for offset in range(8)]
    strips, swatches = network_inputs(items)
    # Each strip comes back as an image of its own size.
    line_bytes = sum(array.size for array in [*strips, *strips, *swatches]) / len(items)
    resources = ray.cluster_resources()
    room = resources["object_store_memory"] / max(1, resources.get("CPU", 0)) / GROUPS_STORED_PER_CORE
    return max(1, min(CHUNK_SAMPLES, int(room / line_bytes)))


def _chunk_size(generator: LineGenerator, first: int) -> int:
    """Measured, since a line of the `paper` model costs as much as a hundred of `lite`."""
    next(generator.generate([first]))  # loads the model and the inputs
    count, start = 0, time.thread_time()
    while count < 8 and time.thread_time() - start < 1:
        count += 1
        next(generator.generate([first + count]))
    return max(1, min(CHUNK_SAMPLES, int(CHUNK_SECONDS * count / (time.thread_time() - start))))
