"""The order and direction in which characters stand on the line, by python-bidi's Unicode bidirectional algorithm."""

import regex
from bidi import get_base_level, get_display

from synthgen.renderers.fonts.scripts import NEEDS_SHAPING

# Unicode's tag characters are boundary neutrals, which the algorithm moves with the character before them.
FIRST_TAG, TAGS = 0xE0020, 96
MARK = regex.compile(r"[\p{M}\p{bc=NSM}]")  # These too go with the character before them.
BOUNDARY_NEUTRAL = "\u2060"
DIRECTION_MARKS = "\u200e\u200f"


def visual_order(text: str) -> list[tuple[int, bool]]:
    """Each character's place in the text, from left to right, and whether it is written leftwards."""
    if not NEEDS_SHAPING.search(text):
        return [(place, False) for place in range(len(text))]
    # The library gives only the reordered text, so each character carries two tags that say where it came from.
    plain = MARK.sub(BOUNDARY_NEUTRAL, text)
    tagged = "".join(c + chr(FIRST_TAG + at // TAGS) + chr(FIRST_TAG + at % TAGS) for at, c in enumerate(plain))
    level = get_base_level(plain)
    shown = get_display(tagged + DIRECTION_MARKS[level])  # Without the mark, the last tags count as trailing space.
    codes = [ord(character) - FIRST_TAG for character in (shown[1:] if level else shown[:-1])]
    order = []
    for first, middle, last in zip(codes[::3], codes[1::3], codes[2::3], strict=True):
        leftwards = first >= 0
        order.append((middle * TAGS + (first if leftwards else last), leftwards))
    return order
