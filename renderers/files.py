"""Finds the files of a source, whether it is one file, nested folders or zip archives."""

import os
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, Self

from synthgen.configs.errors import UserError
from synthgen.configs.litter import LITTER
from synthgen.renderers.progress import tracked
from synthgen.renderers.split_names import split_of

MAX_ARCHIVE_MEMBERS = 2_000_000
MAX_MEMBER_BYTES = 1 << 30  # unpacked; the largest file of CASIA or HCCDoc is far below a tenth of this
UTF8_NAME_FLAG = 0x800
# RuntimeError is what zipfile raises for a password or an unknown compression method.
READ_ERRORS = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True, slots=True)
class Member:
    """A file on disk or inside a zip."""

    name: str  # posix, relative to the source, including the archive's name
    file: Path  # the file itself, or its archive
    size: int
    entry: str | None = None  # its name in the archive

    @classmethod
    def of(cls, file: Path) -> Self:
        return cls(clean_name(file.name), file, file.stat().st_size)

    @property
    def location(self) -> str:
        return str(self.file) if self.entry is None else f"{self.file}:{self.entry}"

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.file.open("rb") if self.entry is None else archive_of(self.file).open(self.entry) as stream:
                yield stream
        except READ_ERRORS as error:
            raise unreadable(self.location, error) from None

    def read(self) -> bytes:
        return self.read_range(0, self.size)

    def read_range(self, offset: int, size: int) -> bytes:
        """Inside a compressed archive this unpacks everything before `offset`."""
        with self.open() as stream:
            stream.seek(offset)
            return stream.read(max(0, min(size, self.size - offset)))


def reraise(error: UserError) -> None:
    raise error from None


def walk(
    path: Path,
    suffixes: Collection[str],
    skips: Counter[str],
    encoding: str = "utf-8",
    on_error: Callable[[UserError], None] = reraise,
) -> list[Member]:
    """The members whose names end in one of `suffixes`, in any letter case, sorted by name. The rest are counted.

    `encoding` is that of the names in old zips. `on_error` gets each folder, zip or member that cannot be used; if it
    returns, the walk goes on without that one.
    """
    endings = tuple(suffix.lower() for suffix in suffixes)
    found = []

    def members_of(file: Path, prefix: str) -> Iterator[Member]:
        try:
            yield from file_members(file, prefix, skips, encoding)
        except (UserError, OSError) as error:
            on_error(error if isinstance(error, UserError) else unreadable(file, error))

    try:
        if not path.exists():
            raise UserError(f"{path} does not exist. Check the path.")
        files = folder_files(path, "", set(), (), skips, on_error) if path.is_dir() else [(path, "")]
        members = (member for file, prefix in files for member in members_of(file, prefix))
        for member in tracked(members, "Listing files"):
            if not member.name.lower().endswith(endings):
                skips["other file type"] += 1
            elif member.entry is not None and member.size > MAX_MEMBER_BYTES:
                on_error(UserError(f"{member.location} unpacks to over {MAX_MEMBER_BYTES >> 30} GiB. Unzip it first."))
            else:
                found.append(member)
    except OSError as error:
        raise unreadable(error.filename or path, error) from None
    return sorted(found, key=lambda member: member.name)


def folder_files(
    folder: Path,
    prefix: str,
    seen: set[tuple[Path, bool]],
    above: tuple[Path, ...],
    skips: Counter[str],
    on_error: Callable[[UserError], None],
) -> Iterator[tuple[Path, str]]:
    """Each file, with the folders that lead to it. Links are followed, but never back up."""
    real = folder.resolve()
    if any(outer.is_relative_to(real) for outer in above):
        skips["looping link"] += 1
        return
    # A folder is read once, and once more under a test split's name: another name must not hide that one.
    visit = real, any(split_of(part) in ("test", "maybe") for part in prefix.split("/"))
    if visit in seen:
        return
    seen.add(visit)
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        on_error(unreadable(folder, error))
        return
    for entry in entries:
        path = folder / entry.name
        if is_litter(entry.name):
            skips["hidden or system file"] += 1
        elif entry.is_symlink() and not path.exists():  # also one that leads to itself
            skips["broken link or special file"] += 1
        elif entry.is_dir():
            yield from folder_files(path, f"{prefix}{clean_name(entry.name)}/", seen, (*above, real), skips, on_error)
        elif entry.is_file():
            yield path, prefix
        else:
            skips["broken link or special file"] += 1


def file_members(file: Path, prefix: str, skips: Counter[str], encoding: str) -> Iterator[Member]:
    name = prefix + clean_name(file.name)
    if not name.lower().endswith(".zip"):
        yield Member(name, file, file.stat().st_size)
        return
    try:
        entries = archive_of(file).infolist()
    except (*READ_ERRORS, UnicodeDecodeError) as error:
        raise UserError(f"{file} is not a whole zip archive ({error}). Copy or download it again.") from None
    if len(entries) > MAX_ARCHIVE_MEMBERS:
        raise UserError(f"{file} has over {MAX_ARCHIVE_MEMBERS:,} members. Unzip it first.")
    for info, inner in zip(entries, entry_names(entries, encoding), strict=True):
        if inner.endswith("/"):
            continue
        parts = [part for part in inner.split("/") if part not in ("", ".")]
        if any(map(is_litter, parts)):
            skips["hidden or system file"] += 1
        elif inner.lower().endswith(".zip"):
            skips["archive inside an archive"] += 1
        else:
            yield Member("/".join([name, *parts]), file, info.file_size, info.filename)


def entry_names(entries: list[zipfile.ZipInfo], encoding: str) -> list[str]:
    """zipfile takes every unflagged name for CP437, though macOS writes UTF-8 and Windows its own code page.

    A GBK, Big5 or Shift JIS character may end in the byte of a backslash, so names are decoded before they are split.
    """
    names = [info.orig_filename for info in entries]
    unflagged = [place for place, info in enumerate(entries) if not info.flag_bits & UTF8_NAME_FLAG]
    decoded = legacy_text(
        "\0".join(names[place].partition("\0")[0] for place in unflagged).encode("cp437"), encoding
    ).split("\0")
    for place, name in zip(unflagged, decoded, strict=False):
        names[place] = name
    return [clean_name(name.replace("\\", "/")) for name in names]


def legacy_text(data: bytes, encoding: str) -> str:
    """For file names, never for labels: a wrong code page misspells a name, but keeps it whole."""
    for codec in ("utf-8", encoding, "gb18030", "cp932"):
        with suppress(UnicodeError):
            if "/".encode(codec) == b"/":
                return data.decode(codec)
    return data.decode("cp437")


def clean_name(name: str) -> str:
    """The same text on every system, and always fit for JSON: bytes that are not UTF-8 are spelled out."""
    raw = name.encode("utf-8", "surrogateescape")
    return unicodedata.normalize("NFC", raw.decode("utf-8", "backslashreplace"))


def is_litter(name: str) -> bool:
    return name.startswith(".") or bool(LITTER.fullmatch(name))


def unreadable(location: object, error: Exception) -> UserError:
    return UserError(f"Cannot read {location}: {getattr(error, 'strerror', None) or error}.")


def archive_of(file: Path) -> zipfile.ZipFile:
    status = file.stat()
    return open_archive(file, (os.getpid(), status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=32)
def open_archive(file: Path, state: tuple[int, int, int]) -> zipfile.ZipFile:
    """Kept open, since listing is slow. `state` reopens a changed file, and keeps forks from sharing an offset."""
    return zipfile.ZipFile(file)
