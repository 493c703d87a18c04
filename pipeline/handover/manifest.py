"""Derives the manifest, charset and report from the receipts. Whichever part finishes last does it."""

import logging
import shlex
from collections.abc import Iterable
from typing import Any

from synthgen.pipeline.handover.public import public_provenance, public_settings
from synthgen.pipeline.handover.report import render_report
from synthgen.pipeline.handover.trainers import LINK, length_limit
from synthgen.pipeline.plan import Plan
from synthgen.pipeline.recipe import Recipe
from synthgen.pipeline.storage.folder import CHARSET, EXTENSION, MANIFEST, REPORT, DatasetFolder, lmdb_path, rows_path
from synthgen.pipeline.storage.records import FORMAT_VERSION, Claim, Tally, to_json

log = logging.getLogger(__name__)


def hand_over(folder: DatasetFolder, recipe: Recipe) -> None:
    claim = folder.require_claim()
    plan = folder.plan(claim)
    fingerprint = claim.fingerprint
    if missing := sum(not folder.is_sealed(shard, fingerprint) for shard in plan.shards()):
        log.info(f"This run's shards are done. {missing:,} of {plan.shard_count:,} are left to other parts.")
        return
    manifest, tally = _gather(folder, claim, plan, recipe)
    folder.write(CHARSET, charset_file(tally.characters))
    folder.write(REPORT, render_report(folder, manifest, tally).encode(errors="backslashreplace"))
    folder.write(MANIFEST, to_json(manifest))
    folder.store.remove(EXTENSION)
    folder.sweep_work()
    log.info(_summary(folder, manifest, tally))


def charset_file(characters: Iterable[str]) -> bytes:
    """The space has its line too: MMOCR knows no other way to allow it."""
    return "".join(f"{character}\n" for character in sorted(characters)).encode()


def _gather(folder: DatasetFolder, claim: Claim, plan: Plan, recipe: Recipe) -> tuple[dict[str, Any], Tally]:
    tally, shards = Tally(), []
    for shard in plan.shards():
        receipt = folder.receipt(shard.number)
        if receipt is None:
            raise FileNotFoundError(f"The receipt of {shard.name} has just been deleted.")
        tally.add(receipt.tally)
        shards.append(
            {
                "name": shard.name,
                "path": lmdb_path(shard.number),
                "start": receipt.start,
                "count": receipt.stop - receipt.start,
                **receipt.lmdb.model_dump(),
                "rows": {"path": rows_path(shard.number), **receipt.rows.model_dump()},
            }
        )
    manifest = {
        "format_version": FORMAT_VERSION,
        "fingerprint": claim.fingerprint,
        "n": plan.n,
        "shard_size": plan.shard_size,
        "height": recipe.height,
        "longest_label": tally.longest_label,
        "characters": len(tally.characters),
        "settings": public_settings(recipe.settings),
        "identity": claim.identity,
        "software": claim.software,
        "provenance": public_provenance(recipe.provenance, recipe.settings),
        "skips": dict(sorted(recipe.skips.items())),
        "failed_check": tally.failed_check,
        "rejections": dict(sorted(tally.rejections.items())),
        "painted": tally.painted,
        "shards": shards,
    }
    return manifest, tally


def _summary(folder: DatasetFolder, manifest: dict[str, Any], tally: Tally) -> str:
    megabytes = sum(shard["size"] for shard in manifest["shards"]) / 1e6
    lines = [
        f"{tally.samples:,} samples in {len(manifest['shards']):,} shard(s), {megabytes:,.1f} MB: "
        f"{folder.location}/lmdb",
        f"{len(tally.characters):,} distinct characters. The longest label has {tally.longest_label}, "
        f"so set your trainer's length limit to {length_limit(tally)}.",
    ]
    if manifest["skips"]:
        lines.append(f"Skipped in the inputs: {_counts(manifest['skips'])}.")
    if tally.failed_check:
        lines.append(f"{tally.failed_check:,} failed the check at first and were redone: {_counts(tally.rejections)}.")
    if tally.painted:
        lines.append(f"{tally.painted:,} were painted without the network.")
    lines.append(f"Samples and trainer settings: {folder.location}/{REPORT}")
    if "://" not in folder.location:
        lines.append(
            f"To use those settings, run in the trainer's folder: ln -sn {shlex.quote(folder.location)} {LINK}"
        )
    return "\n".join(lines)


def _counts(reasons: dict[str, int]) -> str:
    return "; ".join(f"{reason}: {count:,}" for reason, count in reasons.items())
