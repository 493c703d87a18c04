"""Writes files that appear whole or not at all, even after a kill or a power cut."""

import os
import shutil
from pathlib import Path
from typing import BinaryIO

BLOCK = 1 << 20


def write_atomically(file: Path, content: bytes, temporary: Path | None = None) -> None:
    """The next write reuses what a killed one left. Writers that may race each give their own `temporary` file."""
    temporary = temporary or temporary_of(file)
    try:
        write_and_sync(temporary, content)
        temporary.replace(file)
    finally:
        temporary.unlink(missing_ok=True)


def temporary_of(file: Path) -> Path:
    return file.with_name(f".{file.name}.partial")


def write_and_sync(file: Path, content: bytes | BinaryIO) -> None:
    """For a file that the caller then moves into place, alone or with its folder."""
    with file.open("wb") as stream:
        if isinstance(content, bytes):
            stream.write(content)
        else:
            shutil.copyfileobj(content, stream, BLOCK)
    sync(file)


def sync(file: Path) -> None:
    """Returns once the file's contents are on the disk. Without that, a rename can get there first."""
    with file.open("r+b") as stream:
        os.fsync(stream.fileno())
