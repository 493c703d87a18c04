"""`generate`, from checking the inputs to writing the manifest."""

import logging
from pathlib import Path

from synthgen.configs.errors import UserError
from synthgen.configs.generate import MAX_SHARDS, GenerateSettings
from synthgen.models.engines.cuda import count_gpus, require_cuda
from synthgen.models.engines.open import require_runtime
from synthgen.pipeline.errors import RESUME_ADVICE, JobError
from synthgen.pipeline.handover.manifest import hand_over
from synthgen.pipeline.plan import Shard
from synthgen.pipeline.recipe import Recipe
from synthgen.pipeline.runtime.job import Job, claim_for, sample_settings
from synthgen.pipeline.runtime.machine import default_workers
from synthgen.pipeline.runtime.session import check_address, ray_session
from synthgen.pipeline.storage.admission import absent_folders, check_folder, claim_folder, withdraw
from synthgen.pipeline.storage.audit import shard_faults
from synthgen.pipeline.storage.folder import MANIFEST, DatasetFolder, receipt_path

log = logging.getLogger(__name__)


def generate(settings: GenerateSettings) -> None:
    require_runtime(settings.engine)
    gpus = _local_gpus(settings)
    _check_out_is_no_input(settings)
    if settings.address:
        check_address(settings.address)
    recipe = Recipe.open(sample_settings(settings))
    recipe.content.check_count(settings.n)
    claim = claim_for(settings, recipe)
    job = Job(settings, claim, None if settings.address else recipe)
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
            with ray_session(settings.address, settings.workers or default_workers(), gpus) as terminal:
                from synthgen.pipeline.runtime.launch import launch  # Ray reads its switches as it is imported.

                launch(job, recipe, folder, shards, terminal)
        hand_over(folder, recipe)
    except UserError:
        if fresh and settings.part.of == 1:
            withdraw(folder, created)
        raise
    except OSError as error:
        raise JobError(f"{error}\n{RESUME_ADVICE}") from None


def _local_gpus(settings: GenerateSettings) -> int:
    """A cluster's GPUs are known only once it is joined."""
    if settings.renderer == "paint" and settings.device == "cuda":
        raise UserError("--device cuda has no use with `renderer: paint`, which runs no network.")
    if settings.renderer == "paint" or settings.device == "cpu" or settings.address:
        return 0
    if settings.device == "cuda":
        require_cuda()
    return count_gpus()


def _check_out_is_no_input(settings: GenerateSettings) -> None:
    if "://" in settings.out:
        return
    for source in (*settings.styles, *settings.text, *(ink.path for ink in settings.ink)):
        if isinstance(source, Path) and Path(settings.out).resolve().is_relative_to(source.resolve()):
            raise UserError(f"--out lies inside the input {source}, so a rerun would read it. Put it elsewhere.")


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
