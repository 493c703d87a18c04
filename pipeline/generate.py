"""`generate`, from checking the inputs to writing the manifest."""

import logging
import time
from dataclasses import replace
from typing import Literal

from synthgen.configs.errors import UserError
from synthgen.configs.generate import MAX_SHARDS, GenerateSettings
from synthgen.models.engines.open import require_cuda, require_runtime
from synthgen.pipeline.errors import JobError
from synthgen.pipeline.handover.manifest import hand_over
from synthgen.pipeline.maker import SampleMaker
from synthgen.pipeline.plan import Shard
from synthgen.pipeline.recipe import Recipe
from synthgen.pipeline.runtime.job import Job, doing, sample_settings
from synthgen.pipeline.runtime.machine import default_workers
from synthgen.pipeline.runtime.session import check_address, ray_session
from synthgen.pipeline.storage.admission import absent_folders, check_folder, claim_folder, withdraw
from synthgen.pipeline.storage.audit import shard_faults
from synthgen.pipeline.storage.folder import MANIFEST, DatasetFolder, receipt_path
from synthgen.pipeline.storage.records import Claim

log = logging.getLogger(__name__)

CHUNK_SECONDS = 4  # of one core's work: what a killed worker loses
CHUNK_SAMPLES = 512
GPU_CHUNK_PIXELS = 8 << 20  # Seven bytes a pixel travel between the stages.


def generate(settings: GenerateSettings) -> None:
    require_runtime(settings.engine)
    device = _device_here(settings)
    if settings.address:
        check_address(settings.address)
    recipe = Recipe.open(sample_settings(settings))
    recipe.content.check_count(settings.n)
    claim = Claim(n=settings.n, shard_size=settings.shard_size, identity=recipe.identity())
    job = Job(settings, claim, device, None if settings.address else recipe)
    _check_shard_count(job)

    folder = DatasetFolder(settings.out)
    try:
        created = absent_folders(settings.out)
        fresh = check_folder(folder, claim) is None
        claim_folder(folder, claim)
    except OSError as error:
        raise UserError(f"Cannot write to --out {settings.out}: {error.strerror or error}.") from None
    try:
        if shards := _shards_to_build(job, folder):
            folder.store.remove(MANIFEST)
            _build(job, recipe, folder, shards)
        hand_over(folder, recipe)
    except UserError:
        if fresh and settings.part.of == 1:
            withdraw(folder, created)
        raise
    except OSError as error:
        raise JobError(f"{error}\nFinished work is kept: run the same command to go on.") from None


def _device_here(settings: GenerateSettings) -> Literal["cpu", "cuda"]:
    """A cluster's GPUs are known only once it is joined."""
    if settings.renderer == "paint" and settings.device == "cuda":
        raise UserError("--device cuda has no use with `renderer: paint`, which runs no network.")
    if settings.renderer == "paint" or settings.device == "cpu" or settings.address:
        return "cpu"
    try:
        require_cuda()
    except UserError:
        if settings.device == "cuda":
            raise
        return "cpu"
    return "cuda"


def _check_shard_count(job: Job) -> None:
    count = job.plan.shard_count
    if count > MAX_SHARDS:
        raise UserError(f"--n and --shard-size make {count:,} shards; the limit is {MAX_SHARDS:,}. Raise --shard-size.")
    if count > 1000:
        log.warning(f"Trainers keep all {count:,} shards open: they will need `ulimit -n`, or a larger --shard-size.")
    if count < job.settings.part.of:
        log.warning(f"Only {count} of the {job.settings.part.of} parts get a shard. A smaller --shard-size uses all.")


def _shards_to_build(job: Job, folder: DatasetFolder) -> list[Shard]:
    share = job.plan.shards(*job.settings.part)
    fingerprint = job.claim.fingerprint
    sealed = [shard for shard in share if folder.is_sealed(shard, fingerprint)]
    intact = set(sealed)
    if sealed:
        log.info(f"Checking the {len(sealed):,} of {len(share):,} shards that are already there.")
    for shard, fault in shard_faults(folder, sealed, fingerprint):
        log.warning(f"Rebuilding {shard.name}: {fault}")
        folder.store.remove(receipt_path(shard.number))
        intact.remove(shard)
    return [shard for shard in share if shard not in intact]


def _build(job: Job, recipe: Recipe, folder: DatasetFolder, shards: list[Shard]) -> None:
    settings = job.settings
    with ray_session(settings.address, settings.workers or default_workers(), job.device == "cuda") as terminal:
        import ray

        from synthgen.pipeline.runtime.driver import Driver
        from synthgen.pipeline.runtime.flow import pool_size
        from synthgen.pipeline.runtime.preflight import preflight

        gpus = ray.cluster_resources().get("GPU", 0)
        if settings.device == "cuda" and not gpus:
            raise UserError("--device cuda: Ray has no GPU. Start a GPU node first, or use --device cpu.")
        job = replace(job, device="cuda" if gpus and settings.device != "cpu" and recipe.model else "cpu")
        if settings.address:
            preflight(job, folder)
        where = f"{gpus:.0f} GPU(s)" if job.device == "cuda" else "the CPU"
        log.info(f"Building {len(shards):,} shard(s) in {settings.out} with {pool_size(job)} worker(s) on {where}.")
        share = sum(shard.span.size for shard in job.plan.shards(*settings.part))
        done = share - sum(shard.span.size for shard in shards)
        Driver(job, folder, _chunk_size(job, recipe, shards[0].span.start)).run(shards, done, terminal)


def _chunk_size(job: Job, recipe: Recipe, first: int) -> int:
    """Measured, since a line of the `paper` model costs as much as a hundred of `lite`."""
    maker = SampleMaker(recipe)
    with doing(f"Making sample {first}"):
        if job.device == "cuda":
            pixels = sum(maker.sketch(first + offset).skeleton.size for offset in range(8))
            return max(1, min(CHUNK_SAMPLES, GPU_CHUNK_PIXELS * 8 // pixels))
        maker.make(first)  # loads the model and the inputs
        count, start = 0, time.thread_time()
        while count < 8 and time.thread_time() - start < 1:
            count += 1
            maker.make(first + count)
    return max(1, min(CHUNK_SAMPLES, int(CHUNK_SECONDS * count / (time.thread_time() - start))))
