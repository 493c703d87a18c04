"""Test splits that are marked inside a file: by a column such as `split`, or by a JSON key `test` beside `train`."""

from collections.abc import Sequence
from typing import Any

from synthgen.renderers.split_names import split_of

SPLIT_COLUMNS = ("split", "subset", "partition", "set", "usage", "data_split", "dataset_split", "划分")


def split_column(header: Sequence[str]) -> int | None:
    return next((place for place, name in enumerate(header) if name.strip().casefold() in SPLIT_COLUMNS), None)


def is_test_row(row: Sequence[Any], column: int | None) -> bool:
    cell = row[column] if column is not None and column < len(row) else None
    # A longer cell is a sentence that happens to hold the word.
    return isinstance(cell, str) and len(cell.split()) <= 2 and split_of(cell) in ("test", "maybe")


def without_test_records(value: Any, tests: list[Any]) -> Any:
    """A JSON value without its test parts, which are added to `tests`."""
    if isinstance(value, list):
        return [without_test_records(item, tests) for item in value]
    if not isinstance(value, dict):
        return value
    if is_test_row(list(value.values()), split_column(list(value))):
        tests.append(value)
        return {}
    splits = {key: split_of(key) for key, item in value.items() if isinstance(item, list | dict)}
    held = [key for key, split in splits.items() if split == "test"] if "train" in splits.values() else []
    tests += (value[key] for key in held)
    return {key: without_test_records(item, tests) for key, item in value.items() if key not in held}
