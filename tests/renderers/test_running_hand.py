"""Text that is set along a baseline: Latin, Cyrillic, Greek, Arabic and Devanagari."""

from dataclasses import replace
from random import Random

import cv2
import numpy as np
import pytest
from bidi import get_display
from hypothesis import given
from hypothesis import strategies as st

from synthgen.configs.look import HandSettings
from synthgen.renderers.fonts.bidi import visual_order
from synthgen.renderers.fonts.likeness import direction_map
from synthgen.renderers.fonts.typesetting import Hand, set_on_baseline
from synthgen.renderers.fonts.zones import ASCENDER, X_HEIGHT
from synthgen.renderers.hand.joins import join_letters
from synthgen.renderers.hand.line import write_line
from synthgen.renderers.hand.running import write_running
from synthgen.renderers.hand.running_writer import RunningWriter
from synthgen.renderers.hand.trace import Trace
from synthgen.renderers.ink.builtin import BuiltinHands, all_typefaces
from synthgen.renderers.ink.strokes import Strokes
from synthgen.renderers.ink.typefaces import family, typeface
from synthgen.renderers.pieces.proofreading import Run, between, read_words
from synthgen.renderers.pieces.segments import Segment
from synthgen.renderers.recogniser import default_recogniser, open_recogniser

ALONE = HandSettings(neighbours=0)


def write(text, seed=0, height=64, settings=ALONE):
    return write_line(BuiltinHands().write(text, Random(seed)), height, np.random.default_rng(seed), settings)


def set_in(face, text):
    return set_on_baseline(text, Hand(face.name, [face, *all_typefaces()]), "builtin")


def labels(characters):
    return st.text(characters, min_size=1, max_size=30).map(lambda text: " ".join(text.split())).filter(bool)


@given(labels("ابجאב12٣٤ab,.-/%$!क "))
def test_the_order_on_the_line_is_that_of_the_bidi_algorithm(text):
    assert "".join(text[place] for place, _ in visual_order(text)) == get_display(text)


def test_arabic_runs_leftwards_and_its_numbers_and_latin_words_rightwards():
    text = "دار 1966 في Oslo ورد"
    for seed in range(20):
        boxes = write(text, seed).boxes
        from_the_left = sorted((p for p in range(len(text)) if text[p] not in " في"), key=lambda p: boxes[p, ::2].sum())
        assert "".join(text[place] for place in from_the_left) == "دروOslo1966راد"


@pytest.mark.parametrize("face", family("arabic"), ids=lambda face: face.name)
def test_arabic_letters_join_and_stay_joined(face):
    for seed in range(20):
        skeleton = write_line(set_in(face, "محمد سلم"), 64, np.random.default_rng(seed), ALONE).skeleton
        pieces = cv2.connectedComponents(cv2.dilate(skeleton, np.ones((5, 5), np.uint8)))[0] - 1
        assert pieces == 2


def test_the_characters_of_a_cluster_share_a_box():
    for seed in range(10):
        ka, vowel, ta, sign, ba = write("किताब", seed).boxes
        assert (ka == vowel).all() and (ta == sign).all() and ka[0] < ta[0] < ba[0]


@given(labels("afgjQé,.'(5ệжλبلاّकि्ष€① "), st.integers(0, 2**32), st.sampled_from([32, 64, 128]))
def test_ink_stays_clear_of_the_border_and_boxes_hold_all_of_it(text, seed, height):
    line = write(text, seed, height)
    skeleton = line.skeleton.copy()
    assert skeleton[2:-2, 2:-2].sum() == skeleton.sum()
    for character, (left, top, right, bottom) in zip(text, line.boxes.astype(int), strict=True):
        assert 0 <= left <= right <= skeleton.shape[1] and 0 <= top < bottom <= height
        assert character == " " or line.skeleton[top:bottom, left:right].any()
        skeleton[top:bottom, left:right] = 0
    assert not skeleton.any()


@pytest.mark.parametrize("text", ["noun once", "1981 1949"])
def test_a_space_is_wider_than_any_gap_inside_a_word(text):
    for seed in range(100):
        left, _, right, _ = write(text, seed).boxes[[0, 1, 2, 3, 5, 6, 7, 8]].T
        gaps = left[1:] - right[:-1]
        assert gaps[3] > 3 + np.delete(gaps, 3).max()


def gaps_with_a_wide_third(label):
    rng, text = np.random.default_rng(0), BuiltinHands().write(label, Random(0))
    glyph = np.arange(6).repeat(text.counts).repeat(text.lengths)
    text = replace(text, points=text.points + 2 * (glyph > 2), edges=text.edges + 2 * (np.arange(7) > 2))
    low, high = write_running(text, RunningWriter.sample(text, rng, HandSettings(variation=0)), rng).glyph_bounds()
    return low.real[1:] - high.real[:-1]


def test_a_wide_gap_in_a_code_widens_the_spaces_on_both_sides():
    gaps = gaps_with_a_wide_third("no o8 no")
    assert min(gaps[1], gaps[3]) > 1.2 * gaps[2] > 0.6


def test_no_gap_in_a_word_stands_out_like_a_space():
    gaps = gaps_with_a_wide_third("nonono")
    assert gaps[2] < np.delete(gaps, 2).max(initial=0) + 0.12


def test_digits_and_small_marks_touch_nothing():
    for seed in range(100):
        text, rng = BuiltinHands().write('l\'an, 2008 "oui"', Random(seed)), np.random.default_rng(seed)
        trace = write_running(text, RunningWriter.sample(text, rng, ALONE), rng)
        strokes = np.split(trace.points, trace.starts[1:])
        for sign in (1, 4, 5, 6, 7, 8, 9, 13):
            own = trace.glyph_of_point == sign
            assert np.abs(trace.points[own, None] - trace.points[~own]).min() > 0.03, (seed, sign)
        one, other = strokes[-2:]
        assert abs(one.real.mean() - other.real.mean()) > 0.09, seed


def test_no_hands_digit_is_as_short_as_a_small_letter():
    for face in family("print"):
        text, rng = set_in(face, "ooo 012"), np.random.default_rng(0)
        writer = replace(RunningWriter.sample(text, rng, HandSettings(variation=0)), ascender=ASCENDER)
        low, high = write_running(text, writer, rng).glyph_bounds()
        assert (high - low).imag[3:].min() > 1.35 * X_HEIGHT, face.name


def write_widely(face, label, seed):
    """In x-heights, upright, by a writer with wide letters and short ascenders."""
    text, rng = set_in(face, label), np.random.default_rng(seed)
    writer = replace(RunningWriter.sample(text, rng, HandSettings()), aspect=1.6, ascender=1.7, slant=0, joining=0)
    trace = write_running(text, writer, rng)
    return trace.moved_to(trace.points / X_HEIGHT)


@pytest.mark.parametrize("name", ["joined-24", "joined-29", "joined-32", "joined-34"])
def test_the_digits_of_a_font_with_tall_ascenders_are_not_flattened(name):
    sizes = [np.subtract(*write_widely(typeface(name), "16", seed).glyph_bounds()[::-1]) for seed in range(9)]
    one, six = np.median(np.real(sizes) / np.imag(sizes), axis=0)
    assert one < 0.4 and six < 1


@pytest.mark.parametrize("face", family("joined"), ids=lambda face: face.name)
def test_an_accent_is_steep_long_and_mostly_clear_of_other_ink(face):
    for seed in range(4):
        trace = write_widely(face, "dès", seed)
        strokes = np.split(trace.points, trace.starts[1:])
        accent = min((strokes[k] for k in np.flatnonzero(trace.glyphs == 1)), key=lambda stroke: stroke.imag.max())
        others = np.concatenate([stroke for stroke in strokes if stroke is not accent])
        assert np.ptp(accent.imag) > 0.4 * np.ptp(accent.real)
        assert np.hypot(np.ptp(accent.real), np.ptp(accent.imag)) > 0.35
        assert np.mean(np.abs(accent[:, None] - others).min(axis=1) > 0.15) >= 0.5


def test_no_two_letters_of_a_line_are_the_same():
    for seed in range(20):
        line = write("a a a a a a", seed)
        letters = [line.skeleton[top:foot, left:right] for left, top, right, foot in line.boxes[::2].astype(int)]
        assert len({letter.tobytes() for letter in letters}) == 6


def shape_of(points, lengths):
    return direction_map(Strokes(np.column_stack([points.real, points.imag]), lengths))


@pytest.mark.parametrize("pair", [("a", "o"), ("u", "n"), ("e", "l"), ("rn", "m")])
def test_a_distorted_letter_stays_nearer_its_own_form_than_its_twins(pair):
    verdicts, rng = [], np.random.default_rng(0)
    for face in (*family("joined"), *family("print")):
        for own, twin in (pair, pair[::-1]):
            text = set_in(face, own)
            for _ in range(2):
                writer = RunningWriter.sample(text, rng, ALONE)
                # The twin is written with the writer's slant and proportions, and none of the writer's haste.
                calm = replace(writer, jitter=0, haste=0, lag=0, joining=0, flattening=0)
                right, wrong = (write_running(set_in(face, letters), calm, rng) for letters in (own, twin))
                drawn, right, wrong = (
                    shape_of(t.points, t.lengths) for t in (write_running(text, writer, rng), right, wrong)
                )
                verdicts.append(drawn @ right > drawn @ wrong)
    assert np.mean(verdicts) >= 0.97


def test_an_l_is_always_taller_than_the_e_beside_it():
    for seed in range(200):
        tops = write("le", seed).boxes[:, 1]
        assert tops[0] + 3 < tops[1]


def test_no_hands_comma_is_as_short_as_a_point():
    rng = np.random.default_rng(0)
    for face in (*family("joined"), *family("print"), *family("devanagari")):
        text = set_in(face, "x,")
        writer = replace(RunningWriter.sample(text, rng, ALONE), jitter=0)
        low, high = write_running(text, writer, rng).glyph_bounds()
        assert (high - low).imag[1] > 0.25 * (high - low).imag[0], face.name


def test_a_dot_is_more_than_one_pixel_of_skeleton():
    for seed in range(40):
        pieces = cv2.connectedComponentsWithStats(write("il.", seed).skeleton)[2]
        assert pieces[1:, cv2.CC_STAT_AREA].min() > 1


def test_korean_is_never_spaced_out():
    assert max(write("한국어", seed).draws["hand"]["gap"] for seed in range(60)) < 0.2


def test_waw_has_its_loop_in_every_arabic_hand():
    for face in family("arabic"):
        line = write_line(set_in(face, "و"), 128, np.random.default_rng(0), HandSettings(variation=0, neighbours=0))
        inked = cv2.dilate(line.skeleton, np.ones((5, 5), np.uint8))  # as wide as a pen
        assert cv2.connectedComponents(255 - inked, connectivity=4)[0] > 2, face.name


def test_the_point_and_comma_of_an_amount_touch_no_digit():
    for seed in range(200):
        text, rng = BuiltinHands().write("28,391.54", Random(seed)), np.random.default_rng(seed)
        trace = write_running(text, RunningWriter.sample(text, rng, ALONE), rng)
        for mark in (2, 6):
            own = trace.glyph_of_point == mark
            assert np.abs(trace.points[own, None] - trace.points[~own]).min() > 0.05, seed


def test_codes_and_letters_set_apart_are_written_in_print():
    def families(text):
        return {BuiltinHands().write(text, Random(seed)).writer.split("-")[0] for seed in range(30)}

    assert families("IJ607418") == families("J u l i e") == {"print"}
    assert families("Julie") == {"print", "joined", "cursive"}


def test_the_baseline_runs_under_the_short_letters_whatever_tails_there_are():
    errors = []
    for seed in range(40):
        line = write("onze jeunes pages rouges", seed)
        left, _, right, foot = line.boxes[[0, 1, 3, 6, 7, 8, 9, 13, 15, 16, 19, 20, 22]].T
        errors.append(np.median(foot - np.interp((left + right) / 2, [0, line.skeleton.shape[1]], line.baseline)))
    assert np.quantile(errors, 0.1) > -1 and max(errors) < 6  # A box has room for the pen.
    assert write("a_b").baseline is None and write("محمد").baseline is None


def test_small_writing_is_never_too_cramped_to_read():
    small = HandSettings(fill=(0.4, 0.4), neighbours=0)
    for seed in range(40):
        columns = np.flatnonzero(write("une semaine en mer", seed, settings=small).skeleton.any(0))
        assert np.ptp(columns) / 18 > 12


@pytest.mark.parametrize(("start", "end", "is_joined"), [(-1, -0.4, False), (-1, -0.9, True), (0, -0.5, True)])
def test_the_pen_does_not_fall_from_a_bar_into_the_next_letter(start, end, is_joined):
    points = np.array([1j * start, 0.5 + 1j * start, 1 + 1j * end, 1.5 + 1j * end])
    trace = join_letters(Trace(points, np.array([2, 2]), np.arange(2)), np.array([True]), 1, np.random.default_rng(0))
    assert len(trace.lengths) == 2 + is_joined


def test_no_hands_a_or_t_was_traced_into_another_letter():
    recogniser = open_recogniser(default_recogniser())
    for face in (*family("joined"), *family("print")):
        letters = [set_in(face, letter) for letter in "at"]
        segments = [Segment(one.label, one.points, one.lengths, None, None, 1, True, True, False) for one in letters]
        words = [between(Run(at, at + 1, letter), segments, "na", "") for at, letter in enumerate("at")]
        readings = [recogniser.text_of(frames).replace(" ", "").lower() for frames in read_words(words, recogniser)]
        assert [reading[1:-1] for reading in readings] == ["a", "t"], face.name


def test_narrow_letters_do_not_lie_on_each_other():
    for seed in range(200):
        text, rng = BuiltinHands().write("allie", Random(seed)), np.random.default_rng(seed)
        if len(text.firsts) < 5:  # a ligature
            continue
        writer = replace(RunningWriter.sample(text, rng, ALONE), slant=0, joining=0)
        trace = write_running(text, writer, rng)
        one, other = (trace.points[trace.glyph_of_point == glyph] for glyph in (1, 2))
        top = -1.2 * X_HEIGHT + min(one.imag.max(), other.imag.max())
        assert other.real[other.imag < top].mean() - one.real[one.imag < top].mean() > 0.2 * X_HEIGHT, seed


def test_no_join_is_added_after_an_r():
    for face in family("print"):
        text, rng = set_in(face, "ra"), np.random.default_rng(0)
        trace = write_running(text, replace(RunningWriter.sample(text, rng, ALONE), joining=1), rng)
        assert len(trace.lengths) == len(text.lengths), face.name


def test_the_caret_of_three_arabic_dots_never_flattens_into_the_dash_of_two():
    def bulges(word):
        ink = set_in(typeface("arabic-4"), word)
        for seed in range(200):
            rng = np.random.default_rng(seed)
            trace = write_running(ink, RunningWriter.sample(ink, rng, HandSettings(cursive=(1, 1))), rng)
            strokes = np.split(trace.points, trace.starts[1:])
            own = [stroke for stroke, glyph in zip(strokes, trace.glyphs, strict=True) if ink.firsts[glyph] == 0]
            mark = min(own, key=lambda stroke: stroke.imag.mean())
            yield np.abs(((mark - mark[0]) / (mark[-1] - mark[0])).imag).max()

    assert min(bulges("ثمن")) > 0.2 > max(bulges("تمن"))


def test_a_vowel_sign_before_the_first_arabic_letter_keeps_its_place_in_the_order():
    assert visual_order("िا") == [(1, True), (0, True)]
