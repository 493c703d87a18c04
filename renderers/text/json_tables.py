"""JSON and JSON Lines as tables. A column is a key, with the keys above it: `lines.text`."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from synthgen.configs.errors import UserError
from synthgen.renderers.split_columns import without_test_records
from synthgen.renderers.text.columns import FILE, MALFORMED, SAMPLE_ROWS, TEST_ROW, TEXT_NAMES, Table

SUFFIXES = (".json", ".jsonl", ".ndjson")
OPENING = re.compile(r"""\s*(\{\s*["']|\[\s*(\{|\[\s*["\d]|"))""")
ID_KEY = re.compile(r"\d+|.*\d\d.*")
MAX_KEYS = 50  # An object with more maps ids to values.
decode = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).decode  # 7.50 stays as it is written


def json_table(text: str, lines: Sequence[str], suffix: str, location: str, skips: Counter[str]) -> Table | None:
    head = list(islice(filter(str.strip, lines), SAMPLE_ROWS))
    declared = suffix in SUFFIXES
    records = [record for record in map(parsed, head) if isinstance(record, dict | list) or (declared and record)]
    if len(head) > 1 and 2 * len(records) >= len(head) and (declared or any(map(OPENING.match, head))):
        if (whole := parsed(text)) is None:
            return table_of(records, lambda: line_records(lines, skips), skips)
    elif not declared and not OPENING.match(text):
        return None
    else:
        try:
            whole = decode(text)
        except (json.JSONDecodeError, RecursionError) as error:
            if not head or (not declared and records):  # prose that begins with a line of JSON
                return None
            place = f" (line {error.lineno})" if isinstance(error, json.JSONDecodeError) else ""
            raise UserError(f"{location} is not valid JSON{place}. Mend it, or save its text as a .txt file.") from None
    rows = whole if isinstance(whole, list) else [whole]
    return table_of(rows[:SAMPLE_ROWS], lambda: iter(rows), skips)


def parsed(text: str) -> Any:
    try:
        return decode(text)
    except (json.JSONDecodeError, RecursionError):
        return None


def line_records(lines: Sequence[str], skips: Counter[str]) -> Iterator[Any]:
    for line in filter(str.strip, lines):
        if (record := parsed(line)) is None:
            skips[MALFORMED] += 1
        else:
            yield record


def table_of(first: Sequence[Any], records: Callable[[], Iterator[Any]], skips: Counter[str]) -> Table:
    sample: dict[str, list[str]] = defaultdict(list)
    first_names: dict[tuple[int, str], str] = {}

    @lru_cache(maxsize=1024)
    def column_of(name: str) -> str:
        """`train.text` and `dev.text` are one column."""
        key = name.rpartition(".")[2]
        return first_names.setdefault((name.count("."), key), name) if key in TEXT_NAMES else name

    for name, value in (cell for record in first for cell in cells(record)):
        if len(values := sample[column_of(name)]) < SAMPLE_ROWS:
            values.append(value)

    def read(column: str) -> Iterator[str]:
        def values(record: Any) -> list[str]:
            return [value for name, value in cells(record) if column_of(name) == column]

        held: list[str] = []
        has_others = False
        for record in records():
            tests: list[Any] = []
            kept = values(without_test_records(record, tests))
            if tests:
                held += (Counter(values(record)) - Counter(kept)).elements()
            has_others |= bool(kept)
            yield from kept
        if not has_others:  # The file is a test split, and was given as one.
            yield from held
        elif held:
            skips[TEST_ROW] += len(held)

    return Table(sample, read, has_header=not all(map(str.isdecimal, sample)))


def cells(record: Any) -> Iterator[tuple[str, str]]:
    """A record that is a list has numbered columns, and so has a bare string."""
    if isinstance(record, list) and not any(isinstance(item, dict) for item in record):
        for number, item in enumerate(record, 1):
            yield from leaves(item, str(number))
    else:
        yield from ((name or "1", value) for name, value in leaves(record, ""))


def leaves(value: Any, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, name)
    elif isinstance(value, dict):
        keyed_by_id = len(value) > MAX_KEYS or all(FILE.fullmatch(key) or ID_KEY.fullmatch(key) for key in value)
        for key, item in value.items():
            yield from leaves(item, name if keyed_by_id else f"{name}.{key}".removeprefix("."))
