"""CSV, TSV and lists such as path<TAB>text, told from prose that merely has commas or tabs."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from synthgen.renderers.split_columns import is_test_row, split_column
from synthgen.renderers.text import columns
from synthgen.renderers.text.columns import (
    ADDRESS,
    CODE,
    FILE,
    MAJORITY,
    NUMBER,
    SAMPLE_ROWS,
    Table,
    mostly_match,
    plain_name,
)

DELIMITERS = "\t;|,"  # The likeliest in prose comes last.
LONG_DELIMITERS = ("_!_", " ||| ", " +++$+++ ")  # of the Toutiao, Moses and Cornell corpora
SUFFIXES = (".csv", ".tsv", ".tab")
KNOWN_NAMES = columns.TEXT_NAMES | columns.WEAK_NAMES | columns.KEY_NAMES
TITLE_ROWS = 10  # that may stand above a header
TAB_ROWS = 20  # This many lines with the same number of tabs are no accident.
SPACED_QUOTES = re.compile(r' +"((?:[^"\\]|\\.|"")*)"\s*')
RULE = re.compile(r"\s*:?-{3,}:?\s*")  # under the header of a Markdown table
csv.field_size_limit(1 << 30)  # A cell may hold a whole article.

Row = list[str]


@dataclass(frozen=True)
class Layout:
    delimiter: str
    start: int  # the rows above the body
    header: Row | None
    body: list[Row]  # its first rows
    width: int

    def column(self, place: int) -> list[str]:
        return [row[place].strip() for row in self.body if len(row) >= self.width]


def delimited_table(lines: Sequence[str], suffix: str, wanted: str | None, skips: Counter[str]) -> Table | None:
    declared = suffix in SUFFIXES
    head = list(islice(filter(str.strip, lines), SAMPLE_ROWS))
    for delimiter in LONG_DELIMITERS:
        if sum(delimiter in line for line in head) > MAJORITY * len(head):
            lines, declared = [line.replace(delimiter, "\t") for line in lines], True
    layouts = [layout for delimiter in DELIMITERS if (layout := find_layout(lines, delimiter, wanted, declared))]
    evident = [layout for layout in layouts if layout.header] or [layout for layout in layouts if has_keys(layout)]
    if not evident and (declared or (wanted or "").isdecimal()):
        evident = [layout for layout in layouts if not is_spaced(layout) and (suffix != ".tsv" or is_tabbed(layout))]
    if not evident:
        return single_column(lines, wanted, declared)
    layout = evident[0]
    header = [cell.strip() for cell in layout.header or [""] * layout.width]
    names = [cell if cell and header.count(cell) == 1 else f"{cell} {n}".strip() for n, cell in enumerate(header, 1)]
    sample = {name: layout.column(place) for place, name in enumerate(names)}
    return Table(sample, lambda name: read_column(lines, layout, names.index(name), skips), layout.header is not None)


def parse(lines: Sequence[str], delimiter: str) -> Iterator[Row]:
    """The rows that are not blank. Where quotes are not paired as in CSV, no cell runs on past its line."""

    def quoted(lines: Iterable[str]) -> Iterator[Row]:
        return csv.reader((line + "\n" for line in lines), delimiter=delimiter, strict=True)

    def one_row(line: str) -> Row:
        try:
            return next(quoted([line]), [])
        except csv.Error:
            return line.split(delimiter)

    try:  # Common Voice leaves quotes bare, and two of them would swallow the rows between.
        is_csv = not any("\n" in cell and "\t" in cell for row in quoted(lines) for cell in row)
    except csv.Error:
        is_csv = False
    return (row for row in (quoted(lines) if is_csv else map(one_row, lines)) if any(map(str.strip, row)))


def first_rows(lines: Sequence[str], delimiter: str) -> list[Row]:
    end = 4 * SAMPLE_ROWS
    quotes = sum(line.count('"') for line in lines[:end])
    while quotes % 2 and end < min(len(lines), 40 * SAMPLE_ROWS):  # to the end of a cell of several lines
        quotes, end = quotes + lines[end].count('"'), end + 1
    return list(islice(parse(lines[:end], delimiter), SAMPLE_ROWS))


def find_layout(lines: Sequence[str], delimiter: str, wanted: str | None, declared: bool) -> Layout | None:
    rows = first_rows(lines, delimiter)
    for start, row in enumerate(rows[:TITLE_ROWS], 1):
        if is_header(row, wanted):
            body = [row for row in rows[start:] if not is_comment(row)]
            full = sum(len(cells) >= len(row) for cells in body)
            if declared or (body and full >= 0.75 * len(body)):
                return Layout(delimiter, start, row, body, len(row))
    start = next((place for place, row in enumerate(rows[:TITLE_ROWS]) if sum(map(bool, row)) > 1), 0)
    body = [row for row in rows[start:] if not is_comment(row)]
    split = [row for row in body if len(row) > 1]
    if not split or start > len(body):
        return None
    # A line with one cell is an id with no label, or a stray note. Many notes make prose, unless files are listed.
    notes = sum(len(row) == 1 and not mostly_match(row, FILE, CODE, NUMBER) for row in body)
    if notes > (0.5 if mostly_match([row[0] for row in split], FILE) else 1 - MAJORITY) * len(body) or 2 * len(
        split
    ) < len(body):
        return None
    # The last cell may hold the delimiter unquoted, so the width is what nearly every row reaches.
    width = sorted(map(len, split))[len(split) // 10]
    layout = Layout(delimiter, start + 1, body[0][:width], body[1:], width)
    if len(body[0]) == width and has_key_header(layout) and (declared or has_keys(layout)):
        return layout
    return Layout(delimiter, start, None, body, width)


def is_comment(row: Row) -> bool:
    if len(row) == 1:
        return row[0].startswith(("#", "```"))
    return all(RULE.fullmatch(cell) for cell in row if cell)


def is_header(row: Row, wanted: str | None) -> bool:
    names = {plain_name(cell.lstrip("#")) for cell in row} - {""}
    if len(row) < 2 or any(mostly_match([cell], FILE, ADDRESS, NUMBER) for cell in row):
        return False
    if wanted and plain_name(wanted) in names:
        return True
    is_clause = any(re.match(r" \S+ \S|.*[.!?。]$", cell) for cell in row)
    return bool(names & KNOWN_NAMES) and not is_clause


def has_key_header(layout: Layout) -> bool:
    """Whether the first row has a name above a column of files or numbers, or is pandas' `,0,1`."""
    header = layout.header or []
    if [cell for cell in header if cell] == [str(number) for number in range(sum(map(bool, header)))]:
        return True
    keys = (FILE, ADDRESS, CODE, NUMBER)
    return any(
        mostly_match(layout.column(place), *keys) and not mostly_match([cell], *keys)
        for place, cell in enumerate(header)
    )


def is_tabbed(layout: Layout) -> bool:
    return layout.delimiter == "\t"


def is_spaced(layout: Layout) -> bool:
    """Prose has a space after its commas."""
    spaced = sum(row[1].startswith(" ") for row in layout.body if len(row) > 1)
    return layout.delimiter in ",;" and 2 * spaced > len(layout.body)


def has_keys(layout: Layout) -> bool:
    """Whether a column holds what prose does not have on every line: file names, ids or a running number."""
    cells = [layout.column(place) for place in range(layout.width)]
    filled = [values for values in cells if any(values)]
    if len(filled) < 2:
        return False
    if any(mostly_match(values, FILE) for values in (filled[:1] if is_spaced(layout) else filled)):
        return True
    if len(layout.body) < 2 or is_spaced(layout) or not any(map(columns.is_text, filled)):
        return False
    if layout.delimiter in "\t|":
        regular = len(layout.body) >= TAB_ROWS and len(set(map(len, layout.body))) == 1
        return regular or any(
            mostly_match(values, ADDRESS, CODE, NUMBER) or columns.is_categorical(values) for values in filled
        )
    if mostly_match(cells[1], re.compile(r"\d+\D.*")):  # The comma is inside a number: 12,50 €.
        return False
    is_serial = all(map(str.isdecimal, cells[0])) and all(a != b for a, b in pairwise(cells[0]))
    return is_serial or any(mostly_match(values, ADDRESS, CODE, re.compile(r"\d+")) for values in filled)


def read_column(lines: Sequence[str], layout: Layout, place: int, skips: Counter[str]) -> Iterator[str]:
    def rows() -> Iterator[Row]:
        body = islice(parse(lines, layout.delimiter), layout.start, None)
        return (row for row in body if row != layout.header and not is_comment(row))  # Joined files repeat the header.

    split = split_column(layout.header or ())
    if split is not None and all(is_test_row(row, split) for row in rows()):
        split = None  # The file is a test split, and was given as one.
    for row in rows():
        if is_test_row(row, split):
            skips[columns.TEST_ROW] += 1
            continue
        while len(row) > layout.width and not row[-1].strip():
            row.pop()
        if len(row) == layout.width or (is_tabbed(layout) and layout.header and place < len(row) < layout.width):
            yield unquoted(row[place])
        elif len(row) > layout.width == place + 1 and not is_tabbed(layout):
            yield unquoted(layout.delimiter.join(row[place:]))
        else:
            skips[columns.MALFORMED] += 1


def unquoted(cell: str) -> str:
    """The csv module keeps the quotes of a cell that follows a comma and a space, as in ICDAR's `1.png, "text"`."""
    match = SPACED_QUOTES.fullmatch(cell)
    return re.sub(r'["\\](["\\])', r"\1", match[1]) if match else cell


def single_column(lines: Sequence[str], wanted: str | None, declared: bool) -> Table | None:
    """A spreadsheet of one column: its cells may be quoted, and the first may be a header."""
    first = plain_name(next((line for line in lines if line.strip()), "").strip('" ,;'))
    has_header = first == plain_name(wanted or "\0") or (declared and first in KNOWN_NAMES)
    if not declared and not has_header:
        return None
    cells = [",".join(row).rstrip(",") for row in parse(lines, ",")][has_header:]
    return Table({first if has_header else "text": cells[:SAMPLE_ROWS]}, lambda name: cells, has_header)
