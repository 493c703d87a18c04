"""Work that is done once per input and kept: ink indexes, labels, style lines. A damaged entry is built again."""

import hashlib
import json
import os
import shutil
import uuid
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

from synthgen.configs.base import absolute
from synthgen.configs.errors import UserError
from synthgen.renderers.atomic import sync, write_atomically
from synthgen.renderers.files import Member, is_litter, unreadable
from synthgen.renderers.progress import progress

CHECKSUMS = ".checksums.json"  # for each file of an entry: its CRC-32, then its size and times
ALWAYS_CHECKED = 4 << 20  # bytes; a larger file is read again only when its size or times have changed
BLOCK = 1 << 20
ADVICE = "Set SYNTHGEN_CACHE to a folder that you can write to."


def cache_folder() -> Path:
    if chosen := os.environ.get("SYNTHGEN_CACHE"):
        return absolute(Path(chosen))
    with suppress(RuntimeError, KeyError):
        if (folder := platformdirs.user_cache_path("synthgen")).is_absolute():
            return folder
    raise UserError(f"There is no home folder to keep the cache in. {ADVICE}")


def cached(kind: str, key: str, build: Callable[[Path], None]) -> Path:
    """The folder that `build` filled for this key. One process builds it while others wait; it appears whole or not."""
    folder = cache_folder() / kind / hashlib.sha256(key.encode("utf-8", "surrogatepass")).hexdigest()[:32]
    if is_intact(folder):
        return folder
    try:
        if folder.parent.is_file():
            folder.parent.unlink(missing_ok=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not is_intact(folder):
                remove(folder)
                build_atomically(folder, build)
    except OSError as error:
        raise UserError(f"Cannot write to {folder.parent}: {error.strerror or error}. {ADVICE}") from None
    return folder


def build_atomically(folder: Path, build: Callable[[Path], None]) -> None:
    partial = folder.with_suffix(".partial")
    remove(partial)  # left by a killed build
    partial.mkdir()
    try:
        build(partial)
        files = files_of(partial)
        for file in files.values():
            sync(file)
        write_checksums(partial, {name: [checksum(file), *state_of(file)] for name, file in files.items()})
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def is_intact(folder: Path) -> bool:
    """Whether the entry holds exactly the files that were built, with the same contents."""
    try:
        recorded = json.loads((folder / CHECKSUMS).read_bytes())["files"]
        files = files_of(folder)
        if files.keys() != recorded.keys():
            return False
        current = {}
        for name, file in files.items():
            (expected, *before), state = recorded[name], state_of(file)
            if (state != before or state[0] <= ALWAYS_CHECKED) and checksum(file) != expected:
                return False
            current[name] = [expected, *state]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):  # The checksums may be garbled too.
        return False
    if current != recorded:  # The cache was copied or touched. Spare the next start the reading.
        with suppress(OSError):
            write_checksums(folder, current)
    return True


def files_of(folder: Path) -> dict[str, Path]:
    files = (file for file in folder.rglob("*") if file.is_file() and not is_litter(file.name))
    return {file.relative_to(folder).as_posix(): file for file in files}


def state_of(file: Path) -> list[int]:
    status = file.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def checksum(file: Path) -> int:
    value = 0
    with file.open("rb") as stream, progress("Checking the cache", file.stat().st_size, "bytes") as advance:
        while block := stream.read(BLOCK):
            value = zlib.crc32(block, value)
            advance(len(block))
    return value


def write_checksums(folder: Path, files: dict[str, list[int]]) -> None:
    # Readers call this without the lock.
    write_atomically(folder / CHECKSUMS, json.dumps({"files": files}).encode(), folder / f".{uuid.uuid4().hex}")


def stamp_of(members: Sequence[Member]) -> str:
    """A key that changes whenever one of these files may have, made without reading them."""
    stamp = hashlib.sha256()
    for member in members:
        try:
            stamp.update(ascii((str(member.file.absolute()), member.entry, *state_of(member.file))).encode())
        except OSError as error:
            raise unreadable(member.file, error) from None
    return stamp.hexdigest()


def content_digest(members: Sequence[Member]) -> str:
    """SHA-256 over the members' contents, in order, without their names. Unchanged files are read only once."""

    def hash_contents(folder: Path) -> None:
        digest = hashlib.sha256()
        with progress("Hashing new input", sum(member.size for member in members), "bytes") as advance:
            for member in members:
                digest.update(member_digest(member, advance))
        (folder / "sha256").write_text(digest.hexdigest())

    return (cached("digests", stamp_of(members), hash_contents) / "sha256").read_text()


def member_digest(member: Member, advance: Callable[[int], None] = lambda size: None) -> bytes:
    digest = hashlib.sha256()
    with member.open() as stream:
        while block := stream.read(BLOCK):
            digest.update(block)
            advance(len(block))
    return digest.digest()
