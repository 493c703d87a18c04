from random import Random

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

from synthgen.configs.look import HandSettings
from synthgen.renderers.fonts.typesetting import Hand, set_in_squares
from synthgen.renderers.hand import raster
from synthgen.renderers.hand.line import write_line
from synthgen.renderers.ink.builtin import BuiltinHands, all_typefaces, square_hand
from synthgen.renderers.ink.strokes import InkLine, Strokes
from synthgen.renderers.ink.typefaces import typeface

ALONE = HandSettings(neighbours=0)
AS_GIVEN = HandSettings(variation=0, neighbours=0)


def hand_of(name):
    return Hand(name, [typeface(name), *all_typefaces()])


def script(text, hand=None):
    return set_in_squares(text, hand or hand_of("kai"), "builtin")


def write(text, seed=0, settings=ALONE, height=64, hand=None):
    return write_line(script(text, hand), height, np.random.default_rng(seed), settings)


@given(
    st.text("gjy，。一鑫《(_'1 ", min_size=1, max_size=30).map(str.strip).filter(bool),
    st.integers(0, 2**32),
    st.sampled_from([24, 64, 128]),
)
def test_ink_stays_clear_of_the_border_and_boxes_hold_all_of_it(text, seed, height):
    line = write(text, seed, height=height, hand=square_hand(text, Random(seed)))
    skeleton = line.skeleton.copy()
    assert len(skeleton) == height
    assert skeleton[2:-2, 2:-2].sum() == skeleton.sum()
    assert len(line.boxes) == len(text)
    for character, (left, top, right, bottom) in zip(text, line.boxes.astype(int), strict=True):
        assert 0 <= left <= right <= skeleton.shape[1] and 0 <= top < bottom <= height
        assert character == " " or line.skeleton[top:bottom, left:right].any()
        skeleton[top:bottom, left:right] = 0
    assert not skeleton.any()
    assert (np.diff(line.boxes[[character != " " for character in text], 0]) > 0).all()


@pytest.mark.parametrize("seed", range(20))
def test_thin_characters_and_marks_keep_their_size_and_place(seed):
    full, one, stop, _ = write("国一。国", seed).boxes
    size, middle = full[3] - full[1], (full[1] + full[3]) / 2
    assert one[3] - one[1] < 0.6 * (one[2] - one[0]) and 0.35 * size < one[2] - one[0] < 1.4 * size
    assert full[1] < one[1] and one[3] < full[3]
    assert stop[2] - stop[0] < 0.6 * size and stop[1] + stop[3] > 2 * middle


def test_a_space_is_wider_than_any_gap_inside_a_word():
    for seed in range(50):
        boxes = write("on no", seed).boxes
        assert boxes[3, 0] - boxes[1, 2] > 5 + max(boxes[1, 0] - boxes[0, 2], boxes[4, 0] - boxes[3, 2])


def shape(skeleton):
    """The pixels, centred and scaled alike on both axes: 日 and 曰 differ in nothing but aspect."""
    points = np.argwhere(skeleton).astype(float)
    points -= points.mean(0)
    return KDTree(points / np.sqrt((points**2).sum(1).mean()))


def distance(a, b):
    return np.mean(a.query(b.data)[0] ** 2) + np.mean(b.query(a.data)[0] ** 2)


@pytest.mark.parametrize("templates", ["kai", "tomoe", "chinese-1", "chinese-2", "chinese-3"])
@pytest.mark.parametrize("pair", ["未末", "土士", "己已", "日曰", "人入"])
def test_a_distorted_glyph_stays_nearer_its_own_template_than_its_twins(pair, templates):
    hand = hand_of(templates)
    for own, twin in (pair, pair[::-1]):
        right, wrong = (shape(write(c, settings=AS_GIVEN, height=128, hand=hand).skeleton) for c in (own, twin))
        drawn = [shape(write(own, seed, hand=hand).skeleton) for seed in range(200)]
        assert np.mean([distance(glyph, right) < distance(glyph, wrong) for glyph in drawn]) >= 0.99, own


@pytest.mark.parametrize("height", [32, 64, 128])
@pytest.mark.parametrize("text", ["春眠不觉晓", "1034.32", "cafe 'a', gyp", None])
def test_every_tip_of_a_neighbour_runs_off_the_edge_and_keeps_out_of_the_line(text, height, monkeypatch):
    loops = [np.stack([x + 0.3 * np.cos(t := np.arange(30) / 3), 0.5 + 0.4 * np.sin(t)], 1) for x in range(6)]
    ink = BuiltinHands().write(text, Random(1)) if text else InkLine("oooooo", Strokes.of(loops), "writer", "source")

    def skeletons():
        settings = HandSettings(neighbours=1)
        return [write_line(ink, height, np.random.default_rng(seed), settings).skeleton for seed in range(60)]

    crowded = skeletons()
    monkeypatch.setattr(raster, "add_tips", lambda *arguments: None)
    pairs = [(both ^ alone, alone) for both, alone in zip(crowded, skeletons(), strict=True) if (both ^ alone).any()]
    assert len(pairs) > 20
    for tips, alone in pairs:
        first, *_, last = np.flatnonzero(alone.any(1))
        for _, top, _, depth, _ in cv2.connectedComponentsWithStats(tips)[2][1:]:
            assert top == 0 or top + depth == height
            assert height / 20 < depth <= height / 6
            assert max(first - (top + depth - 1), top - last) >= height / 10 - 1
        for row, column in np.argwhere(tips):
            assert np.abs(np.flatnonzero(alone[:, column]) - row).min(initial=height) >= height / 6 - 1


def test_line_ink_is_varied_but_keeps_every_stroke():
    bars = [np.array([[x, 0.1], [x, 0.9]]) for x in range(8)] + [np.array([[8.0, 0.5]])]
    ink = InkLine("11111111·", Strokes.of(bars), "writer", "source")
    skeletons = [write_line(ink, 64, np.random.default_rng(seed), ALONE).skeleton for seed in range(10)]
    assert len({skeleton.tobytes() for skeleton in skeletons}) == 10
    for skeleton in skeletons:
        assert (np.diff(skeleton.any(0).astype(int)) == 1).sum() == 9
