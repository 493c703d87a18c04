"""CASIA WPTT: a page of pen strokes, and the lines that they belong to."""

from collections import Counter

import numpy as np

from synthgen.renderers.ink.formats.binary import Cursor, MalformedFile, RawLine, casia_label
from synthgen.renderers.ink.strokes import Strokes


def read_wptt(data: bytes, skips: Counter[str]) -> list[RawLine]:
    cursor = Cursor(data)
    code_length = cursor.casia_header((b"WPTT",), tail_size=20)
    cursor.take(20 + 8, "the data type, sample length and page index")
    count = cursor.number("I", "the number of strokes")
    strokes = [cursor.take(4 * cursor.number("H", "a stroke's length"), "a stroke") for _ in range(count)]
    entries = [read_entry(cursor, count, code_length) for _ in range(cursor.number("H", "the number of lines"))]
    cursor.finish()

    uses = Counter(index for indices, _ in entries for index in indices)
    skips += Counter({"stroke that is in no line": count - len(uses)})
    lines = []
    for indices, codes in entries:
        if (label := casia_label(codes, code_length, skips)) is None:
            continue
        if any(uses[index] > 1 for index in indices):
            skips["line with a stroke that is listed twice"] += 1
        elif inked := [strokes[index] for index in indices if strokes[index]]:
            points = np.frombuffer(b"".join(inked), "<u2").reshape(-1, 2).astype(np.float32)
            lines.append(RawLine(label, Strokes(points, np.array([len(stroke) // 4 for stroke in inked]))))
        else:
            skips["line with no ink"] += 1
    return lines


def read_entry(cursor: Cursor, strokes: int, code_length: int) -> tuple[list[int], bytes]:
    """A line's stroke numbers and its character codes."""
    start = cursor.offset
    listed = cursor.take(2 * cursor.number("H", "a line's number of strokes"), "a line's list of strokes")
    indices = np.frombuffer(listed, "<u2").tolist()
    if indices and max(indices) >= strokes:
        raise MalformedFile(start, f"a line names stroke {max(indices)} of {strokes}")
    return indices, cursor.take(code_length * cursor.number("H", "a label's length"), "a label")
