"""Checks shards against their receipts. Never opens them as LMDB, since a truncated one kills its reader."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from synthgen.configs.litter import LITTER
from synthgen.pipeline.plan import Shard
from synthgen.pipeline.storage.folder import (
    CHARSET,
    MANIFEST,
    REPORT,
    DatasetFolder,
    lmdb_path,
    receipt_path,
    rows_path,
)
from synthgen.pipeline.storage.receipts import DatasetSpec, FileDigest


def shard_fault(folder: DatasetFolder, shard: Shard, fingerprint: str, read_all: bool = True) -> str | None:
    receipt = folder.receipt(shard.number)
    if receipt is None:
        if folder.store.size(receipt_path(shard.number)) is not None:
            return "altered (its receipt is unreadable)"
        return "missing (no receipt)"
    if receipt.fingerprint != fingerprint or receipt.start != shard.span.start:
        return "altered (its receipt is another shard's)"
    if receipt.stop < shard.span.stop:
        return f"missing (it holds {receipt.stop - receipt.start} of {shard.span.size} samples)"
    longer = receipt.growing_to or receipt
    return _file_fault(folder, lmdb_path(shard.number), receipt.lmdb, longer.lmdb, read_all) or _file_fault(
        folder, rows_path(shard.number), receipt.rows, longer.rows, read_all
    )


def _file_fault(
    folder: DatasetFolder, path: str, expected: FileDigest, longer: FileDigest, read_all: bool
) -> str | None:
    name = path.rpartition("/")[2]
    size = folder.store.size(path)
    if size is None:
        return f"missing (no {name})"
    if size not in (expected.size, longer.size):
        return f"{'truncated' if size < expected.size else 'altered'} ({name} has {size} bytes, not {expected.size})"
    if read_all:
        with folder.store.open(path) as file:
            if FileDigest.of(file) not in (expected, longer):
                return f"altered ({name} has another SHA-256)"
    return None


def shard_faults(
    folder: DatasetFolder, shards: Sequence[Shard], fingerprint: str, read_all: bool = True
) -> Iterator[tuple[Shard, str]]:
    with ThreadPoolExecutor(4) as pool:
        faults = pool.map(lambda shard: shard_fault(folder, shard, fingerprint, read_all), shards)
        yield from ((shard, fault) for shard, fault in zip(shards, faults, strict=True) if fault)


class Verification(NamedTuple):
    faults: list[str]  # one line for each thing that is wrong
    intact: list[Shard]  # each cut to the range that its receipt records


def verify_dataset(folder: DatasetFolder, spec: DatasetSpec, read_all: bool = True) -> Verification:
    shards = folder.plan(spec).shards()
    published = folder.published(shards, spec.fingerprint)
    found = dict(shard_faults(folder, list({*shards, *published}), spec.fingerprint, read_all))
    faults = [f"{shard.name}: {found[shard]}" for shard in shards if shard in found]
    if not faults:  # These are written after the last shard.
        faults += [f"{name}: missing" for name in (MANIFEST, CHARSET, REPORT) if not folder.store.size(name)]
    known = {shard.name for shard in shards}
    for name in folder.store.names("lmdb"):
        if name not in known and not LITTER.fullmatch(name) and folder.store.size(f"lmdb/{name}") is None:
            faults.append(f"lmdb/{name}: not part of this dataset, but trainers would read it; move it away")
    return Verification(faults, [shard for shard in published if shard not in found])
