"""The dots, accents and bars of a running hand. Lengths are in x-heights, and the baseline is y = 0."""

import unicodedata
from functools import cache

import numpy as np

from synthgen.renderers.arrays import Flags
from synthgen.renderers.fonts.scripts import script_of
from synthgen.renderers.fonts.zones import ASCENDER
from synthgen.renderers.hand.running_writer import RunningWriter
from synthgen.renderers.hand.trace import Trace, bounds, scatter

DOT = 0.28  # the longest stroke that counts as one
LARGEST_MARK = 0.9  # from corner to corner
ABOVE = 230  # Unicode's combining class
GRAVE, ACUTE, CIRCUMFLEX, CARON, DOT_ABOVE = "\u0300", "\u0301", "\u0302", "\u030c", "\u0307"
LEAST_SLOPE = 0.65  # of an accent's height to its width; a flatter one is a macron
FLAT = 0.3  # A stroke that slopes less may not even slope the right way.
SHORTEST_ACCENT = 0.45  # or it would be a dot
TOUCHING, MOST_HIDDEN = 0.22, 0.3  # how near to other ink, and how much of an accent, may lie
NEARBY_PLACES = np.array([0, 0.2, -0.15, -0.3j, 0.2 - 0.3j, -0.15 - 0.3j, -0.6j, 0.2 - 0.6j])


@cache
def marks_above(character: str) -> str:
    marks = (mark for mark in unicodedata.normalize("NFD", character) if unicodedata.combining(mark) == ABOVE)
    return DOT_ABOVE if character in "ij" else "".join(marks)


def find_accents(trace: Trace, characters: list[str], has_case: Flags) -> Flags:
    """For each stroke, whether it is a dot or an accent over a letter."""
    low, high = bounds(trace.points, trace.starts)
    body_top = np.array([-1.0 if c.islower() and c not in "bdfhklßбвфβδζθλξ" else -ASCENDER for c in characters])
    may_have_one = has_case & np.array([character not in "tf" for character in characters])
    # Some fonts set their accents very low, or draw them very tall.
    has_one = (body_top == -1) & np.array([bool(marks_above(character)) for character in characters])
    lowest, tallest = np.where(has_one, -0.92, body_top - 0.12), np.where(has_one, 1.3, 0.8)
    glyph = trace.glyphs
    return may_have_one[glyph] & (high.imag < lowest[glyph]) & ((high - low).imag < tallest[glyph])


def move_marks(
    trace: Trace, characters: list[str], is_accent: Flags, writer: RunningWriter, rng: np.random.Generator
) -> Trace:
    """Dots, accents and bars are added afterwards, and land only near their place."""
    low, high = bounds(trace.points, trace.starts)
    size, glyph = high - low, trace.glyphs
    is_bar = np.array([character in "tf" for character in characters])[glyph] & (size.imag < 0.4 * size.real)
    is_dot = np.array([script_of(character) == "Arab" for character in characters])[glyph] & (np.abs(size) < DOT)
    place = scatter(rng, len(characters))[glyph] * writer.jitter
    shift = is_accent * (writer.mark_lead + 0.13 * place.real + 0.08j * (place.imag - 0.8))
    shift.real = shift.real.clip(-0.1)  # Further back, the mark would belong to the letter before.
    shift += is_bar * (0.5 * writer.mark_lead + 0.08 * place) + is_dot * 0.05 * place
    noise = scatter(rng, len(glyph)) * writer.jitter
    turn = np.exp((is_accent * 0.18 + is_bar * 0.22) * noise.real + (is_accent | is_bar) * 0.1j * noise.imag)
    middle = (low + high) / 2
    offset = trace.points - middle.repeat(trace.lengths)
    return trace.moved_to((middle + shift).repeat(trace.lengths) + offset * turn.repeat(trace.lengths))


def with_marks_unbent(bent: Trace, trace: Trace) -> Trace:
    """Marks that touch nothing go where they were bent to, in the shape that they have in `trace`.
    In Arabic, a bend could flatten the caret of three dots into the dash of two."""
    low, high = bounds(trace.points, trace.starts)
    stroke = np.arange(len(low)).repeat(trace.lengths)
    is_clear = (np.abs(high - low) < LARGEST_MARK)[stroke]
    touches = np.abs(trace.points[is_clear, None] - trace.points) < TOUCHING / 2
    is_clear[np.flatnonzero(is_clear)] = ~(touches & (stroke[is_clear, None] != stroke)).any(axis=1)
    on_mark = np.logical_and.reduceat(is_clear, trace.starts)[stroke]
    shift = np.add.reduceat(bent.points - trace.points, trace.starts) / trace.lengths
    return trace.moved_to(np.where(on_mark, trace.points + shift[stroke], bent.points))


def keep_accents_legible(trace: Trace, characters: list[str], is_accent: Flags, writer: RunningWriter) -> Trace:
    """Steepens flat ones, lengthens tiny ones, and moves them off their letter or a neighbour's loop or bar."""
    points, on_accent = trace.points.copy(), is_accent.repeat(trace.lengths)
    stretch = (writer.ascender - 1) / (ASCENDER - 1)  # which the line is yet to get
    for glyph in np.unique(trace.glyphs[is_accent]).tolist():
        if not (marks := marks_above(characters[glyph])):
            continue
        own = on_accent & (trace.glyph_of_point == glyph)
        x, y = points[own].real, points[own].imag
        middle = (x.min() + x.max()) / 2
        if marks in (GRAVE, ACUTE) and np.ptp(y) < FLAT * np.ptp(x):
            y = y.max() - FLAT * np.abs(x - (x.max() if marks == GRAVE else x.min()))
        if marks in (GRAVE, ACUTE, CIRCUMFLEX, CARON):
            width, height = np.ptp(x) + 1e-6, stretch * np.ptp(y) + 1e-6
            steepening = np.clip(LEAST_SLOPE * width / height, 1, 4) ** 0.5
            growth = np.clip(SHORTEST_ACCENT / np.hypot(width / steepening, height * steepening), 1, 2.5)
            x, y = middle + (x - middle) * growth / steepening, y.max() + (y - y.max()) * growth * steepening
        places = x + 1j * y + NEARBY_PLACES[:, None]
        others = points[~own & (np.abs(points.real - middle) < 1.2) & (points.imag < -0.7)]
        hidden = (np.abs(places[..., None] - others) < TOUCHING).any(axis=2).mean(axis=1)
        points[own] = places[np.maximum(hidden, MOST_HIDDEN).argmin()]
    return trace.moved_to(points)
