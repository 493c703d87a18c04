"""A whole dataset as one LMDB, or as image files with a list."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import lmdb

from synthgen.configs.base import absolute
from synthgen.configs.errors import UserError
from synthgen.pipeline.errors import JobError
from synthgen.pipeline.plan import Shard
from synthgen.pipeline.storage.audit import shard_faults
from synthgen.pipeline.storage.folder import CHARSET, DatasetFolder, lmdb_path
from synthgen.pipeline.storage.lmdb_file import LmdbWriter, read_samples

Samples = Iterator[tuple[bytes, str, int, int]]


def export_dataset(folder: DatasetFolder, out: Path, as_lmdb: bool) -> int:
    """`out` appears whole or not at all. Returns the number of samples."""
    claim = folder.require_claim()
    out = absolute(out).resolve()
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"--out {out} already exists. Give a new or empty folder.")
    if out.is_relative_to(Path(folder.location, "lmdb").resolve()):
        raise UserError(f"--out {out} lies inside the dataset's lmdb folder, where trainers would read it as a shard.")
    plan = folder.plan(claim)
    for shard, fault in shard_faults(folder, plan.shards(), claim.fingerprint):
        raise UserError(f"{folder.location}: {shard.name} is {fault}. Run its generate command again first.")

    staging = out.with_name(f".{out.name}.partial-{uuid.uuid4().hex[:8]}")
    try:
        staging.mkdir(parents=True)
        (_write_lmdb if as_lmdb else _write_images)(_samples(folder, plan.shards()), staging)
        if charset := folder.store.read(CHARSET):
            (staging / CHARSET).write_bytes(charset)
        staging.rename(out)
    except (OSError, lmdb.Error) as error:
        raise JobError(f"Cannot write {out}: {error}. Check its permissions and free space.") from None
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return plan.n


def _samples(folder: DatasetFolder, shards: list[Shard]) -> Samples:
    for shard in shards:
        with folder.store.local_file(lmdb_path(shard.number)) as file:
            yield from read_samples(file)


def _write_lmdb(samples: Samples, out: Path) -> None:
    with closing(LmdbWriter(out / "data.mdb")) as writer:
        while batch := list(islice(samples, 1000)):
            writer.add(batch)
    with (out / "data.mdb").open("rb") as file:
        os.fsync(file.fileno())


def _write_images(samples: Samples, out: Path) -> None:
    with (out / "labels.txt").open("w", encoding="utf-8", newline="\n") as labels:
        for index, (jpeg, label, _, _) in enumerate(samples):
            name = f"images/{index // 10_000:05d}/{index:09d}.jpg"  # Few file systems like a million files in a folder.
            if index % 10_000 == 0:
                (out / name).parent.mkdir(parents=True)
            (out / name).write_bytes(jpeg)
            labels.write(f"{name}\t{label}\n")
