"""`generate`, from checking the inputs to writing the manifest."""

import logging
from pathlib import Path

from synthgen.configs.errors import UserError
from synthgen.configs.generate import MAX_SHARDS, GenerateSettings
from synthgen.configs.machine import default_workers
from synthgen.models.engines.cuda import count_gpus
from synthgen.pipeline.errors import RESUME_ADVICE, JobError, error_context
from synthgen.pipeline.fingerprint import (
    dataset_spec,
    differences_besides_generator,
    is_other_generator,
    refuse_other_software,
    upgrade_advice,
)
from synthgen.pipeline.generator import require_engine
from synthgen.pipeline.inputs import Inputs
from synthgen.pipeline.outputs.manifest import write_outputs
from synthgen.pipeline.plan import Plan
from synthgen.pipeline.ray.job import Job
from synthgen.pipeline.ray.session import check_address, ray_session
from synthgen.pipeline.storage.folder import DatasetFolder
from synthgen.pipeline.storage.receipts import DatasetSpec
from synthgen.pipeline.storage.resume import ResumeState, prepare_resume, scan_shards
from synthgen.pipeline.storage.spec import (
    check_folder,
    missing_folders,
    rollback_empty_dataset,
    update_spec,
    write_spec,
)
from synthgen.pipeline.storage.verify import verify_dataset

log = logging.getLogger(__name__)


def generate(settings: GenerateSettings) -> None:
    require_engine(settings)
    _check_out_is_no_input(settings)
    if settings.address:
        check_address(settings.address)
    inputs = Inputs.open(settings)
    inputs.sampler.check_count(settings.n)
    plan = Plan(settings.n, settings.shard_size)
    _check_shard_count(plan, settings.part.of)
    with error_context("Making the first samples"):
        requested = dataset_spec(inputs)

    folder = DatasetFolder(settings.out)
    try:
        if _is_finished_by_another_generator(folder, requested):
            return
        created = missing_folders(settings.out)
        fresh = check_folder(folder, requested) is None
        existing = write_spec(folder, requested)
    except OSError as error:
        raise UserError(f"Cannot write to --out {settings.out}: {error.strerror or error}.") from None
    try:
        found = scan_shards(folder, plan.shards(*settings.part), existing.fingerprint)
        spec = existing.model_copy(update={"n": settings.n})
        if found.to_build:
            with_other_parts = settings.part.of > 1 and not folder.has_manifest()
            refuse_other_software(folder.location, existing, requested, with_other_parts)
            spec = spec.model_copy(update={"software": requested.software})
        update_spec(folder, existing, spec)
        prepare_resume(folder, found, spec.fingerprint)
        if found.to_build:
            _run_on_ray(Job(settings, spec, None if settings.address else inputs), inputs, folder, found)
        write_outputs(folder, inputs)
    except UserError:
        if fresh and settings.part.of == 1:
            rollback_empty_dataset(folder, created)
        raise
    except OSError as error:
        raise JobError(f"{error}\n{RESUME_ADVICE}") from None


def _run_on_ray(job: Job, inputs: Inputs, folder: DatasetFolder, found: ResumeState) -> None:
    receipts = {shard: folder.receipt(shard.number) for shard in found.damaged}
    cpus, gpus = job.settings.workers or default_workers(), _local_gpus(job.settings)
    with ray_session(job.settings.address, cpus, gpus) as terminal:
        from synthgen.pipeline.ray.launch import launch  # Ray reads its switches as it is imported.

        launch(job, inputs, folder, found.to_build, terminal)
    for shard, before in receipts.items():
        after = folder.receipt(shard.number)
        if before and after and before.lmdb == after.lmdb and before.rows != after.rows:
            log.warning(f"{shard.name} has the same images and labels as before, but its Parquet file has other bytes.")


def _is_finished_by_another_generator(folder: DatasetFolder, requested: DatasetSpec) -> bool:
    """If so, the command has nothing to make, and succeeds as it did before the upgrade."""
    existing = folder.spec()
    if existing is None or not is_other_generator(existing):
        return False
    if folder.plan(existing).n != requested.n or verify_dataset(folder, existing).faults:
        return False
    finished = f"{folder.location} is finished and intact, as synthgen {existing.software['synthgen']} made it."
    if changed := differences_besides_generator(existing, requested):
        raise UserError(
            f"{finished} This command would make other samples: {changed}. An upgrade alone can change those hashes.\n"
            + upgrade_advice(existing)
        )
    log.info(finished)
    return True


def _local_gpus(settings: GenerateSettings) -> int:
    return 0 if settings.renderer == "paint" or settings.device == "cpu" or settings.address else count_gpus()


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
