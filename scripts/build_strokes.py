"""Converts three open stroke packages, and marks.yaml, into the built-in templates.

npm pack hanzi-writer-data@2.0.1 hersheytext@2.0.0
apt-get source --download-only tegaki-zinnia-simplified-chinese
python scripts/build_strokes.py FOLDER_WITH_THE_THREE_ARCHIVES

Without the folder it converts marks.yaml alone.
"""

import json
import re
import sys
import tarfile
from pathlib import Path

import cv2
import numpy as np
import yaml
from defusedxml import ElementTree

from synthgen.renderers.arrays import Floats
from synthgen.renderers.ink.packed import PackedStrokes
from synthgen.renderers.ink.placement import BASELINE, CAPITAL_HEIGHT
from synthgen.renderers.ink.strokes import Strokes
from synthgen.renderers.ink.typefaces import TEMPLATES, UNITS

Glyphs = dict[str, Strokes]
# The Arphic licence and the LGPL ask that each changed file says how and when it was changed.
OLDER_FORMS = str.maketrans("為偽鎮", "爲僞鎭")  # what the Kai templates show under these codes
NOTICE = "Selected, rescaled and packed for synthgen on 2027-01-01. Sources, changes and licences: NOTICE.md"


def unpack(archive: Path, pattern: str) -> dict[str, bytes]:
    with tarfile.open(archive) as tar:
        wanted = (entry for entry in tar if re.fullmatch(pattern, Path(entry.name).name))
        return {Path(entry.name).stem: stream.read() for entry in wanted if (stream := tar.extractfile(entry))}


def parse_path(path: str) -> Strokes:
    strokes: list[list[Floats]] = []
    for command, numbers in re.findall(r"([A-Z])([^A-Z]*)", path):
        values = np.array(numbers.split(), float)
        if command == "M":
            strokes.append([values])
        elif command == "L":
            strokes[-1].append(values)
        elif command == "C":
            a, b, c, d = strokes[-1][-1], *values.reshape(3, 2)
            t = np.linspace(0, 1, 8)[1:, None]
            strokes[-1].extend((1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d)
        elif command == "O":
            turn = np.linspace(0, 2 * np.pi, 17)
            strokes.append(list(values[:2] - values[2] * np.column_stack([np.sin(turn), np.cos(turn)])))
        else:
            raise ValueError(f"unknown command {command} in {path}")
    return Strokes.of([np.array(stroke) for stroke in strokes])


def on_the_line(glyphs: Glyphs, top: float, foot: float, flip: bool = False) -> Glyphs:
    """Maps y = top to 0 and y = foot to 1, and starts each glyph at x = 0."""
    scale = np.array([-1 if flip else 1, 1]) / (foot - top)
    return {
        character: Strokes((glyph.points - [glyph.points[:, 0].min(), top]) * scale, glyph.lengths)
        for character, glyph in glyphs.items()
    }


def hanzi_on_the_line(glyphs: Glyphs) -> Glyphs:
    low, high = PackedStrokes.of(list(glyphs.values())).bounds()
    return on_the_line(glyphs, float(np.median(low[:, 1])), float(np.median(high[:, 1])))


def read_kai(archive: Path) -> Glyphs:
    files = unpack(archive, r".\.json")
    medians = {name.translate(OLDER_FORMS): json.loads(data)["medians"] for name, data in files.items()}
    return hanzi_on_the_line(
        {name: Strokes.of([np.array(stroke) * [1, -1] for stroke in medians[name]]) for name in sorted(medians)}
    )


def without_brush_entry(stroke: Floats) -> Floats:
    """A brush lands with a short tick down and to the right before the stroke turns; a pen does not. Dots are too
    short to lose theirs, and the level start of a small 口 does not slope down."""
    travelled = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(stroke, axis=0).T))])
    path = stroke[:, 0] + 1j * stroke[:, 1]
    start, sharpest = 0, 20.0
    for corner in np.flatnonzero((travelled > 0) & (travelled < min(0.12, 0.35 * travelled[-1]))):
        head, body = path[corner] - path[0], np.interp(travelled[corner] + 0.1, travelled, path) - path[corner]
        turn = abs(np.angle(body / head, deg=True))
        if travelled[-1] > 0.18 and 5 < np.angle(head, deg=True) < 80 and turn > sharpest:
            start, sharpest = int(corner), turn
    return stroke[start:]


def as_with_a_pen(glyphs: Glyphs) -> Glyphs:
    cut = {name: Strokes.of(list(map(without_brush_entry, glyph.split()))) for name, glyph in glyphs.items()}
    # How high the last stroke starts is all that tells these two from 己.
    return hanzi_on_the_line(cut | {name: glyphs[name] for name in "已巳"})


def read_tomoe(archive: Path) -> Glyphs:
    glyphs: Glyphs = {}
    for entry in ElementTree.fromstring(unpack(archive, r"handwriting-zh_CN\.xml")["handwriting-zh_CN"]):
        strokes = [[(int(p.attrib["x"]), int(p.attrib["y"])) for p in stroke] for stroke in entry.iter("stroke")]
        glyphs.setdefault(entry.findtext("utf8", ""), Strokes.of([np.array(stroke) for stroke in strokes if stroke]))
    return hanzi_on_the_line(glyphs)


def read_font(svg: bytes) -> Glyphs:
    entries = ElementTree.fromstring(svg).iterfind(".//{*}glyph[@d]")
    glyphs = {entry.attrib["unicode"]: parse_path(entry.attrib["d"]) for entry in entries}
    low, high = PackedStrokes.of([glyphs[character] for character in "ABCDEHKLMNORSTUVXZ"]).bounds()
    baseline = float(np.median(low[:, 1]))
    hanzi = (float(np.median(high[:, 1])) - baseline) / CAPITAL_HEIGHT
    glyphs = on_the_line(glyphs, baseline + BASELINE * hanzi, baseline - (1 - BASELINE) * hanzi, flip=True)
    return glyphs | {digit: as_tall_as_a_capital(glyphs[digit]) for digit in "0123456789"}


def as_tall_as_a_capital(glyph: Strokes) -> Strokes:
    """Felix has old-style figures, which nobody writes among hanzi: its 0 would be an o."""
    heights = glyph.points[:, 1]
    points = (glyph.points - [0, heights.max()]) * (CAPITAL_HEIGHT / np.ptp(heights)) ** np.array([0.5, 1])
    return Strokes(points + np.array([0, BASELINE]), glyph.lengths)


def direction_map(glyph: Strokes) -> Floats:
    """How much ink runs in each of four directions near each place of the glyph's box, as a unit vector.
    Unlike the measure that screens fonts, it finds that Tomoe's 匕 is not Kai's."""
    low, size = glyph.points.min(0), np.ptp(glyph.points, axis=0)
    size = np.maximum(size, size.max() / 2)
    planes = np.zeros((4, 48, 48), np.float32)
    for stroke in Strokes((glyph.points - low) / size * 39 + 4, glyph.lengths).split():
        for (x0, y0), (x1, y1) in zip(stroke[:-1].tolist(), stroke[1:].tolist(), strict=True):
            plane = planes[round(np.arctan2(y1 - y0, x1 - x0) / (np.pi / 4)) % 4]
            cv2.line(plane, (round(x0), round(y0)), (round(x1), round(y1)), 1.0)
    planes = planes + 0.35 * (np.roll(planes, 1, 0) + np.roll(planes, -1, 0))
    blurred = np.sqrt([cv2.GaussianBlur(plane, (0, 0), 2.5)[2::4, 2::4] for plane in planes]).ravel()
    blurred -= blurred.mean()
    return blurred / np.linalg.norm(blurred)


def same_characters(hand: Glyphs, reference: Glyphs) -> Glyphs:
    """Tomoe holds some wrong and some Japanese forms. An entry stays if it has the reference's stroke count and
    looks like its own reference, and more so than like any other."""
    names = [name for name in hand if name in reference]
    own, theirs = (np.array([direction_map(glyphs[name]) for name in names]) for glyphs in (hand, reference))
    likeness = own @ theirs.T
    alike = likeness.diagonal() >= np.maximum(likeness.max(axis=1), 0.75)
    return {
        name: hand[name]
        for name, keep in zip(names, alike, strict=True)
        if keep and len(hand[name].lengths) == len(reference[name].lengths)
    }


def save(name: str, glyphs: Glyphs) -> None:
    ink = PackedStrokes.of(list(glyphs.values()))
    steps = np.diff(np.rint(ink.points * UNITS).T, prepend=0).astype(np.int16)  # differences pack smaller
    codes = np.array([ord(character) for character in glyphs], np.uint32)
    lengths, counts = ink.lengths.astype(np.uint8), ink.counts.astype(np.uint8)
    np.savez_compressed(
        TEMPLATES / f"{name}.npz", codes=codes, steps=steps, lengths=lengths, counts=counts, notice=NOTICE
    )
    print(f"{name}: {len(glyphs):,} glyphs")


def convert_packages(archives: Path) -> None:
    kai = read_kai(archives / "hanzi-writer-data-2.0.1.tgz")
    save("kai", as_with_a_pen(kai))
    save("tomoe", same_characters(read_tomoe(archives / "tegaki-zinnia-simplified-chinese_0.3.orig.tar.gz"), kai))
    for name, svg in unpack(archives / "hersheytext-2.0.0.tgz", r"EMS(Tech|Felix)\.svg").items():
        save(name.removeprefix("EMS").lower(), read_font(svg))


def build_marks() -> None:
    marks = yaml.safe_load(Path(__file__).with_name("marks.yaml").read_text(encoding="utf-8"))
    for name, variant in (("round", 0), ("quick", -1)):
        glyphs = on_the_line({mark: parse_path(paths[variant]) for mark, paths in marks.items()}, 0, 100)
        save(f"marks-{name}", {mark: glyph for mark, glyph in glyphs.items() if not mark.isdecimal()})
        save(f"digits-{name}", {mark: glyph for mark, glyph in glyphs.items() if mark.isdecimal()})


if __name__ == "__main__":
    if sys.argv[1:]:
        convert_packages(Path(sys.argv[1]))
    build_marks()
