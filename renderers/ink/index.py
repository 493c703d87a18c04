"""One `--ink` path, parsed once into the cache. Later starts, and all workers, only open the result."""

import hashlib
import json
import logging
from collections import Counter
from pathlib import Path

from rich.console import Console
from rich.progress import track

from synthgen.configs.errors import UserError
from synthgen.renderers.cache import cached, content_digest
from synthgen.renderers.files import Member, walk
from synthgen.renderers.ink.formats.binary import Malformed
from synthgen.renderers.ink.formats.dgrl import read_dgrl
from synthgen.renderers.ink.formats.inkml import read_inkml
from synthgen.renderers.ink.formats.pot import read_pot
from synthgen.renderers.ink.formats.wptt import read_wptt
from synthgen.renderers.ink.glyph_bank import GlyphBank, GlyphBankWriter
from synthgen.renderers.ink.line_bank import LineBank, LineBankWriter
from synthgen.renderers.splits import without_test_splits

FORMAT = 2  # Raise it when any reader, or what is done to its ink, changes.
MAX_FILE_BYTES = 256 << 20
KINDS = {".pot": "POT", ".wptt": "WPTT", ".dgrl": "DGRL", ".inkml": "InkML"}
LINE_READERS = {"WPTT": read_wptt, "DGRL": read_dgrl, "InkML": read_inkml}
MANY_FILES = 20
log = logging.getLogger(__name__)


class InkIndex:
    def __init__(self, path: Path) -> None:
        skips: Counter[str] = Counter()
        found = sorted(walk(path, KINDS, skips), key=lambda member: member.name.lower())
        if not found:
            raise UserError(f"{path} holds no ink. Give {', '.join(KINDS)} files, or a folder or zip of them.")
        members = without_test_splits(path, found, skips)
        for member in members:
            if member.size > MAX_FILE_BYTES:
                raise UserError(f"{member.location} is over {MAX_FILE_BYTES >> 20} MiB, the limit for an ink file.")
        key = json.dumps([FORMAT, content_digest(members), [member.name for member in members]])
        folder = cached("ink", key, lambda folder: build(folder, members))
        summary = json.loads((folder / "summary.json").read_text())
        self.kinds = sorted(set(map(kind_of, found)))
        self.files = len(members)
        self.digest: str = summary["digest"]
        self.skips = dict(skips + Counter(summary["skips"]))
        self.glyphs = GlyphBank(folder / "glyphs") if (folder / "glyphs/bank.json").exists() else None
        self.lines = LineBank(folder / "lines") if (folder / "lines/bank.json").exists() else None


def kind_of(member: Member) -> str:
    return KINDS["." + member.name.lower().rpartition(".")[2]]


def build(folder: Path, members: list[Member]) -> None:
    glyphs, lines = GlyphBankWriter(folder / "glyphs"), LineBankWriter(folder / "lines")
    skips: Counter[str] = Counter()
    seen = set()
    console, many = Console(stderr=True), len(members) >= MANY_FILES
    if many:
        log.info("Indexing %s ink files; later runs reuse the index.", f"{len(members):,}")
    for member in track(
        members, "Indexing ink", console=console, transient=True, disable=not (many and console.is_terminal)
    ):
        data, kind = member.read(), kind_of(member)
        identity = member.name.rpartition("/")[2].lower(), hashlib.sha256(data).digest()
        if identity in seen:  # An archive often lies beside the folder that it was unpacked into.
            skips["second copy of a file"] += 1
            continue
        seen.add(identity)
        try:
            if kind == "POT":
                glyphs.add(member.name, *read_pot(data, skips), skips)
            else:
                lines.add(member.name, LINE_READERS[kind](data, skips), skips)
        except Malformed as error:
            raise UserError(f"{member.location} is not a whole {kind} file: {error}. Replace or remove it.") from None
    glyphs.finish()
    lines.finish()
    (folder / "summary.json").write_text(json.dumps({"digest": ink_digest(folder), "skips": skips}))


def ink_digest(folder: Path) -> str:
    """Of the ink and labels alone, so that file names, line endings and the like change nothing."""
    digest = hashlib.sha256()
    for file in sorted(folder.glob("*/*")):
        if file.name != "bank.json":
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()
