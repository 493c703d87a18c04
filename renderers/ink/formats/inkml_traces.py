"""The numbers inside an InkML trace, by the grammar of the standard's section 3.2.1."""

import re
from collections.abc import Sequence

import numpy as np

from synthgen.renderers.arrays import Floats

# A value may follow the last with no space, and may start with its encoding: ! plain, ' a step, " a change of step.
VALUE = re.compile(r"""([!'"]?) ?([-+]?) ?((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\#[0-9A-Fa-f]+|[TF*?]) ?""")
POINT = re.compile(f"(?>{VALUE.pattern})+")


def parse_trace(text: str, channels: Sequence[str]) -> Floats:
    """X and Y as (N, 2). Points at which either is unknown (`?`) are dropped."""
    columns = channels.index("X"), channels.index("Y")
    points = [" ".join(point.split()) for point in text.split(",") if point.strip()]
    rows = [VALUE.findall(point) if POINT.fullmatch(point) else [] for point in points]
    # Undeclared channels are accepted if every point has them. Otherwise a comma is missing.
    most = max(len(channels), min(map(len, rows), default=0))
    for point, row in zip(points, rows, strict=True):
        if not max(columns) < len(row) <= most:
            raise ValueError(f"{point[:40]!r} is not a point")
    known = [row for row in rows if all(row[column][2] != "?" for column in columns)]
    return np.array([decode([row[column] for row in known]) for column in columns]).T


def decode(values: list[tuple[str, str, str]]) -> list[float]:
    """One channel. An encoding holds until the next is given, and `*` repeats the last value in that encoding."""
    positions, encoding, position, step, change = [], "!", 0.0, 0.0, 0.0
    for prefix, sign, digits in values:
        encoding = prefix or encoding
        number = {"!": position, "'": step, '"': change}[encoding] if digits == "*" else parse_number(sign, digits)
        new_step = number - position if encoding == "!" else number if encoding == "'" else step + number
        position, step, change = position + new_step, new_step, new_step - step
        positions.append(position)
    return positions


def parse_number(sign: str, digits: str) -> float:
    try:
        return float.fromhex(sign + digits[1:]) if digits[0] == "#" else float(sign + digits)
    except (ValueError, OverflowError):
        raise ValueError(f"{digits[:40]!r} is not a coordinate") from None
