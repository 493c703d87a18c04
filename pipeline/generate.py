"""`generate`, from checking the inputs to writing the manifest."""

import logging
from pathlib import Path

from synthgen.configs.errors import UserError
from synthgen.configs.generate import MAX_SHARDS, GenerateSettings
from synthgen.configs.machine import default_workers
from synthgen.models.engines.cuda import count_gpus, require_cuda
from synthgen.models.engines.open import require_runtime
from synthgen.pipeline.errors import RESUME_ADVICE, JobError
from synthgen.pipeline.fingerprint import claim_for, differs_only_in_generator, refuse_other_software
from synthgen.pipeline.handover.manifest import hand_over
from synthgen.pipeline.plan import Plan
from synthgen.pipeline.recipe import Recipe
from synthgen.pipeline.runtime.job import Job, doing, sample_settings
from synthgen.pipeline.runtime.session import check_address, ray_session
from synthgen.pipeline.storage.admission import absent_folders, check_folder, claim_folder, update_claim, withdraw
from synthgen.pipeline.storage.audit import audit
from synthgen.pipeline.storage.folder import DatasetFolder
from synthgen.pipeline.storage.records import Claim
from synthgen.pipeline.storage.survey import Survey, prepare, survey

log = logging.getLogger(__name__)


def generate(settings: GenerateSettings) -> None:
    require_runtime(settings.engine)
    gpus = _local_gpus(settings)
    _check_out_is_no_input(settings)
    if settings.address:
        check_address(settings.address)
    recipe = Recipe.open(sample_settings(settings), settings.workers or default_workers())
    recipe.content.check_count(settings.n)
    plan = Plan(settings.n, settings.shard_size)
    _check_shard_count(plan, settings.part.of)
    with doing("Making the first samples"):
        wanted = claim_for(settings, recipe)

    folder = DatasetFolder(settings.out)
    try:
        if _is_finished_by_another_generator(folder, wanted):
            return
        created = absent_folders(settings.out)
        fresh = check_folder(folder, wanted) is None
        standing = claim_folder(folder, wanted)
    except OSError as error:
        raise UserError(f"Cannot write to --out {settings.out}: {error.strerror or error}.") from None
    try:
        found = survey(folder, plan.shards(*settings.part), standing.fingerprint)
        claim = standing.model_copy(update={"n": settings.n})
        if found.to_build:
            beside_other_parts = settings.part.of > 1 and not folder.is_handed_over()
            refuse_other_software(folder.location, standing, wanted, beside_other_parts)
            claim = claim.model_copy(update={"software": wanted.software})
        update_claim(folder, standing, claim)
        prepare(folder, found, claim.fingerprint)
        if found.to_build:
            _build(Job(settings, claim, None if settings.address else recipe), recipe, folder, found, gpus)
        hand_over(folder, recipe)
    except UserError:
        if fresh and settings.part.of == 1:
            withdraw(folder, created)
        raise
    except OSError as error:
        raise JobError(f"{error}\n{RESUME_ADVICE}") from None


def _build(job: Job, recipe: Recipe, folder: DatasetFolder, found: Survey, gpus: int) -> None:
    receipts = {shard: folder.receipt(shard.number) for shard in found.damaged}
    with ray_session(job.settings.address, job.settings.workers or default_workers(), gpus) as terminal:
        from synthgen.pipeline.runtime.launch import launch  # Ray reads its switches as it is imported.

        launch(job, recipe, folder, found.to_build, terminal)
    for shard, before in receipts.items():
        after = folder.receipt(shard.number)
        if before and after and before.lmdb == after.lmdb and before.rows != after.rows:
            log.warning(f"{shard.name} has the same images and labels as before, but its Parquet file has other bytes.")


def _is_finished_by_another_generator(folder: DatasetFolder, wanted: Claim) -> bool:
    """Then the command has nothing to make, and succeeds as it did before the upgrade."""
    standing = folder.claim()
    if standing is None or not differs_only_in_generator(standing, wanted):
        return False
    if folder.plan(standing).n != wanted.n or audit(folder, standing).faults:
        return False
    log.info(f"{folder.location} is finished and intact, as synthgen {standing.software['synthgen']} made it.")
    return True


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


def _check_shard_count(plan: Plan, parts: int) -> None:
    count = plan.shard_count
    if count > MAX_SHARDS:
        raise UserError(f"--n and --shard-size make {count:,} shards; the limit is {MAX_SHARDS:,}. Raise --shard-size.")
    if count > 1000:
        log.warning(f"Trainers keep all {count:,} shards open: they will need `ulimit -n`, or a larger --shard-size.")
    if count < parts:
        log.warning(f"Only {count} of the {parts} parts get a shard. A smaller --shard-size uses all.")
