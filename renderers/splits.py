"""Keeps test splits out of ink, styles and text, unless the user names one directly (docs/splits.md)."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from synthgen.configs.errors import UserError
from synthgen.renderers.cache import cached, member_digest, stamp_of
from synthgen.renderers.files import Member
from synthgen.renderers.progress import tracked
from synthgen.renderers.split_names import COMPETITION_WRITER, split_of

TEST_FILE = "file of a test or competition split"
TEST_COPY = "copy of a test file"

# The SHA-256 of each record in a file, by the record's name. A plain file is one record, named "".
Digests = Callable[[Member], Iterable[tuple[str, bytes]]]


def without_test_splits(path: Path, members: list[Member], skips: Counter[str]) -> list[Member]:
    return split_off_tests(path, members, skips)[0]


def split_off_tests(path: Path, members: list[Member], skips: Counter[str]) -> tuple[list[Member], list[Member]]:
    """The members to use, and those of a test split. `members` are what `walk` found in `path`."""
    named = set() if is_named_test_split(path, members) else named_as_tests(path, members)
    tests = [member for member in members if member in named]
    others = [member for member in members if member not in named]
    copies = {member for member, _ in copies_of(tests, others)}
    skips += Counter({TEST_FILE: len(tests), TEST_COPY: len(copies)})
    return [member for member in others if member not in copies], tests


def is_test_name(path: Path) -> bool:
    return any(split_of(name) in ("test", "maybe") for name in (path.name, Path(os.path.realpath(path)).name))


def is_named_test_split(path: Path, members: Sequence[Member]) -> bool:
    """Whether the user asked for test data: by giving one file, or a test split that holds no other split."""
    if path.is_file() and path.suffix.lower() != ".zip":
        return True
    if not is_test_name(path):
        return False
    names = [parts_below(path, member) for member in members]
    if any(split_of(part) == "train" for parts in names for part in parts):
        return False
    # `ocr_test/` with `photos/` and `test/` is a project's folder. Loose files beside `test_images/` are its labels.
    tops = {parts[0] for parts in names if len(parts) > 1}
    return len({split_of(top) == "test" for top in tops}) <= 1


def parts_below(path: Path, member: Member) -> list[str]:
    """A member's folders and name, less those by which the user named it: the archive, and its like-named root."""
    parts = member.name.split("/")
    if member.entry is None or member.file != path:
        return parts
    return parts[2:] if len(parts) > 2 and parts[1].lower() == path.stem.lower() else parts[1:]


def named_as_tests(path: Path, members: Sequence[Member]) -> set[Member]:
    """The members that their own name, a folder's, or the place that a link leads to puts in a test split."""
    names = [parts_below(path, member) for member in members]
    splits = [list(map(split_of, parts)) for parts in names]
    with_training = {
        tuple(parts[:depth])
        for parts, kinds in zip(names, splits, strict=True)
        for depth, kind in enumerate(kinds)
        if kind == "train"
    }
    leads_to_test = folder_checker(path)
    in_folders, by_name = set(), set()
    for member, parts, kinds in zip(members, names, splits, strict=True):
        is_test = [
            kind == "test" or (kind == "maybe" and tuple(parts[:depth]) in with_training)
            for depth, kind in enumerate(kinds)
        ]
        if any(is_test[:-1]) or (member.file != path and leads_to_test(member.file)):
            in_folders.add(member)
        elif is_test[-1]:
            by_name.add(member)
    if len(by_name) == len(members):  # Nothing else could be meant, unless these are a competition's writers.
        return {member for member in by_name if COMPETITION_WRITER.match(member.name.rpartition("/")[2])}
    return in_folders | by_name


def folder_checker(path: Path) -> Callable[[Path], bool]:
    """Tells whether a file really lies in a test folder other than those that `path` itself lies in."""
    root = Path(os.path.realpath(path)).parts

    @cache
    def is_test_folder(folder: str) -> bool:
        parts = Path(os.path.realpath(folder)).parts
        shared = next((depth for depth, pair in enumerate(zip(root, parts, strict=False)) if pair[0] != pair[1]), None)
        return any(split_of(part) == "test" for part in parts[len(root) if shared is None else shared :])

    return lambda file: is_test_folder(os.path.split(os.path.realpath(file) if file.is_symlink() else file)[0])


def file_digests(member: Member) -> Iterable[tuple[str, bytes]]:
    return [("", member_digest(member))]


def copies_of(
    tests: Sequence[Member], members: Sequence[Member], digests: Digests = file_digests
) -> set[tuple[Member, str]]:
    """The records of `members` whose bytes equal a test record's. Unchanged files are compared only once."""
    if digests is file_digests:  # Only files of the same size can be equal.
        sizes = {member.size for member in tests} & {member.size for member in members} - {0}
        tests, members = ([member for member in group if member.size in sizes] for group in (tests, members))
    if not tests or not members:
        return set()

    def compare(folder: Path) -> None:
        known: set[bytes] = set()
        for member in tracked(tests, "Hashing the test split", len(tests)):
            with suppress(UserError):  # A damaged file that is not used need not stop the run.
                known.update(digest for _, digest in digests(member))
        found = []
        for place, member in enumerate(tracked(members, "Looking for copies of test files", len(members))):
            with suppress(UserError):  # Its reader reports it.
                found += [(place, record) for record, digest in digests(member) if digest in known]
        (folder / "copies.json").write_text(json.dumps(found))

    folder = cached("copies", f"{stamp_of(tests)}/{stamp_of(members)}", compare)
    return {(members[place], record) for place, record in json.loads((folder / "copies.json").read_text())}
