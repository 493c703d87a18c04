"""The images that a list of several splits marks as tests, in a `split` column or under a JSON key `test`."""

import csv
import json
import re
from contextlib import suppress
from typing import Any

from synthgen.renderers.files import Member
from synthgen.renderers.skips import Skips
from synthgen.renderers.split_columns import SPLIT_COLUMNS, is_test_row, split_column, without_test_records
from synthgen.renderers.styles.label_list import Row, json_paths, rows_of

HEAD = 1 << 16  # bytes of a list in which a sign of its splits is looked for
NAMES = "|".join(SPLIT_COLUMNS)
# A split column in the header, or a JSON key that names a split or the column.
SIGN = re.compile(rf'\A[^\n]*?(?<![a-z_])({NAMES})"? *[,;\t\r\n]|"({NAMES}|train\w*|test\w*)"\s*:'.encode(), re.I)


def may_mark_tests(listing: Member) -> bool:
    # Without its zero bytes, UTF-16 matches too.
    return bool(SIGN.search(listing.read_range(0, HEAD).replace(b"\0", b"")))


def marked_rows(text: str) -> list[Row]:
    if text.lstrip().startswith(("{", "[")):
        tests: list[Any] = []
        with suppress(ValueError, RecursionError):  # not JSON after all
            without_test_records(json_records(text), tests)
        return [Row(path) for path in json_paths(json.dumps(tests, ensure_ascii=False))]
    header, *lines = text.split("\n")
    delimiter = max("\t,;", key=header.count)

    def cells(line: str) -> list[str]:
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter=delimiter), [])
        return line.split(delimiter)

    column = split_column(cells(header))
    return rows_of("\n".join(line for line in lines if is_test_row(cells(line), column)), Skips())


def json_records(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text)
    return [json.loads(line) for line in text.split("\n") if line.strip()]
