"""CASIA DGRL: a scanned page, as one grey bitmap for each line."""

from collections import Counter

import cv2
import numpy as np

from synthgen.renderers.arrays import Grey
from synthgen.renderers.ink.formats.binary import Cursor, MalformedFile, RawLine, casia_label

MAX_LINE_PIXELS = 20_000_000  # a whole A4 page at CASIA's 300 dpi has 9 million


def read_dgrl(data: bytes, skips: Counter[str]) -> list[RawLine]:
    from synthgen.renderers.ink.tracing import trace  # scikit-image is slow to import, and only scans need it

    cursor = Cursor(data)
    code_length = cursor.casia_header((b"DGR", b"DGRL"), tail_size=2)
    if (bits := cursor.number("H", "the bits per pixel")) != 8:
        raise MalformedFile(cursor.offset - 2, f"pixels have {bits} bits where 8 are expected")
    cursor.take(8, "the page's size")
    entries = [read_entry(cursor, code_length) for _ in range(cursor.number("I", "the number of lines"))]
    cursor.finish()

    lines = []
    for codes, grey in entries:
        if (label := casia_label(codes, code_length, skips)) is None:
            continue
        if grey.size and (strokes := trace(ink_of(grey))):
            lines.append(RawLine(label, strokes))
        else:
            skips["line with no ink"] += 1
    return lines


def read_entry(cursor: Cursor, code_length: int) -> tuple[bytes, Grey]:
    codes = cursor.take(code_length * cursor.number("I", "a label's length"), "a label")
    cursor.take(8, "a line's position")
    height, width = cursor.number("I", "a line's height"), cursor.number("I", "a line's width")
    if max(height * width, height, width) > MAX_LINE_PIXELS:
        raise MalformedFile(cursor.offset - 8, f"a line of {width} x {height} is over {MAX_LINE_PIXELS:,} pixels")
    return codes, np.frombuffer(cursor.take(height * width, "a line's bitmap"), np.uint8).reshape(height, width)


def ink_of(grey: Grey) -> Grey:
    """CASIA has whitened the paper, so a low threshold keeps faint strokes. Comparing each pixel with its
    surroundings as well keeps close strokes apart."""
    darkness = 255 - grey.astype(np.float32)
    pen = float(np.median(darkness[darkness > 0])) if darkness.any() else 255
    near, around = (cv2.GaussianBlur(darkness, (0, 0), sigma) for sigma in (0.8, 2.5))
    return ((near > 0.3 * pen) & (near > 0.9 * around)).astype(np.uint8)
