"""The numbers inside an InkML trace."""

import re

import numpy as np

from synthgen.renderers.arrays import Floats

# A value may follow the last with no space, and may start with its encoding: ! plain, ' a step, " a change of step.
VALUE = re.compile(r"""\s*([!'"]?)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[TF*?])""")


def parse_trace(text: str, columns: tuple[int, int], channels: int | None) -> Floats:
    """The X and Y columns as (N, 2). `channels` is the most values that a point may have, where the file says."""
    points = [" ".join(point.split()) for point in text.split(",") if point.strip()]
    rows = [VALUE.findall(point) for point in points]
    for point, row in zip(points, rows, strict=True):
        if VALUE.sub("", point) or not max(columns) < len(row) <= (channels or len(rows[0])):
            raise ValueError(f"{point[:40]!r} is not a point")
    trace = np.array([decode([row[column] for row in rows]) for column in columns]).T
    if not (np.abs(trace) < 1e12).all():
        raise ValueError("a coordinate is out of range")
    return trace


def decode(values: list[tuple[str, str]]) -> list[float]:
    """One channel. An encoding holds until the next is given, and `*` repeats the last value in that encoding."""
    positions, encoding, position, step, change = [], "!", 0.0, 0.0, 0.0
    for prefix, text in values:
        encoding = prefix or encoding
        number = {"!": position, "'": step, '"': change}[encoding] if text == "*" else float(text)
        new_step = number - position if encoding == "!" else number if encoding == "'" else step + number
        position, step, change = position + new_step, new_step, new_step - step
        positions.append(position)
    return positions
