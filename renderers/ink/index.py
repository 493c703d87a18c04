"""One `--ink` path, parsed once into the cache. Later starts, and all workers, only open the result."""

import hashlib
import json
from collections import Counter
from pathlib import Path

from synthgen.configs.errors import UserError
from synthgen.renderers.cache import cached, content_digest
from synthgen.renderers.files import Member, walk
from synthgen.renderers.ink.pen_glyphs import PenGlyphs
from synthgen.renderers.ink.pen_lines import PenLines
from synthgen.renderers.ink.reading import InkFiles, suffix_of
from synthgen.renderers.ink.source import IndexedSource
from synthgen.renderers.splits import without_test_splits

# Every kind of ink that is read from files, by the name of its folder in the index.
KINDS: dict[str, type[IndexedSource]] = {
    "glyphs": PenGlyphs,
    "lines": PenLines,
}
FORMATS = {suffix: name for kind in KINDS.values() for suffix, name in kind.formats.items()}
CACHE_VERSION = 4  # Raise it when any reader, or what is done to its ink, changes.
MAX_FILE_BYTES = 256 << 20


class InkIndex:
    def __init__(self, path: Path) -> None:
        skips: Counter[str] = Counter()
        found = sorted(walk(path, FORMATS, skips), key=lambda member: member.name.lower())
        if not found:
            raise UserError(f"{path} holds no ink. Give {', '.join(FORMATS)} files, or a folder or zip of them.")
        members = without_test_splits(path, found, skips)
        for member in members:
            if member.size > MAX_FILE_BYTES:
                raise UserError(f"{member.location} is over {MAX_FILE_BYTES >> 20} MiB, the limit for an ink file.")
        key = json.dumps([CACHE_VERSION, content_digest(members), [member.name for member in members]])
        folder = cached("ink", key, lambda folder: build_index(folder, members))
        summary = json.loads((folder / "summary.json").read_text())
        self.kind = f"{', '.join(sorted({FORMATS[suffix_of(member.name)] for member in found}))} ink"
        self.files = len(members)
        self.digest: str = summary["digest"]
        self.skips = dict(skips + Counter(summary["skips"]))
        self.sources = [kind(folder / name) for name, kind in KINDS.items() if (folder / name / "bank.json").exists()]


def build_index(folder: Path, members: list[Member]) -> None:
    skips: Counter[str] = Counter()
    for name, kind in KINDS.items():
        (folder / name).mkdir()
        groups = kind.group_files([member for member in members if suffix_of(member.name) in kind.formats])
        if groups:
            kind.build(folder / name, InkFiles(groups, kind.formats, skips))
    (folder / "summary.json").write_text(json.dumps({"digest": ink_digest(folder), "skips": skips}))


def ink_digest(folder: Path) -> str:
    """Of the ink and labels alone, so that file names, line endings and the like change nothing."""
    digest = hashlib.sha256()
    for bank in sorted(folder.glob("*/bank.json")):
        for file in sorted(set(bank.parent.iterdir()) - {bank}):
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()
