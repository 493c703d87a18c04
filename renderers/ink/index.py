"""One `--ink` path, parsed once into the cache. Later starts, and all workers, only open the result."""

import hashlib
import json
from collections import Counter
from pathlib import Path

from synthgen.configs.errors import UserError
from synthgen.renderers.cache import cached
from synthgen.renderers.files import Member, walk
from synthgen.renderers.ink.fonts import Fonts
from synthgen.renderers.ink.pen_glyphs import PenGlyphs
from synthgen.renderers.ink.pen_lines import PenLines
from synthgen.renderers.ink.reading import BAD_FILES, DAMAGED, OVERSIZED, UNREADABLE, InkFiles, hash_readable, suffix_of
from synthgen.renderers.ink.source import IndexedSource
from synthgen.renderers.skips import Skips
from synthgen.renderers.splits import without_test_splits

# Every kind of ink that is read from files, by the name of its folder in the index.
KINDS: dict[str, type[IndexedSource]] = {
    "glyphs": PenGlyphs,
    "lines": PenLines,
    "fonts": Fonts,
}
FORMATS = {suffix: name for kind in KINDS.values() for suffix, name in kind.formats.items()}
CACHE_VERSION = 7  # Raise it when any reader, or what is done to its ink, changes.
MAX_FILE_BYTES = 256 << 20
MAX_BYTES_BY_SUFFIX = {".inkml": 64 << 20}  # XML takes many times its size in memory


class InkIndex:
    def __init__(self, path: Path) -> None:
        self.skips = Skips()
        found = find_ink(path, self.skips)
        if not found and not self.bad_files():
            raise UserError(f"{path} holds no ink. Give {', '.join(FORMATS)} files, or a folder or zip of them.")
        members = without_test_splits(path, found, self.skips.counts)
        digests = hash_readable(within_size_limit(members, self.skips), self.skips)
        key = json.dumps([CACHE_VERSION, [(member.name, digest) for member, digest in digests.items()]])
        folder = cached("ink", key, lambda folder: build_index(folder, list(digests)))
        summary = json.loads((folder / "summary.json").read_text())
        self.skips.update(Skips(Counter(summary["skips"]), summary["skipped"]))
        self.sources = [kind(folder / name) for name, kind in KINDS.items() if (folder / name / "bank.json").exists()]
        if not self.sources:
            only_tests = found and not members
            advice = "To use a test split, name its archive or file directly." if only_tests else "Give other --ink."
            raise UserError(f"{path} holds no usable ink. Left out: {self.skips.summary() or 'nothing'}. {advice}")
        self.kind = f"{', '.join(sorted({FORMATS[suffix_of(member.name)] for member in digests}))} ink"
        self.files = len(digests) - self.skips.counts[DAMAGED]
        self.digest: str = summary["digest"]

    def bad_files(self) -> str:
        """The count and the first names for each reason; empty if there are none."""
        counts = Counter({reason: self.skips.counts[reason] for reason in BAD_FILES})
        return Skips(+counts, self.skips.names).summary()


def find_ink(path: Path, skips: Skips) -> list[Member]:
    members = walk(path, FORMATS, skips.counts, on_error=lambda error: skips.add(UNREADABLE, str(error).rstrip(".")))
    return sorted(members, key=lambda member: member.name.lower())


def within_size_limit(members: list[Member], skips: Skips) -> list[Member]:
    kept = []
    for member in members:
        if member.size > (limit := MAX_BYTES_BY_SUFFIX.get(suffix_of(member.name), MAX_FILE_BYTES)):
            skips.add(OVERSIZED, f"{member.name} is over {limit >> 20} MiB")
        else:
            kept.append(member)
    return kept


def build_index(folder: Path, members: list[Member]) -> None:
    skips = Skips()
    for name, kind in KINDS.items():
        (folder / name).mkdir()
        groups = kind.group_files([member for member in members if suffix_of(member.name) in kind.formats])
        if groups:
            kind.build(folder / name, InkFiles(groups, kind.formats, skips))
    summary = {"digest": ink_digest(folder), "skips": skips.counts, "skipped": skips.names}
    (folder / "summary.json").write_text(json.dumps(summary))


def ink_digest(folder: Path) -> str:
    """Of the ink and labels alone, so that file names, line endings and the like change nothing."""
    digest = hashlib.sha256()
    for bank in sorted(folder.glob("*/bank.json")):
        for file in sorted(set(bank.parent.iterdir()) - {bank}):
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()
