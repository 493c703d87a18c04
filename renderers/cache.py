"""Work that is done once per input and kept: indexes of ink, banks of style lines."""

import hashlib
import logging
import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import platformdirs
from filelock import FileLock

from synthgen.configs.errors import UserError
from synthgen.renderers.files import Member

log = logging.getLogger(__name__)

SLOW_TO_HASH = 500_000_000  # bytes


def cache_folder() -> Path:
    chosen = os.environ.get("SYNTHGEN_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_cache_path("synthgen")


def cached(kind: str, key: str, build: Callable[[Path], None]) -> Path:
    """The folder that `build` filled for this key. One process builds it while others wait; it appears whole or not."""
    folder = cache_folder() / kind / hashlib.sha256(key.encode()).hexdigest()[:32]
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                build_atomically(folder, build)
    except OSError as error:
        reason = error.strerror or error
        raise UserError(f"Cannot write to {folder.parent}: {reason}. Set SYNTHGEN_CACHE to another folder.") from None
    return folder


def build_atomically(folder: Path, build: Callable[[Path], None]) -> None:
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)  # left by a killed build
    partial.mkdir()
    try:
        build(partial)
        for file in filter(Path.is_file, partial.rglob("*")):
            with file.open("r+b") as stream:
                os.fsync(stream.fileno())
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def content_digest(members: Sequence[Member]) -> str:
    """SHA-256 over the members' contents, in order, without their names. Unchanged files are read only once."""
    stamp = hashlib.sha256()
    for member in members:
        status = member.file.stat()
        state = (str(member.file.absolute()), member.entry, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        stamp.update(ascii(state).encode())

    def hash_contents(folder: Path) -> None:
        if (size := sum(member.size for member in members)) > SLOW_TO_HASH:
            log.info("Hashing %.1f GB of new input. Later starts skip this.", size / 1e9)
        digest = hashlib.sha256()
        for member in members:
            digest.update(member_digest(member))
        (folder / "sha256").write_text(digest.hexdigest())

    return (cached("digests", stamp.hexdigest(), hash_contents) / "sha256").read_text()


def member_digest(member: Member) -> bytes:
    digest = hashlib.sha256()
    with member.open() as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.digest()
