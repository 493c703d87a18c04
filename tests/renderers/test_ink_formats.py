import re
import struct
import tracemalloc
from collections import Counter

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ink_files import box, dgrl, inkml, pot, pot_writer, row_of_boxes, save, traces, truth, wptt, wptt_page

from synthgen.configs.errors import UserError
from synthgen.renderers.ink.describe import describe_ink, example_lines
from synthgen.renderers.ink.formats.binary import MalformedFile
from synthgen.renderers.ink.formats.dgrl import read_dgrl
from synthgen.renderers.ink.formats.inkml import read_inkml
from synthgen.renderers.ink.formats.pot import read_pot
from synthgen.renderers.ink.formats.wptt import read_wptt
from synthgen.renderers.ink.normalise import UnusableLine, normalise_line
from synthgen.renderers.ink.placement import place_glyphs
from synthgen.renderers.ink.strokes import Strokes

CHARACTERS = "啊一國镕A9,。“"
LABELS = st.text(CHARACTERS, min_size=1, max_size=5)


def strokes_up_to(largest):
    point = st.tuples(st.integers(0, largest), st.integers(0, largest))
    return st.lists(st.lists(point, min_size=1, max_size=4), min_size=1, max_size=3)


def as_lists(strokes):
    return [list(map(tuple, stroke.tolist())) for stroke in strokes.split()]


def scan():
    """A cross, a ring and a dot."""
    grey = np.full((44, 110), 255, np.uint8)
    cv2.line(grey, (4, 22), (40, 22), 60, 3)
    cv2.line(grey, (22, 4), (22, 40), 60, 3)
    cv2.circle(grey, (68, 22), 16, 60, 3)
    return cv2.circle(grey, (100, 36), 2, 60, -1)


SAMPLES = {
    "POT": (read_pot, pot_writer("啊A。")),
    "WPTT": (read_wptt, wptt_page("天气A", "很好")),
    "DGRL": (read_dgrl, dgrl([("十〇.", scan()[::4, ::4]), ("十", scan()[::4, :44:4])])),
    "InkML": (read_inkml, inkml(truth("ab"), traces(row_of_boxes(2)))),
}


@given(st.lists(st.tuples(st.sampled_from(CHARACTERS), strokes_up_to(32767)), min_size=1, max_size=4))
def test_pot_round_trip(glyphs):
    characters, ink = read_pot(pot(glyphs), Counter())
    assert [(character, as_lists(ink[record])) for record, character in enumerate(characters)] == glyphs


@given(st.lists(st.tuples(LABELS, strokes_up_to(65535)), max_size=3), st.binary(max_size=9), st.booleans())
def test_wptt_round_trip(lines, illustration, reverse):
    read = read_wptt(wptt(lines, illustration, reverse), Counter())
    assert [(line.label, as_lists(line.strokes)) for line in read] == lines


@given(st.lists(LABELS, max_size=3), st.sampled_from([b"DGR", b"DGRL"]))
def test_dgrl_round_trip(labels, magic):
    assert [line.label for line in read_dgrl(dgrl([(label, scan()) for label in labels], magic), Counter())] == labels


def test_the_published_pot_tags():
    body = struct.pack("<H6h", 1, 5, 6, -1, 0, -1, -1)
    assert read_pot(b"\x14\0\xa1\xb0\0\0" + body + b"\x14\0\0\x41\0\0" + body, Counter())[0] == ["啊", "A"]


def test_pot_glyphs_without_label_or_ink_are_counted():
    skips = Counter()
    characters, ink = read_pot(pot([("?", box(0, 0, 9, 9)), ("天", []), ("气", [[], [(1, 2)]])]), skips)
    assert (characters, as_lists(ink[0])) == (["气"], [[(1, 2)]])
    assert skips == {"label that is not GBK": 1, "glyph with no ink": 1}


def test_lines_that_cannot_be_labelled_truly_are_counted():
    skips = Counter()
    data = wptt([("天?", box(0, 0, 9, 9)), ("", box(0, 0, 9, 9)), ("气", []), ("好 A", box(0, 0, 9, 9))])
    assert [line.label for line in read_wptt(data, skips)] == ["好 A"]
    assert skips == {"line with unlabelled ink": 1, "line with no label": 1, "line with no ink": 1}
    assert read_dgrl(dgrl([("十?", scan())]), skips) == []
    assert skips["line with unlabelled ink"] == 2


def test_lines_that_share_a_stroke_are_both_left_out():
    data, skips = bytearray(wptt_page("天", "气")), Counter()
    data[-6:-4] = b"\0\0"
    assert read_wptt(bytes(data), skips) == []
    assert skips == {"line with a stroke that is listed twice": 2, "stroke that is in no line": 1}


def test_tracing_follows_the_middle_of_every_mark():
    (line,) = read_dgrl(dgrl([("十〇.", scan())]), Counter())
    drawn = np.zeros((44, 110), np.uint8)
    for stroke in line.strokes.split():
        cv2.polylines(drawn, [np.rint(np.vstack([stroke, stroke[-1:]]) - 1).astype(np.int32)], False, 1)
    assert (scan()[drawn > 0] < 255).all()
    assert cv2.dilate(drawn, np.ones((9, 9), np.uint8))[scan() < 255].all()
    assert cv2.connectedComponents(drawn)[0] - 1 == 3


@pytest.mark.parametrize("kind", SAMPLES)
def test_every_truncation_is_refused(kind):
    read, data = SAMPLES[kind]
    between_records = {len(data) // 3, len(data) // 3 * 2} if kind == "POT" else set()  # still a whole POT file
    for size in set(range(len(data))) - between_records:
        with pytest.raises(MalformedFile) as refusal:
            read(data[:size], Counter())
        assert 0 <= int(re.match(r"at byte (\d+)", str(refusal.value))[1]) <= size


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", SAMPLES)
@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 10_000), st.sampled_from(b"\0\1\x7f\xff9<,e")), min_size=1, max_size=3))
def test_a_mutated_file_is_refused_or_read_soundly(kind, changes):
    read, data = SAMPLES[kind]
    mutated = bytearray(data)
    for position, value in changes:
        mutated[position % len(data)] = value
    try:
        result = read(bytes(mutated), Counter())
        if kind == "POT":
            labels, inks = result[0], [place_glyphs(*result)[0]] if result[0] else []
        else:
            labels, inks = (
                [line.label for line in result],
                [normalise_line(line.strokes, len(line.label)) for line in result],
            )
    except (MalformedFile, UnusableLine):
        return
    assert all(label and label.isprintable() for label in labels)
    assert all(np.isfinite(ink.points).all() and ink.lengths.sum() == len(ink.points) for ink in inks)


@pytest.mark.parametrize("kind", ["POT", "WPTT", "DGRL"])
def test_no_count_in_a_file_causes_a_large_allocation(kind):
    read, data = SAMPLES[kind]
    read(data, Counter())
    refused = 0
    tracemalloc.start()
    for start in range(100):
        try:
            read(data[:start] + b"\xff\xff\xff\x7f" + data[start + 4 :], Counter())
        except MalformedFile:
            refused += 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert refused > 10
    assert peak < 2 << 20


@pytest.mark.parametrize("suffix", ["pot", "wptt", "dgrl", "inkml"])
@pytest.mark.parametrize("data", [b"", b"\x89PNG\r\n\x1a\n" * 9000, b"Not ink at all.\n" * 9000], ids=len)
def test_a_foreign_file_is_named_with_its_offset(tmp_path, suffix, data):
    with pytest.raises(UserError, match=rf"all\.zip/in/bad\.{suffix} .* at byte \d+"):
        describe_ink(save(tmp_path / "all.zip", {f"in/bad.{suffix}": data}))


@pytest.mark.parametrize("degrees", [-12, 0, 4])
def test_sloping_lines_are_levelled_and_scaled(tmp_path, degrees):
    page = save(tmp_path / "001-P16.wptt", wptt([("字" * 30, row_of_boxes(30, slope=np.radians(degrees)))]))
    (line,) = example_lines(page, 5)
    assert (line.label, line.writer) == ("字" * 30, "001")
    assert line.strokes.points.min(axis=0).tolist() == [0, 0]
    assert line.strokes.points.max(axis=0) == pytest.approx([35.8, 1], rel=0.06)
    assert line.strokes.points[0, 0] < 0.1


@pytest.mark.parametrize(
    ("strokes", "characters", "reason"),
    [
        (row_of_boxes(8, slope=np.pi / 2), 8, "vertical"),
        (row_of_boxes(30), 4, "does not fit"),
        (row_of_boxes(1), 30, "does not fit"),
        ([[(5, 5)]], 1, "does not fit"),
        ([*row_of_boxes(20), [(900, 9000)]], 20, "far above or below"),
        (row_of_boxes(200), 200, "over 200"),
    ],
)
def test_what_is_no_single_line_is_left_out(strokes, characters, reason):
    with pytest.raises(UnusableLine, match=reason):
        normalise_line(Strokes.of(strokes), characters)


def test_a_lone_flat_character_stays_flat():
    width, height = normalise_line(Strokes.of([[(0, 0), (100, 4)]]), 1).points.max(axis=0)
    assert 0.8 < width < 2
    assert height < 0.1


def test_real_files(real_data):
    writer = describe_ink(real_data / "casia/001.pot")
    assert (writer["writers"], writer["glyphs"], writer["characters"], writer["skips"]) == (1, 4037, 4037, {})
    lines = example_lines(real_data / "casia/006-P16.dgrl", 99)
    assert len(lines) == 10
    assert lines[0].label.startswith("2006年8月,")
    for line in lines:
        width, height = line.strokes.points.max(axis=0)
        assert 0.9 < width / len(line.label) < 1.5
        assert 1 < height < 1.7
