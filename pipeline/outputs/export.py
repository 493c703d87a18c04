"""A whole dataset as one LMDB, or as image files with a list."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import lmdb

from synthgen.configs.base import absolute
from synthgen.configs.errors import UserError
from synthgen.pipeline.errors import JobError
from synthgen.pipeline.outputs.manifest import charset_file
from synthgen.pipeline.outputs.staging import staged_output
from synthgen.pipeline.plan import Shard
from synthgen.pipeline.storage.folder import CHARSET, DatasetFolder, lmdb_path
from synthgen.pipeline.storage.lmdb_file import LmdbWriter, read_samples
from synthgen.pipeline.storage.readable import readable_shards
from synthgen.renderers.atomic import sync

Samples = Iterator[tuple[bytes, str, int, int]]


def export_dataset(folder: DatasetFolder, out: Path, as_lmdb: bool, partial: bool = False) -> int:
    """Returns the number of samples."""
    folder.require_spec()
    out = absolute(out).resolve()
    if out.is_relative_to(Path(folder.location, "lmdb").resolve()):
        raise UserError(f"--out {out} lies inside the dataset's lmdb folder, where trainers would read it as a shard.")
    shards = readable_shards(folder, partial, read_all=True)
    characters: set[str] = set()
    try:
        with staged_output(out, last="data.mdb" if as_lmdb else "labels.txt") as staging:
            (_write_lmdb if as_lmdb else _write_images)(_samples(folder, shards, characters), staging)
            (staging / CHARSET).write_bytes(charset_file(characters))
    except (OSError, lmdb.Error) as error:
        reason = getattr(error, "strerror", None) or error
        raise JobError(f"Cannot write {out}: {reason}. Check its permissions and free space.") from None
    return sum(shard.span.size for shard in shards)


def _samples(folder: DatasetFolder, shards: list[Shard], characters: set[str]) -> Samples:
    """Adds the labels' characters to `characters`."""
    for shard in shards:
        with folder.store.local_file(lmdb_path(shard.number)) as file:
            for sample in islice(read_samples(file), shard.span.size):
                characters.update(sample[1])
                yield sample


def _write_lmdb(samples: Samples, out: Path) -> None:
    with closing(LmdbWriter(out / "data.mdb")) as writer:
        while batch := list(islice(samples, 1000)):
            writer.add(batch)
    sync(out / "data.mdb")


def _write_images(samples: Samples, out: Path) -> None:
    with (out / "labels.txt").open("w", encoding="utf-8", newline="\n") as labels:
        for index, (jpeg, label, _, _) in enumerate(samples):
            name = f"images/{index // 10_000:05d}/{index:09d}.jpg"  # Few file systems like a million files in a folder.
            if index % 10_000 == 0:
                (out / name).parent.mkdir(parents=True)
            (out / name).write_bytes(jpeg)
            labels.write(f"{name}\t{label}\n")
