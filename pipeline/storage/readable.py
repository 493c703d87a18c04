"""Which of a dataset's samples may be read."""

import logging

from synthgen.configs.errors import UserError
from synthgen.pipeline.plan import Plan, Shard
from synthgen.pipeline.storage.folder import DatasetFolder
from synthgen.pipeline.storage.receipts import DatasetSpec
from synthgen.pipeline.storage.verify import shard_faults, verify_dataset

log = logging.getLogger(__name__)


def readable_shards(folder: DatasetFolder, partial: bool, read_all: bool) -> list[Shard]:
    """All of a finished dataset. Less only if `partial`, during an extension, or if it can no longer be finished."""
    spec = folder.require_spec()
    plan = folder.plan(spec)
    shards = plan.shards()
    unfinished = folder.published(shards, spec.fingerprint) != shards
    if partial:
        shards = verify_dataset(folder, spec, read_all).intact
    else:
        if unfinished and (earlier := folder.size_before_extension()):
            shards = Plan(earlier, spec.shard_size).shards()
        elif unfinished and not folder.has_manifest() and not _can_be_continued(spec):
            shards = folder.published(shards, spec.fingerprint)
        for shard, fault in shard_faults(folder, shards, spec.fingerprint, read_all):
            raise UserError(f"{folder.location}: {shard.name} is {fault}.\n{repair_advice(spec)}")
    if not shards:
        raise UserError(f"{folder.location} has no intact shard.\n{repair_advice(spec)}")
    if (count := sum(shard.span.size for shard in shards)) < plan.n:
        log.warning(f"{folder.location} is not whole: reading {count:,} finished samples of {plan.n:,}.")
    return shards


def repair_advice(spec: DatasetSpec) -> str:
    from synthgen.pipeline.fingerprint import upgrade_advice  # Loads the generator, which readers seldom need.

    if not _can_be_continued(spec):
        return upgrade_advice(spec)
    return "Run the same generate command again to make what is missing; `export --partial` copies the intact shards."


def _can_be_continued(spec: DatasetSpec) -> bool:
    from synthgen.pipeline.fingerprint import is_other_generator

    return not is_other_generator(spec)
