"""The user's text files, cut into labels once and then read from the cache by number."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import pyarrow as pa

from synthgen.configs.base import read_text
from synthgen.configs.errors import UserError
from synthgen.renderers.cache import cached, content_digest
from synthgen.renderers.files import Member, clean_name
from synthgen.renderers.text.alphabet import Alphabet
from synthgen.renderers.text.cleaning import clean
from synthgen.renderers.text.missing import describe_missing
from synthgen.renderers.text.order import shuffled
from synthgen.renderers.text.splitting import WORD, split_line

FORMAT = 4  # Raise it when cleaning or splitting changes.
MAX_FILE_BYTES = 512 << 20
SCHEMA = pa.schema({"label": pa.string()})
BATCH_LABELS = 1 << 16


class Corpus:
    def __init__(self, paths: Sequence[Path], alphabet: Alphabet, limit: int, seed: int) -> None:
        members = [text_file(path) for path in paths]
        key = f"{FORMAT}/{limit}/{alphabet.digest}/{content_digest(members)}"
        folder = cached("text", key, lambda folder: build(folder, paths, alphabet, limit))
        summary = json.loads((folder / "summary.json").read_text())
        self.digest: str = summary["digest"]
        self.skips: dict[str, int] = summary["skips"]
        self.missing: Counter[str] = Counter(summary["missing"])
        self.notices: list[str] = []
        self.provenance = [
            {"name": member.name, "kind": "text", "count": count, "licence": "Your own text: its licence applies."}
            for member, count in zip(members, summary["counts"], strict=True)
        ]
        self._key = f"{seed}/text"
        self._labels = pa.ipc.open_file(pa.memory_map(str(folder / "labels.arrow"))).read_all()["label"]

    def label(self, position: int) -> str:
        return self._labels[shuffled(position, len(self._labels), self._key)].as_py()


def text_file(path: Path) -> Member:
    if not path.is_file():
        problem = "is not a plain file" if path.exists() else "does not exist"
        raise UserError(f"--text {path} {problem}. Give a UTF-8 file with a sample on each line.")
    size = path.stat().st_size
    if size > MAX_FILE_BYTES:
        raise UserError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB. Split it and give --text for each part.")
    return Member(clean_name(path.name), path, size)


def build(folder: Path, paths: Sequence[Path], alphabet: Alphabet, limit: int) -> None:
    skips: Counter[str] = Counter()
    missing: Counter[str] = Counter()
    counts, digest = [], hashlib.sha256()
    with (folder / "labels.arrow").open("wb") as file, pa.ipc.new_file(file, SCHEMA) as writer:
        for path in paths:
            lines = read_text(path).split("\n")
            labels = (label for line in lines for label in line_labels(clean(line), alphabet, limit, skips, missing))
            counts.append(0)
            while batch := list(islice(labels, BATCH_LABELS)):
                writer.write_batch(pa.record_batch([batch], schema=SCHEMA))
                digest.update("\n".join([*batch, ""]).encode())
                counts[-1] += len(batch)
            if not counts[-1]:
                cause = (
                    f"there is no ink for {describe_missing(missing)}" if missing else "no line of it can be written"
                )
                raise UserError(f"{path} has no usable text: {cause}. Give other --text, or --ink that covers it.")
    summary = {"counts": counts, "skips": skips, "missing": missing}
    (folder / "summary.json").write_text(json.dumps(summary | {"digest": digest.hexdigest()}))


def line_labels(line: str, alphabet: Alphabet, limit: int, skips: Counter[str], missing: Counter[str]) -> Iterator[str]:
    parts = [line]
    if not alphabet.characters.issuperset(line):
        lacking = [character for character in line if character not in alphabet.characters]
        missing.update(lacking)
        skips["text: character with no ink"] += len(lacking)
        parts = writable_parts(line, set(lacking)) if 2 * len(lacking) <= len(line.replace(" ", "")) else []
        if not parts:
            skips["text: line with too little ink"] += 1
    for part in parts:
        for label in split_line(part, limit):
            if alphabet.writers_of(label):
                yield label
            else:
                skips["text: no one writer has all its characters"] += 1


def writable_parts(line: str, lacking: set[str]) -> list[str]:
    """The stretches between characters with no ink. A word goes whole, and leftover punctuation is no label."""
    line = WORD.sub(lambda word: word[0] if lacking.isdisjoint(word[0]) else "\n", line)
    stretches = line.translate(dict.fromkeys(map(ord, lacking), "\n")).split("\n")
    return [stretch.strip() for stretch in stretches if any(map(str.isalnum, stretch))]
