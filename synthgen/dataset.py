"""Reads a generated dataset in a training loop."""

import os
import threading
from bisect import bisect_right
from collections.abc import Callable
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from typing import Any

import lmdb
from PIL import Image

from synthgen.configs.errors import UserError
from synthgen.pipeline.storage.folder import lmdb_path, open_dataset
from synthgen.pipeline.storage.lmdb_file import key, open_lmdb, value_at
from synthgen.pipeline.storage.readable import readable_shards

MAX_OPEN_SHARDS = 256

# LMDB allows one handle on a file in a process, and none that crossed a fork, so all datasets share these.
_open_shards: dict[tuple[int, int], lmdb.Environment] = {}
_lock = threading.Lock()


def _close_shards() -> None:
    while _open_shards:
        _open_shards.popitem()[1].close()


def _close_before_fork() -> None:
    _lock.acquire()
    _close_shards()


os.register_at_fork(before=_close_before_fork, after_in_parent=_lock.release, after_in_child=_lock.release)


def _read(file: Path, number: int) -> tuple[bytes, bytes]:
    status = file.stat()
    identity = status.st_dev, status.st_ino  # A rebuilt shard has the same path but is another file.
    with _lock:
        if identity not in _open_shards:
            if len(_open_shards) >= MAX_OPEN_SHARDS:
                _open_shards.pop(next(iter(_open_shards))).close()
            _open_shards[identity] = open_lmdb(file)
        with _open_shards[identity].begin() as transaction:
            return value_at(transaction, key("image", number)), value_at(transaction, key("label", number))


class LineDataset:
    """`dataset[i]` is sample i as (RGB PIL image, label). Fits PyTorch's DataLoader, but needs no PyTorch."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        transform: Callable[[Image.Image], Any] | None = None,
        partial: bool = False,
    ) -> None:
        """With `partial`, the intact shards of an unfinished or damaged dataset are read, and numbered without gaps."""
        if "://" in str(path):
            raise UserError(f"LMDB needs local files. Copy {path} to this machine first.")
        with open_dataset(str(path)) as folder:
            self._shards = readable_shards(folder, partial, read_all=False)
        self._starts = [0, *accumulate(shard.span.size for shard in self._shards)]
        self.path = Path(folder.location)
        self.transform = transform

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> tuple[Any, str]:
        index = range(len(self))[index]
        place = bisect_right(self._starts, index) - 1
        jpeg, label = _read(self.path / lmdb_path(self._shards[place].number), index - self._starts[place] + 1)
        image = Image.open(BytesIO(jpeg)).convert("RGB")
        return self.transform(image) if self.transform else image, label.decode()

    def close(self) -> None:
        """Lets other code in this process open the shards. Reading opens them again."""
        with _lock:
            _close_shards()
