"""CASIA POT: one writer's isolated characters. Read with whole-file array steps, as there are millions of them."""

from collections import Counter

import numpy as np

from synthgen.renderers.arrays import Ints
from synthgen.renderers.ink.formats.binary import MalformedFile, gbk_character
from synthgen.renderers.ink.packed import PackedStrokes

# The file is a run of 4-byte cells. A record is two cells of header, then points and these two marks.
CELL = 4
STROKE_END, RECORD_END = 0x0000FFFF, 0xFFFFFFFF


def read_pot(data: bytes, skips: Counter[str]) -> tuple[list[str], PackedStrokes]:
    starts, ends = record_cells(data)
    cells = np.frombuffer(data, "<u4")
    in_body = np.ones(len(cells), bool)
    in_body[starts] = in_body[starts + 1] = in_body[ends - 1] = False
    stroke_ends = in_body & (cells == STROKE_END)
    declared = cells[starts + 1] >> 16
    sound = (np.add.reduceat(stroke_ends, starts, dtype=np.int64) == declared) & (cells[ends - 1] == RECORD_END)
    sound &= (stroke_ends[ends - 2] | ~in_body[ends - 2]) & ~np.logical_or.reduceat(
        in_body & (cells == RECORD_END), starts
    )
    if not sound.all():
        raise MalformedFile(int(starts[sound.argmin()]) * CELL, "a record's strokes do not match its header")

    characters = [tag_character(data[start + 2 : start + 6]) for start in (starts * CELL).tolist()]
    labelled = np.array([bool(character) for character in characters])
    is_point = in_body & ~stroke_ends & np.repeat(labelled, ends - starts)
    lengths = np.diff(np.cumsum(is_point)[stroke_ends], prepend=0)
    owners = np.repeat(np.arange(len(starts)), declared)
    counts = np.bincount(owners[lengths > 0], minlength=len(starts))
    skips += Counter(
        {"label that is not GBK": int((~labelled).sum()), "glyph with no ink": int((counts[labelled] == 0).sum())}
    )
    points = cells[is_point].view("<i2").reshape(-1, 2).astype(np.float32)
    kept = [characters[record] for record in np.flatnonzero(counts).tolist()]
    return kept, PackedStrokes(points, lengths[lengths > 0], counts[counts > 0])


def record_cells(data: bytes) -> tuple[Ints, Ints]:
    """The cell where each record starts, and the one after its last."""
    offsets = [0]
    while (offset := offsets[-1]) < len(data) or not offset:
        size = int.from_bytes(data[offset : offset + 2], "little")
        if max(size, 2) > len(data) - offset:
            raise MalformedFile(offset, "a record runs past the end of the file")
        if size < 3 * CELL or size % CELL:
            raise MalformedFile(offset, f"a record cannot be {size} bytes long")
        offsets.append(offset + size)
    cells = np.array(offsets) // CELL
    return cells[:-1], cells[1:]


def tag_character(tag: bytes) -> str:
    """Empty where the tag is not byte-swapped GBK, or is a space."""
    return (gbk_character(tag[1::-1]) or "").strip() if tag[2:] == b"\0\0" else ""
