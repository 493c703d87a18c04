"""The LMDB layout that OCR trainers read."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import lmdb

COUNT_KEY = b"num-samples"
OLD_FORMAT = 0  # The py-lmdb versions that trainers pin cannot open the newer one.


def key(kind: str, number: int) -> bytes:
    """Numbers start at 1 in each file."""
    return f"{kind}-{number:09d}".encode()


class LmdbWriter:
    """The same batches give the same bytes."""

    def __init__(self, file: Path) -> None:
        self.count = 0
        self._map_size = 1 << 24
        self._env = lmdb.open(
            bytes(file),
            subdir=False,
            lock=False,
            sync=False,
            mode=0o666,
            map_size=self._map_size,
            lib_version=OLD_FORMAT,
        )

    def add(self, samples: Iterable[tuple[bytes, str, int, int]]) -> None:
        """Commits a batch of (JPEG, label, width, height)."""
        entries = []
        for jpeg, label, width, height in samples:
            self.count += 1
            entries += [
                (key("image", self.count), jpeg),
                (key("label", self.count), label.encode()),
                (key("wh", self.count), f"{width}_{height}".encode()),
            ]
        entries.append((COUNT_KEY, str(self.count).encode()))
        self._map_size += sum(len(value) for _, value in entries) + 2048 * len(entries)
        self._env.set_mapsize(self._map_size - self._map_size % (1 << 16))
        with self._env.begin(write=True) as transaction:
            transaction.cursor().putmulti(entries)

    def close(self) -> None:
        self._env.close()


def open_lmdb(file: Path) -> lmdb.Environment:
    """Check the file's size first: reading a truncated one kills the process."""
    return lmdb.open(bytes(file), subdir=False, readonly=True, lock=False, readahead=False, meminit=False)


def value_at(transaction: lmdb.Transaction, name: bytes) -> bytes:
    value = transaction.get(name)
    if value is None:
        raise KeyError(name)
    return bytes(value)


def read_samples(file: Path) -> Iterator[tuple[bytes, str, int, int]]:
    with open_lmdb(file) as env, env.begin() as transaction:
        for number in range(1, int(value_at(transaction, COUNT_KEY)) + 1):
            jpeg, label, size = (value_at(transaction, key(kind, number)) for kind in ("image", "label", "wh"))
            width, height = map(int, size.split(b"_"))
            yield jpeg, label.decode(), width, height
