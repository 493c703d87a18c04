import string
from itertools import product

import numpy as np
import pytest

from synthgen.renderers.ink.builtin import DIGITS, FAMILIES, BuiltinHand, builtin_characters, template_set

HANDS = [BuiltinHand([name for name in names if name]) for names in product(DIGITS, *FAMILIES)]


def test_gb2312_ascii_and_chinese_punctuation_have_ink():
    codes = (bytes([row, cell]) for row in range(0xB0, 0xF8) for cell in range(0xA1, 0xFF))
    hanzi = {code.decode("gb2312") for code in codes if not b"\xd7\xfa" <= code <= b"\xd7\xfe"}
    assert len(hanzi) == 6763
    wanted = hanzi | set(string.printable[:94]) | set("，。、；：？！（）《》「」『』【】…—·“”‘’～％￥")
    assert wanted <= builtin_characters()
    assert len(template_set("kai").records) == 9574


@pytest.mark.parametrize("name", [name for family in (DIGITS, *FAMILIES) for name in family if name])
def test_every_template_starts_at_zero_and_stays_near_the_line(name):
    ink = template_set(name).ink
    low, high = ink.bounds()
    assert ink.lengths.min() >= 1 and ink.lengths.sum() == len(ink.points)
    assert not low[:, 0].any()
    assert low[:, 1].min() > -0.35 and high.max() < 1.45


@pytest.mark.parametrize(
    ("characters", "tops", "feet"),
    [
        ("国家", (-0.15, 0.15), (0.85, 1.15)),
        ("一—", (0.35, 0.55), (0.4, 0.6)),
        ("0123456789HEN", (0.08, 0.25), (0.78, 0.95)),
        ("aeo", (0.25, 0.5), (0.78, 0.9)),
        ("gpy", (0.25, 0.5), (0.98, 1.35)),
        ("，。、.", (0.65, 0.85), (0.8, 1.05)),
        ("“”‘’", (0, 0.1), (0.15, 0.3)),
    ],
)
def test_characters_have_their_size_and_place_in_every_hand(characters, tops, feet):
    for hand, character in product(HANDS, characters):
        heights = hand.glyph(character).points[:, 1]
        assert tops[0] <= heights.min() <= tops[1], (hand.name, character)
        assert feet[0] <= heights.max() <= feet[1], (hand.name, character)


@pytest.mark.parametrize("name", ["kai", "tomoe"])
def test_stroke_order_and_direction_are_kept(name):
    across, down = (stroke[-1] - stroke[0] for stroke in BuiltinHand([name]).glyph("十").split())
    assert across[0] > 0.7 and down[1] > 0.7


@pytest.mark.parametrize("character", "于匕皂")
def test_tomoe_entries_that_read_as_another_character_are_replaced(character):
    assert np.array_equal(BuiltinHand(["tomoe"]).glyph(character).points, BuiltinHand(["kai"]).glyph(character).points)


def test_kai_strokes_start_without_a_brush_entry():
    for character, stroke in [("十", 1), ("己", 2), ("日", 0)]:
        points = BuiltinHand(["kai"]).glyph(character).split()[stroke]
        right, down = points[1] - points[0]
        assert abs(right) < 0.5 * down, character


@pytest.mark.parametrize("name", ["kai", "tomoe"])
def test_the_last_stroke_tells_three_look_alikes_apart(name):
    closed, half_open, wide_open = (BuiltinHand([name]).glyph(character).split()[2][0, 1] for character in "巳已己")
    assert closed + 0.08 < half_open < wide_open - 0.08
