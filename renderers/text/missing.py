"""Names the characters that have no ink in a message."""

from collections import Counter

SHOWN = 5


def describe_missing(counts: Counter[str]) -> str:
    """The commonest ones with their code points, since a terminal may not show them either."""
    return " ".join(
        f"{text} ({' '.join(f'U+{ord(character):04X}' for character in text)})" for text, _ in counts.most_common(SHOWN)
    )
