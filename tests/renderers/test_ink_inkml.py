from collections import Counter

import pytest
from ink_files import inkml, row_of_boxes, save, traces, truth

from synthgen.renderers.ink.formats.binary import MalformedFile
from synthgen.renderers.ink.formats.inkml import read_inkml
from synthgen.renderers.ink.index import InkIndex


def group(*parts):
    return f"<traceGroup>{''.join(parts)}</traceGroup>"


def labels(*parts):
    return [line.label for line in read_inkml(inkml(*parts), Counter())]


def points(*parts):
    (line,) = read_inkml(inkml(truth("a"), *parts), Counter())
    return line.strokes.points.tolist()


@pytest.mark.parametrize("label", ["Привет, мир", "می\u200cخواهم", "नमस्ते", "a<b & c", "𪚥好"])
def test_any_script_keeps_its_label(label):
    assert labels(truth(f"\n  {label}\n"), traces(row_of_boxes(4))) == [label]


def test_steps_and_changes_of_step_are_decoded():
    trace = """<trace>1125 18432,'23'43,"7"-8,3-5,* *,!1125 !18432</trace>"""
    assert points(trace) == [[0, 0], [23, 43], [53, 78], [86, 108], [122, 133], [0, 0]]


def test_channels_are_found_by_name_and_hovering_leaves_no_ink():
    channels = '<channel name="T"/><channel name="Y" orientation="-ve"/><channel name="X"/>'
    strokes = '<trace>7 0 0, 8 2.5 1e1</trace><trace type="penUp">9 9 9, 9 8 8</trace>'
    assert points(f"<definitions><traceFormat>{channels}</traceFormat></definitions>", strokes) == [[0, 0], [10, -2.5]]


def test_groups_are_lines_and_may_refer_to_traces():
    skips = Counter()
    loose = '<trace xml:id="t1">0 0, 1 1</trace><trace id="2">0 0, 2 2</trace><trace>5 5, 6 6</trace>'
    first, second = '<traceView traceDataRef="#t1"/>', '<traceView traceDataRef="2"/>'
    writer = '<annotation type="writer">w7</annotation>'
    lines = read_inkml(inkml(writer, loose, group(truth("a"), first), group(truth("b"), second)), skips)
    assert [(line.label, line.writer, line.strokes.points.max()) for line in lines] == [("a", "w7", 1), ("b", "w7", 2)]
    assert skips == {"trace with no transcription": 1}


def test_words_stay_in_their_line_and_a_paragraph_falls_into_lines():
    row, below = row_of_boxes(4), row_of_boxes(4, top=3200)
    words = group(truth("ab"), traces(row[:4])), group(truth("cd"), traces(row[4:]))
    assert labels(truth("ab cd"), *words) == ["ab cd"]
    lines = group(truth("ab cd"), *words), group(truth("efgh"), traces(below))
    assert labels(truth("ab cd efgh"), *lines) == labels(truth("ab cd\nefgh"), *lines) == ["ab cd", "efgh"]
    assert labels(truth("ab cd\nefgh"), traces(row + below)) == []


def test_part_of_a_trace_is_never_taken_for_the_whole():
    assert (
        labels('<trace id="t">0 0, 1 1, 2 2</trace>', group(truth("a"), '<traceView traceDataRef="t" to="2"/>')) == []
    )


@pytest.mark.parametrize(
    ("data", "culprit"),
    [
        (inkml(truth("好"), "<trace>1 2, 3 x</trace>"), b"<trace>"),
        (inkml(truth("好"), "<trace>1 2 3 4, 5</trace>"), b"<trace>"),
        (inkml(truth("好"), "<trace>1 2, 3 1e999</trace>"), b"<trace>"),
        (inkml(truth("好"), group('<traceView traceDataRef="lost"/>')), b"<traceView"),
        (b"\n<svg/>", b"<svg"),
    ],
)
def test_faults_are_located(data, culprit):
    with pytest.raises(MalformedFile, match=f"at byte {data.index(culprit)},"):
        read_inkml(data, Counter())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'<!DOCTYPE ink [<!ENTITY a "aaaa">]><ink>&a;</ink>', "entities"),
        (inkml("<traceGroup>" * 100, "</traceGroup>" * 100), "nest"),
        (f'<?xml version="1.0" encoding="GBK"?><ink>{truth("好")}</ink>'.encode("gbk"), "UTF-8"),
    ],
)
def test_unsafe_or_unreadable_xml_is_refused(data, cause):
    with pytest.raises(MalformedFile, match=cause):
        read_inkml(data, Counter())


def test_bom_crlf_and_name_leave_the_digest_alone(tmp_path):
    data = inkml(truth("你好"), traces(row_of_boxes(2)))
    windows = save(tmp_path / "B.INKML", b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
    relabelled = save(tmp_path / "c.inkml", data.replace("你".encode(), "您".encode()))
    assert InkIndex(windows).digest == InkIndex(save(tmp_path / "a.inkml", data)).digest != InkIndex(relabelled).digest
