from collections import Counter

import numpy as np
import pytest
from ink_files import box, inkml, row_of_boxes, save, traces, truth

from synthgen.renderers.ink.describe import describe_ink, example_lines
from synthgen.renderers.ink.formats.binary import MalformedFile
from synthgen.renderers.ink.formats.inkml import read_inkml
from synthgen.renderers.ink.index import InkIndex


def group(*parts):
    return f"<traceGroup>{''.join(parts)}</traceGroup>"


def transform(*parts, kind="affine"):
    return f'<canvasTransform xml:id="t"><mapping type="{kind}">{"".join(parts)}</mapping></canvasTransform>'


def binds(*names):
    return "".join(f'<bind source="{name}"/><bind target="{name}"/>' for name in names)


def trace_format(*names, up=False):
    channels = "".join(f'<channel name="{name}"/>' for name in names)
    return "<traceFormat>" + channels.replace('"Y"', '"Y" orientation="-ve"' if up else '"Y"') + "</traceFormat>"


def typed(kind, label, *parts):
    notes = f'<annotation type="type">{kind}</annotation><annotation type="transcription">{label}</annotation>'
    return f"<traceView>{notes}{''.join(parts)}</traceView>"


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
        (inkml(truth("好"), "<trace>1 2, T 3</trace>"), b"<trace>"),
        (inkml(truth("好"), f"<trace>1 #{'F' * 400}</trace>"), b"<trace>"),
        (inkml('<context canvasTransformRef="#lost"/>'), b"<context"),
        (inkml('<context xml:id="c" contextRef="#c"/>'), b"<context"),
        (inkml(f"<context>{transform('<affine>1 0, 0 one 0</affine>')}</context><trace>1 2</trace>"), b"<affine"),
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


@pytest.mark.parametrize(
    ("trace", "expected"),
    [
        ("#A #1f, #14 -#1", [10, -32]),
        ("0 0, - 3 - 4.5", [-3, -4.5]),
        ("5 5, ' - 3\n'-.5", [-3, -0.5]),
        ("0 0 T, 0.5.25F", [0.5, 0.25]),
        ("0 0 ?, ? ? 3, 1E1-2e-1*", [10, -0.2]),
    ],
)
def test_the_whole_trace_grammar_is_read(trace, expected):
    assert points(f"<trace>{trace}</trace>") == [[0, 0], pytest.approx(expected)]


TURN = "<affine>-1 0 9, 0 -1 9</affine>"


@pytest.mark.parametrize(
    ("context", "stored"),
    [
        (transform(TURN), "-1 -2"),
        (transform("<matrix>-1 0 0, 0 -1 0,</matrix>"), "-1 -2"),
        (transform("<affine>0 -1 0, 1 0 0, 0 0 1</affine>"), "2 -1"),
        (transform(binds(*"XYT"), "<matrix>-0.0 1.0 0 0,-1.0 0 0 0,0 0 1 0,</matrix>"), "-2 1"),
        (transform(binds(*"YX"), "<affine>-1 0 0, 0 0.5 0</affine>"), "2 -2"),
        (transform(f'<mapping type="affine">{binds("Y")}<affine>-1 7</affine></mapping>', kind="product"), "1 -2"),
        (transform('</mapping><mapping type="affine"><affine>2 0 0, 0 -3 0</affine>', kind="unknown"), "2 -6"),
        (transform(kind="identity"), "1 2"),
        (f"<inkSource>{trace_format(*'YX')}</inkSource>", "2 1"),
        (trace_format(*"XY", up=True) + transform("<affine>0.5 0 0, 0 0.5 0</affine>"), "2 -4"),
        (trace_format(*"XY", up=True) + transform("<affine>1 0 0, 0 -1 99</affine>"), "1 -2"),
        (f"{trace_format(*'XY', up=True)}<canvas>{trace_format(*'XY', up=True)}</canvas>", "1 -2"),
    ],
)
def test_a_context_puts_its_traces_upright(context, stored):
    trace, upright = f"<trace>0 0, {stored}</trace>", [[0, 0], [1, 2]]
    defined = f'<definitions><context xml:id="c">{context}</context><context xml:id="d" contextRef="#c"/></definitions>'
    assert points(f"<context>{context}</context>", trace) == upright
    assert points(defined, '<context contextRef="#c"/><context/>', trace) == upright
    assert points(defined, trace.replace("<trace>", '<trace contextRef="#d">')) == upright
    assert points(defined, f'<traceGroup contextRef="#c">{group(trace)}</traceGroup>') == upright


def test_contexts_may_differ_within_a_line():
    defined = f'<definitions>{transform(TURN)}<context xml:id="c">{trace_format(*"TYX")}</context></definitions>'
    strokes = (
        '<trace>0 0</trace><trace contextRef="#c">7 2 1</trace><trace>3 4</trace><context canvasTransformRef="#t"/>'
        '<trace>4 3</trace><trace contextRef="#DefaultContext">7 8</trace>'
    )
    plain = f"<definitions>{trace_format(*'XY')}</definitions>"
    assert points(plain, defined, strokes) == [[0, 0], [1, 2], [3, 4], [5, 6], [7, 8]]


def test_a_continued_trace_has_no_gap():
    pieces = '<trace xml:id="a">0 0, 1 1</trace><trace continuation="end" priorRef="#a">5 5</trace>'
    assert points(pieces) == [[0, 0], [1, 1], [1, 1], [5, 5]]


@pytest.mark.parametrize("mapping", [transform(kind="mathml"), transform("<affine>1 1 0, 1 1 0</affine>")])
def test_a_transform_that_cannot_be_followed_is_not_ignored(mapping):
    skips = Counter()
    assert read_inkml(inkml(truth("a"), f"<context>{mapping}</context>", traces(box(0, 0, 9, 9))), skips) == []
    assert skips == {"line whose canvas transform is not affine": 1}


def test_only_clean_and_wholly_transcribed_lines_of_a_page_are_kept():
    ink, skips = traces(row_of_boxes(2)), Counter()
    word = typed("Word", "one", ink)
    page = typed(
        "Document",
        "",
        typed("Textline", "one , one .", word, typed("Word", ",", ink), word, typed("Word", ".", ink)),
        typed("Textline", "one two", word, typed("Word", "two", ink, typed("Correction", "canceling", ink))),
        typed("Garbage", "", typed("Textline", "lost", ink)),
        typed("Textline", "shared", '<traceView traceDataRef="#s"/>'),
        typed("strike-through", "", '<traceView traceDataRef="#s"/>'),
        typed("Textline", "one", word, typed("Word", "", ink)),
        typed("Textline", "one &lt;Symbol/&gt;", word, typed("Symbol", "star", ink)),
        typed("Correction", "canceling", ink),
        typed("Marking", "", typed("Marking_Angle", "top-left", ink), typed("Textline", "note", ink)),
    )
    lines = read_inkml(inkml('<annotation type="authorId">7</annotation><trace id="s">0 0</trace>', page), skips)
    assert [(line.label, line.writer) for line in lines] == [("one, one.", "7"), ("note", "7")]
    assert skips == {"line with struck-out ink": 3, "line with unlabelled ink": 2, "trace with no transcription": 8}


def fraction(top, bottom):
    parts = (top, box(0, 0, 40, 40)), ("-", [[(0, 50), (45, 50)]]), (bottom, box(0, 60, 40, 40))
    return group(truth("Segmentation"), *(group(truth(label), traces(strokes)) for label, strokes in parts))


@pytest.mark.parametrize(("top", "bottom"), [(r"\pi", r"\mu"), ("a", "b"), ("a+b", "10")])
def test_a_formula_is_one_line_with_its_whole_label(top, bottom):
    label = rf"\frac{{{top}}} {{{bottom}}}"
    assert labels(truth(label), fraction(top, bottom)) == [label]
    assert labels(truth(label.replace(" ", "\n")), fraction(top, bottom)) == [label]


def test_the_heading_of_a_formulas_symbols_is_no_label():
    skips = Counter()
    assert read_inkml(inkml(fraction(r"\pi", "2")), skips) == []
    assert skips == {"formula with no transcription": 1}


def test_lines_of_a_paragraph_with_a_formula_stay_apart():
    rows = group(truth("let x^2"), traces(row_of_boxes(4))), group(truth("be odd"), traces(row_of_boxes(4, top=3200)))
    assert labels(truth("let x^2 be odd"), *rows) == ["let x^2", "be odd"]


def test_a_formula_keeps_its_slope_and_one_too_tall_to_read_is_left_out(tmp_path):
    stairs = [stroke for step in range(4) for stroke in box(200 * step, 900 - 90 * step, 100, 100)]
    tower = [stroke for step in range(8) for stroke in box(0, 120 * step, 100, 100)]
    normalised = r'<annotation type="label">\bf a^b</annotation><annotation type="normalizedLabel">a^{b}</annotation>'
    save(tmp_path / "stairs.inkml", inkml(normalised, traces(stairs)))
    save(tmp_path / "tower.inkml", inkml(truth(r"\frac a b"), traces(tower)))
    (line,) = example_lines(tmp_path, 9)
    assert (line.label, line.strokes.points.max(axis=0)) == ("a^{b}", pytest.approx([7, 3.7]))
    assert describe_ink(tmp_path)["skips"] == {"formula too tall to read in one line": 1}


@pytest.mark.parametrize("slope", [0, 0.1])
@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("counts", [(12, 12), (12, 1), (3, 12), (8, 8, 8)])
def test_a_paragraph_with_no_breaks_or_groups_is_not_taken_for_a_line(tmp_path, counts, direction, slope):
    rows = [row_of_boxes(count, 3000 + 130 * row, slope) for row, count in enumerate(counts)]
    underlined = [*rows[0], [(500, 3115), (500 + 120 * counts[0], 3115 + 120 * counts[0] * slope)]]
    for name, strokes, length in (
        ("all", [s for row in rows for s in row], sum(counts)),
        ("one", underlined, counts[0]),
    ):
        mirrored = [np.multiply(stroke, [direction, 1]) for stroke in strokes]
        save(tmp_path / f"{name}.inkml", inkml(truth("字" * length), traces(mirrored)))
    assert [line.source for line in example_lines(tmp_path, 9)] == ["one.inkml"]


def test_real_formulas_are_whole(real_data):
    lines = example_lines(real_data / "formats/crohme", 99)
    assert len(lines) == 4
    assert r"\int_a^b \frac {\sqrt x} 2 d x" in {line.label for line in lines}
