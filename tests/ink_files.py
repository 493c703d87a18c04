"""Writes ink files field by field from their published layouts, sharing no code with the readers."""

import struct
import zipfile
from xml.sax.saxutils import escape

import numpy as np


def box(left, top, width, height):
    """A rectangle and its diagonal, as two strokes."""
    right, foot = left + width, top + height
    return [[(left, top), (right, top), (right, foot), (left, foot), (left, top)], [(left, top), (right, foot)]]


def row_of_boxes(count, top=3000, slope=0.0, size=100):
    cos, sin = np.cos(slope), np.sin(slope)
    strokes = [stroke for place in range(count) for stroke in box(place * size * 6 // 5, 0, size, size)]
    return [[(round(500 + x * cos - y * sin), round(top + x * sin + y * cos)) for x, y in stroke] for stroke in strokes]


def codes(label):
    """A `?` stands for ink with no label."""
    return b"".join(b"\xff\xff" if character == "?" else character.encode("gbk").ljust(2, b"\0") for character in label)


def pot(glyphs):
    """From (character, strokes) pairs."""
    data = b""
    for character, strokes in glyphs:
        points = [point for stroke in strokes for point in (*stroke, (-1, 0))] + [(-1, -1)]
        body = b"".join(struct.pack("<hh", *point) for point in points)
        data += struct.pack("<H4sH", 8 + len(body), codes(character)[::-1], len(strokes)) + body
    return data


def pot_writer(characters, width=100):
    """Every glyph is a box of this width, by which a test knows the writer."""
    return pot([(character, box(700, 900, width, 100)) for character in characters])


def wptt(lines, illustration=b"a page\0of ink", reverse=False):
    """From (label, strokes) pairs. `reverse` stores the strokes backwards, so that only the lists give their order."""
    strokes = [stroke for _, line in lines for stroke in line]
    data = struct.pack("<i8s", 54 + len(illustration), b"WPTT") + illustration
    data += struct.pack("<20sH20siii", b"GB", 2, b"short", 0, 16, len(strokes))
    for stroke in strokes[::-1] if reverse else strokes:
        data += struct.pack("<H", len(stroke)) + b"".join(struct.pack("<HH", *point) for point in stroke)
    data += struct.pack("<H", len(lines))
    numbers = iter(range(len(strokes))[:: -1 if reverse else 1])
    for label, line in lines:
        data += struct.pack(f"<H{len(line)}HH", len(line), *(next(numbers) for _ in line), len(label)) + codes(label)
    return data


def wptt_page(*labels):
    return wptt([(label, row_of_boxes(len(label), 3000 + 200 * row)) for row, label in enumerate(labels)])


def dgrl(lines, magic=b"DGR"):
    """From (label, grey bitmap) pairs."""
    data = struct.pack("<I8s5s20sHHiii", 41, magic, b"scan!", b"GB", 2, 8, 3000, 2000, len(lines))
    for label, grey in lines:
        data += struct.pack("<i", len(label)) + codes(label) + struct.pack("<4i", 10, -3, *grey.shape) + grey.tobytes()
    return data


def traces(strokes):
    return "\n".join(f"<trace>{', '.join(f'{x} {y}' for x, y in stroke)}</trace>" for stroke in strokes)


def truth(label):
    return f'<annotation type="truth">{escape(label)}</annotation>'


def inkml(*parts):
    return "\n".join(['<ink xmlns="http://www.w3.org/2003/InkML">', *parts, "</ink>"]).encode()


def save(path, data):
    """Bytes or text make a file; a dict of names and bytes makes a zip."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(data, dict):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in data.items():
                archive.writestr(name, content)
    else:
        path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path
