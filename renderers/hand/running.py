"""How a writer departs from text that is set along a baseline. Lengths are in x-heights, and the baseline is y = 0.

Letters are moved by fields that are smooth along the whole line, so whatever touched before still touches.
"""

from dataclasses import replace

import numpy as np

from synthgen.renderers.arrays import Flags, Floats
from synthgen.renderers.fonts.scripts import BICAMERAL, is_right_to_left, script_of
from synthgen.renderers.fonts.zones import ASCENDER, DESCENDER, X_HEIGHT, restretch
from synthgen.renderers.hand.joins import bridge_letters, join_dots, join_letters
from synthgen.renderers.hand.marks import DOT, find_accents, keep_accents_legible, move_marks, with_marks_unbent
from synthgen.renderers.hand.running_writer import RunningWriter
from synthgen.renderers.hand.spacing import edges_between, space_out
from synthgen.renderers.hand.trace import Trace, scatter, starts_of
from synthgen.renderers.ink.placement import BASELINE
from synthgen.renderers.ink.strokes import ShapedText

STEP = 0.12  # between points along a stroke
SMOOTHING_PASSES = 4
FULL_WIDTH = 1.15  # A narrower letter is bent less.
# Only their height tells these letters from each other.
GROWTH_LIMITS = dict.fromkeys("lhd", (-0.03, 1.0)) | dict.fromkeys("ena", (-1.0, 0.06))
SHORTEST_COMMA, SHORTEST_DIGIT = 0.5, 1.5


def write_running(text: ShapedText, writer: RunningWriter, rng: np.random.Generator) -> Trace:
    """The text's clusters as this writer sets them down, in hanzi heights."""
    characters = [text.label[first] for first in text.firsts]
    has_case = np.array([script_of(character) in BICAMERAL for character in characters])
    # Digits and marks keep closer to their forms: no word around them tells what they are.
    strength = np.array([1.0 if character.isalpha() else 0.5 for character in characters])
    trace = Trace(text.points, text.lengths, np.arange(len(characters)).repeat(text.counts))
    if text.script == "Arab":
        trace = join_dots(trace, DOT, writer.haste, rng)
    is_accent = find_accents(trace, characters, has_case)
    if not text.is_real:
        trace = move_marks(trace, characters, is_accent, writer, rng)
    trace = lengthen_commas(resample(heighten_digits(trace, characters)), characters)
    if text.script in BICAMERAL:
        text = replace(text, edges=edges_between(trace))
    bent = hurry(vary_letters(trace, text, writer, strength, rng), writer, strength, has_case, rng)
    trace = with_marks_unbent(bent, trace) if text.script == "Arab" else bent
    trace = space_out(trace, text, writer, rng)
    trace = keep_accents_legible(trace, characters, is_accent, writer)
    if any(map(is_right_to_left, characters)):
        trace = bridge_letters(trace, text)
    is_small = has_case & np.array([character.islower() for character in characters])
    joinable = is_small[:-1] & is_small[1:] & (np.diff(text.words) == 0)
    joinable &= np.array(characters[:-1], str) != "r"  # With a join from its foot it would be a c.
    trace = join_letters(trace, joinable, writer.joining, rng)
    return pose_line(trace, writer, rng)


def resample(trace: Trace, step: float = STEP) -> Trace:
    travelled = np.concatenate([[0], np.abs(np.diff(trace.points)).cumsum()])
    start = travelled[trace.starts]
    length = travelled[trace.starts + trace.lengths - 1] - start
    counts = np.ceil(length / step).astype(np.int64).clip(1) + 1
    steps = np.arange(counts.sum()) - starts_of(counts).repeat(counts)
    along = start.repeat(counts) + steps * (length / (counts - 1)).repeat(counts)
    return Trace(np.interp(along, travelled, trace.points), counts, trace.glyphs)


def heighten_digits(trace: Trace, characters: list[str]) -> Trace:
    """A font's old-style 0, 1 and 2 would read as o, i and z."""
    is_digit = np.array([character in "012" for character in characters])
    if not is_digit.any():
        return trace
    low, high = trace.glyph_bounds()
    growth = (SHORTEST_DIGIT / (high - low).imag.clip(0.5)).clip(1) ** is_digit
    glyph = trace.glyph_of_point
    return trace.moved_to(trace.points + 1j * (growth[glyph] - 1) * (trace.points.imag - high.imag[glyph]))


def lengthen_commas(trace: Trace, characters: list[str]) -> Trace:
    """The centre line of a font's stubby comma would read as a point."""
    if "," not in characters:
        return trace
    low, high = trace.glyph_bounds()
    points, glyph = trace.points.copy(), trace.glyph_of_point
    for comma in np.flatnonzero((np.array(characters) == ",") & ((high - low).imag < SHORTEST_COMMA)):
        top = complex(high[comma].real, max(low[comma].imag, -0.15))
        points[glyph == comma] = top + np.linspace(0, SHORTEST_COMMA * (1j - 0.35), np.sum(glyph == comma))
    return trace.moved_to(points)


def vary_letters(
    trace: Trace, text: ShapedText, writer: RunningWriter, strength: Floats, rng: np.random.Generator
) -> Trace:
    """Every letter gets its own height, level and slant, and every half of a letter its own bends."""
    x, y = trace.points.real, trace.points.imag
    knots = np.interp(
        np.arange(0.25, len(strength), 0.5), np.arange(len(text.edges)), np.maximum.accumulate(text.edges)
    )
    amount = writer.jitter * strength.repeat(2)
    own = scatter(rng, 2 * len(strength)).reshape(2, -1).repeat(2, axis=1)
    level, lean, bend = scatter(rng, 3 * len(knots)).reshape(3, -1)
    word_starts = np.flatnonzero(np.diff(text.words, prepend=-1))
    letters = np.diff(word_starts, append=len(strength))
    along_word = (np.arange(len(strength)) - word_starts.repeat(letters)) / np.maximum(letters, 5).repeat(letters)
    flattening = (writer.flattening * (along_word - 0.4) * (strength == 1) * (text.script in BICAMERAL)).repeat(2)
    terms = (
        amount * (0.05 * level.real + 0.035j * level.imag + 0.04j * own[0].imag),
        amount * (0.06 * lean.real + 0.07 * own[1].real + 0.06j * lean.imag + 0.09j * own[1].imag) - 1j * flattening,
        amount * (0.09 * bend.real + 0.07j * bend.imag),
    )
    limits = np.array([GROWTH_LIMITS.get(text.label[first], (-1, 1)) for first in text.firsts]).repeat(2, axis=0)
    terms[1].imag = terms[1].imag.clip(*limits.T)
    if text.script in BICAMERAL:  # A narrow letter that leant as far would cross its neighbour.
        room = np.minimum(np.diff(text.edges) / FULL_WIDTH, 1).clip(0.2).repeat(2)
        for term in terms:
            term.real *= room**2
    constant, linear, curved = (np.interp(x, knots, term) for term in terms)
    height = y + 0.4
    return trace.moved_to(trace.points + constant + linear * height + curved * np.sin(2.6 * y) * 0.6)


def hurry(trace: Trace, writer: RunningWriter, strength: Floats, has_case: Flags, rng: np.random.Generator) -> Trace:
    """What the pen does along its path: it wavers, cuts corners, and opens or closes the stems that it retraces."""
    points, glyph, count = trace.points, trace.glyph_of_point, len(trace.points)
    step = np.arange(count) - trace.starts.repeat(trace.lengths)
    from_end = np.minimum(step, trace.lengths.repeat(trace.lengths) - 1 - step)
    inside = np.minimum(from_end / 3, 1)
    # A loose end opens an `a` or overshoots it. In Arabic it would part a word.
    looseness = np.maximum(inside, 0.7 * has_case[glyph]) * (trace.lengths > 3).repeat(trace.lengths)
    waver = np.interp(np.arange(count) / 7, np.arange(count // 7 + 2), scatter(rng, count // 7 + 2))
    points = points + 0.05 * writer.jitter * strength[glyph] * looseness * waver

    own = scatter(rng, len(strength))
    haste = np.clip(0.15 + writer.haste * (0.7 + 0.25 * own.real), 0, 1) * strength**2 * (writer.jitter > 0)
    pull = (0.2 * haste[glyph] * (from_end > 0))[1:-1]
    for _ in range(SMOOTHING_PASSES):
        points[1:-1] += pull * (points[:-2] + points[2:] - 2 * points[1:-1])
    lag = ((writer.lag + 0.03 * writer.jitter * own.imag) * strength**2 * has_case)[glyph] * inside
    points[1:-1] += lag[1:-1] * (points[2:] - points[:-2]).imag / (2 * STEP)
    return trace.moved_to(points)


def pose_line(trace: Trace, writer: RunningWriter, rng: np.random.Generator) -> Trace:
    x = trace.points.real
    y = restretch(trace.points.imag, (ASCENDER, DESCENDER), (writer.ascender, writer.descender))
    fall, growth = np.sin(rng.uniform(0.1, 0.45, (2, 1)) * x + 2 * np.pi * rng.random((2, 1)))
    y = y * (1 + writer.drift * growth)
    level = writer.drift * fall + writer.slope * (x - x.max() / 2) / max(x.max(), 25)
    return trace.moved_to((x - writer.slant * y + 1j * (y + level)) * X_HEIGHT + 1j * (BASELINE - 0.12))
