"""How a writer departs from text that is set along a baseline. Lengths are in x-heights, and the baseline is y = 0.

Letters are moved by fields that are smooth along the whole line, so whatever touched before still touches.
"""

import numpy as np

from synthgen.renderers.arrays import Flags, Floats
from synthgen.renderers.fonts.scripts import BICAMERAL, is_right_to_left, script_of
from synthgen.renderers.fonts.zones import ASCENDER, DESCENDER, X_HEIGHT, restretch
from synthgen.renderers.hand.joins import bridge_letters, join_dots, join_letters
from synthgen.renderers.hand.running_writer import RunningWriter
from synthgen.renderers.hand.trace import Trace, bounds, scatter, starts_of
from synthgen.renderers.ink.placement import BASELINE
from synthgen.renderers.ink.strokes import ShapedText

STEP = 0.12  # between points along a stroke
SMOOTHING_PASSES = 4
JOIN_ZONE = 0.15  # on each side of the edge between two letters
DOT = 0.28  # the longest stroke that counts as one
# Only their height tells these letters from each other.
GROWTH_LIMITS = dict.fromkeys("lhd", (-0.03, 1.0)) | dict.fromkeys("ena", (-1.0, 0.06))
SHORTEST_COMMA = 0.5
# A space is at least so many times as wide as:
SPACE_OVER_GAP = 1.4  # the widest gap in the words beside it
SPACE_OVER_PITCH = 0.85  # an average letter
SPACE_OVER_ASCENDER = 0.6  # an ascender is tall, in real writing, whose x-height can be tiny
NUMBER_SPACE = 0.9  # more between two numbers, since only the space tells where one ends
SEPARATOR_ROOM = 0.3  # between a decimal point or comma and the digits beside it


def write_running(text: ShapedText, writer: RunningWriter, rng: np.random.Generator) -> Trace:
    """The text's clusters as this writer sets them down, in hanzi heights."""
    characters = [text.label[first] for first in text.firsts]
    has_case = np.array([script_of(character) in BICAMERAL for character in characters])
    # Digits and marks keep closer to their forms: no word around them tells what they are.
    strength = np.array([1.0 if character.isalpha() else 0.5 for character in characters])
    trace = Trace(text.points, text.lengths, np.arange(len(characters)).repeat(text.counts))
    if text.script == "Arab":
        trace = join_dots(trace, DOT, writer.haste, rng)
    if text.is_real:
        trace = resample(trace)
    else:
        trace = lengthen_commas(resample(move_marks(trace, characters, has_case, writer, rng)), characters)
    trace = vary_letters(trace, text, writer, strength, rng)
    trace = hurry(trace, writer, strength, has_case, rng)
    trace = clear_separators(space_out(trace, text, writer, rng), characters)
    if any(map(is_right_to_left, characters)):
        trace = bridge_letters(trace, text)
    is_small = has_case & np.array([character.islower() for character in characters])
    trace = join_letters(trace, is_small[:-1] & is_small[1:] & (np.diff(text.words) == 0), writer.joining, rng)
    return pose_line(trace, writer, rng)


def resample(trace: Trace, step: float = STEP) -> Trace:
    travelled = np.concatenate([[0], np.abs(np.diff(trace.points)).cumsum()])
    start = travelled[trace.starts]
    length = travelled[trace.starts + trace.lengths - 1] - start
    counts = np.ceil(length / step).astype(np.int64).clip(1) + 1
    steps = np.arange(counts.sum()) - starts_of(counts).repeat(counts)
    along = start.repeat(counts) + steps * (length / (counts - 1)).repeat(counts)
    return Trace(np.interp(along, travelled, trace.points), counts, trace.glyphs)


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


def move_marks(
    trace: Trace, characters: list[str], has_case: Flags, writer: RunningWriter, rng: np.random.Generator
) -> Trace:
    """Dots, accents and bars are added afterwards, and land only near their place."""
    low, high = bounds(trace.points, trace.starts)
    size, glyph = high - low, trace.glyphs
    body_top = np.array([-1.0 if c.islower() and c not in "bdfhklßбвфβδζθλξ" else -ASCENDER for c in characters])
    is_accent = has_case[glyph] & (high.imag < body_top[glyph] - 0.12) & (size.imag < 0.8)
    is_bar = np.array([character in "tf" for character in characters])[glyph] & (size.imag < 0.4 * size.real)
    is_accent &= np.array([character not in "tf" for character in characters])[glyph]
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


def space_out(trace: Trace, text: ShapedText, writer: RunningWriter, rng: np.random.Generator) -> Trace:
    """Gives each letter a width, and each join a length. Then parts the words, by their ink."""
    edges = np.maximum.accumulate(text.edges)
    widths = np.diff(edges) + 1e-6
    zone = np.minimum(JOIN_ZONE, widths / 4)
    noise = scatter(rng, len(widths)) * writer.jitter
    body = (widths - 2 * zone) * writer.aspect * np.exp(0.1 * noise.real)
    extra = np.clip(writer.tracking + 0.07 * noise.imag, -0.08, 0.55)
    old = np.stack([edges[:-1] + zone, edges[:-1] + widths - zone], 1).ravel()
    gaps = np.maximum((zone + np.roll(zone, -1)) * writer.aspect + extra, 0.5 * zone)
    new = np.concatenate([[0], np.stack([body, gaps], 1).ravel().cumsum()[:-1]])
    x = trace.points.real
    # Only the middle of the line stretches at a join: a loop or a bar above it keeps its shape.
    even = np.interp(x, (old[::2] + old[1::2]) / 2, (new[::2] + new[1::2] - old[::2] - old[1::2]) / 2)
    near = np.clip(2.2 - 2 * np.abs(trace.points.imag + 0.5), 0, 1)
    trace = trace.moved_to(trace.points + even + near * (np.interp(x, old, new - old) - even))

    words = np.unique(text.words, return_inverse=True)[1][trace.glyph_of_point]
    starts = np.flatnonzero(np.diff(words, prepend=-1))
    x, overhang = trace.points.real, 0.5 * np.maximum(np.abs(trace.points.imag + 0.5) - 0.6, 0).clip(max=1)
    lefts, rights = np.minimum.reduceat(x + overhang, starts), np.maximum.reduceat(x - overhang, starts)
    gaps = writer.word_gap * np.exp(0.15 * writer.jitter * scatter(rng, len(starts)).real)
    gaps = np.maximum(gaps, least_spaces(trace, text, writer, (rights - lefts).sum() / len(widths)))
    shifts = np.concatenate([[0], (rights - lefts + gaps).cumsum()[:-1]]) - lefts
    levels = 0.05j * writer.jitter * scatter(rng, len(starts)).real
    return trace.moved_to(trace.points + (shifts + levels)[words])


def least_spaces(trace: Trace, text: ShapedText, writer: RunningWriter, pitch: float) -> Floats:
    """How wide the space after each word must be, to be clearly wider than any gap inside the words beside it."""
    # A bar over a gap, as in `Ta`, hardly narrows it.
    x, overhang = trace.points.real, np.clip(2 * np.abs(trace.points.imag + 0.5) - 1.2, 0, 1)
    firsts = trace.starts[starts_of(np.bincount(trace.glyphs))]
    gaps = np.minimum.reduceat(x + overhang, firsts)[1:] - np.maximum.reduceat(x - overhang, firsts)[:-1]
    is_letter, is_digit = np.array([(text.label[k].isalnum(), text.label[k].isdigit()) for k in text.firsts]).T
    is_space = np.diff(text.words) != 0
    gaps = np.append(gaps * (is_letter[1:] & is_letter[:-1] & ~is_space), 0)
    widest = np.maximum.reduceat(gaps, np.flatnonzero(np.append(True, is_space)))
    # A hurried hand's own gaps widen with its letters.
    usual = max(0.9 + 0.3 * writer.aspect * text.is_hurried + 1.3 * max(writer.tracking, 0), SPACE_OVER_PITCH * pitch)
    usual = max(usual, SPACE_OVER_ASCENDER * writer.ascender * text.is_real)
    between_numbers = np.append((is_digit[1:] & is_digit[:-1])[is_space], False)
    return np.maximum(
        usual + NUMBER_SPACE * between_numbers, SPACE_OVER_GAP * np.maximum(widest, np.append(widest[1:], 0))
    )


def clear_separators(trace: Trace, characters: list[str]) -> Trace:
    """Parts digits from a point or comma between them, which would be lost if it touched one."""
    points, glyph = trace.points.copy(), trace.glyph_of_point
    for mark in range(1, len(characters) - 1):
        if characters[mark] in ".," and characters[mark - 1].isdecimal() and characters[mark + 1].isdecimal():
            for right in (mark, mark + 1):
                before, after = (points[(glyph == side) & (points.imag > -0.6)].real for side in (right - 1, right))
                gap = after.min(initial=np.inf) - before.max(initial=-np.inf)
                points[glyph >= right] += max(0, SEPARATOR_ROOM - gap)
    return trace.moved_to(points)


def pose_line(trace: Trace, writer: RunningWriter, rng: np.random.Generator) -> Trace:
    x = trace.points.real
    y = restretch(trace.points.imag, (ASCENDER, DESCENDER), (writer.ascender, writer.descender))
    fall, growth = np.sin(rng.uniform(0.1, 0.45, (2, 1)) * x + 2 * np.pi * rng.random((2, 1)))
    y = y * (1 + writer.drift * growth)
    level = writer.drift * fall + writer.slope * (x - x.max() / 2) / max(x.max(), 25)
    return trace.moved_to((x - writer.slant * y + 1j * (y + level)) * X_HEIGHT + 1j * (BASELINE - 0.12))
