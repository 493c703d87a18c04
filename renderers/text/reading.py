"""Finds the files of `--text`, and reads the text of each: prose, or one column of a table."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

from synthgen.configs.base import decode_text
from synthgen.configs.errors import UserError
from synthgen.renderers.files import Member, is_litter, walk
from synthgen.renderers.split_names import split_of
from synthgen.renderers.splits import is_test_name, split_off_tests
from synthgen.renderers.text import delimited, json_tables
from synthgen.renderers.text.columns import FILE, SAMPLE_ROWS, Table, mostly_match, text_column
from synthgen.renderers.text.label_lists import label_list
from synthgen.renderers.text.markup import binary_kind, markup_kind

MAX_FILE_BYTES = 512 << 20
SUFFIXES = (".txt", ".text", ".md", ".lst", ".list", ".gt", ".lab", *delimited.SUFFIXES, *json_tables.SUFFIXES)
DOCUMENTATION_NAMES = {"readme", "license", "licence", "copying", "notice", "changelog", "citation", "requirements"}
WHOLE_LINES = "0"  # as a text column
PLACEHOLDERS = {"###", "TEMPORARY", "待识别", "NULL", "NaN", "#N/A", "\\N"}  # for a missing or illegible text


def is_collection(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


@dataclass(frozen=True)
class TextSource:
    path: Path
    files: list[Member]
    test_files: list[Member]  # Their sentences are left out of `files`.


def find_text_files(path: Path, encoding: str, skips: Counter[str]) -> TextSource:
    if not path.is_file() and not path.is_dir():
        problem = "is not a plain file" if path.exists() else "does not exist"
        raise UserError(f"--text {path} {problem}. Give a text file, a table, or a folder or zip of them.")
    if not is_collection(path):
        members, tests = [Member.of(path)], sibling_tests(path)
    else:
        left_out: Counter[str] = Counter()
        found = walk(path, SUFFIXES, left_out, encoding)
        members = [member for member in found if PurePosixPath(member.name).stem.lower() not in DOCUMENTATION_NAMES]
        left_out["readme or licence"] = len(found) - len(members)
        members, tests = split_off_tests(path, members, left_out)
        skips.update({f"text: {reason}": count for reason, count in (+left_out).items()})
        if not members:
            reasons = "; ".join(f"{reason}: {count:,}" for reason, count in (+left_out).items()) or "it is empty"
            raise UserError(f"{path} holds no .txt, .csv, .tsv or .jsonl file to use ({reasons}). Give --text a file.")
    for member in members:
        if member.size > MAX_FILE_BYTES:
            raise UserError(f"{member.location} is over {MAX_FILE_BYTES >> 20} MiB. Split it into a folder of parts.")
    return TextSource(path, members, tests)


def sibling_tests(file: Path) -> list[Member]:
    """The test files of the same type beside a file, such as Common Voice's test.tsv beside validated.tsv."""
    if is_test_name(file):
        return []
    siblings = (other for other in sorted(file.parent.glob("*")) if other.suffix.lower() == file.suffix.lower())
    return [
        Member.of(other)
        for other in siblings
        if split_of(other.name) == "test" and not is_litter(other.name) and other.is_file()
    ]


class TextFile:
    """Raises UserError at once for a file that cannot be used, so that none is half read."""

    def __init__(self, member: Member, encoding: str, column: str | None, skips: Counter[str]) -> None:
        location, suffix = member.location, PurePosixPath(member.name).suffix.lower()
        text = read_member(member, encoding)
        self._lines, self._skips = text.split("\n"), skips
        self._values: Iterable[str] | None = None
        if column == WHOLE_LINES:
            return
        table: Table | None = (
            json_tables.json_table(text, self._lines, suffix, location, skips)
            or label_list(self._lines, skips)
            or delimited.delimited_table(self._lines, suffix, column, skips)
        )
        if table is None or not (table.has_header or column or suffix in json_tables.SUFFIXES):
            refuse_markup(self._lines, suffix, location)
        if table is not None and table.sample:
            name = text_column(table, column, location)
            refuse_markup(table.sample[name], "", f"The text of {location}")
            self._values = table.read(name)
        elif table is not None:
            self._values = []

    @property
    def is_table(self) -> bool:
        return self._values is not None

    def lines(self) -> Iterator[str]:
        if self._values is None:
            yield from self._lines
        for value in self._values or ():
            if value.strip() in PLACEHOLDERS:
                self._skips["text: cell marked as missing or illegible"] += 1
            else:
                yield from value.splitlines()


def read_member(member: Member, encoding: str) -> str:
    data = member.read()
    if kind := binary_kind(data):
        raise UserError(f"{member.location} is {kind}")
    text = decode_text(data, member.location, encoding)
    if 20 * text.count("\0", 0, 1 << 16) > min(len(text), 1 << 16):
        raise UserError(f"{member.location} is not text. If it is UTF-16 with no mark, give --encoding utf-16-le.")
    return text.replace("\ufeff", "")  # Joined files keep their marks.


def refuse_markup(lines: Iterable[str], suffix: str, name: str) -> None:
    head = list(islice(filter(str.strip, lines), SAMPLE_ROWS))
    if mostly_match(head, FILE) and not any("\t" in line or "," in line for line in head):
        raise UserError(f"{name} is a list of file names. Give --text the labels, or prose.")
    if kind := markup_kind(head, suffix):
        raise UserError(
            f"{name} is {kind}, not plain text. Save its sentences alone, one on each line, and give --text that file. "
            "--text-column 0 takes its lines as they are."
        )
