"""Cuts a line where a writer would: never inside a word or a grapheme cluster."""

from collections.abc import Iterator

import regex

GRAPHEME = regex.compile(r"\X")
# Scripts that put no spaces between words.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Yi}\p{Tibetan}\p{lb=SA}\p{lb=CJ}\p{lb=NS}〆"
LETTER = rf"[[\p{{L}}\p{{Nd}}]--[{UNSPACED}]]"
LETTERS = rf"{LETTER}(?:{LETTER}|[\p{{M}}\u200c\u200d])*"
KATAKANA = r"\p{Katakana}[\p{Katakana}ー\p{M}]*"
# A word or a number, with what belongs to it: don't, e-mail, col·lecció, 1,234.5, 12:30, $5, 40%.
WORD = regex.compile(
    rf"\p{{Sc}}?{LETTERS}(?:(?:[.'’_@/·׳״‐‑-]|(?<=\d)[,:．٫٬](?=\d)){LETTERS})*[%％٪‰℃°]?|{KATAKANA}", regex.V1
)
OPENERS = "([{（［｛《〈「『【〖〔“‘«‹„‚¿¡"
CLOSERS = ")]}）］｝》〉」』】〗〕”’»›"
SENTENCE_ENDS = "。！？!?…؟۔।॥"
PAUSES = "，、；：,;:.—،؛"
NO_START = regex.compile(rf"[{regex.escape(CLOSERS + SENTENCE_ENDS + PAUSES)}\p{{lb=CJ}}\p{{lb=NS}}]")
LOOKAHEAD = 16  # characters past the limit that tell whether a word goes on


def split_line(line: str, limit: int) -> Iterator[str]:
    """Pieces of a clean line. Only a word or a cluster that is itself over `limit` gives a longer piece."""
    start = 0
    while len(line) - start > limit:
        length = best_cut(line[start : start + limit + LOOKAHEAD], limit, len(line) - start)
        if length is None:
            length = unbreakable_length(line, start)
        yield line[start : start + length].rstrip()
        start += length + line.startswith(" ", start + length)
    if start < len(line):
        yield line[start:]


def best_cut(head: str, limit: int, remaining: int) -> int | None:
    inside_words: set[int] = set()
    forbidden: set[int] = set()
    for word in WORD.finditer(head):
        inside = range(word.start() + 1, word.end())
        inside_words.update(inside)
        if any(map(str.isalpha, word[0])):  # Failing all else, a number is cut anywhere and a compound at its hyphen.
            forbidden.update(cut for cut in inside if head[cut - 1] not in "-‐/")
    even_length = remaining / -(-remaining // limit)

    def score(cut: int) -> tuple[bool, bool, int, float]:
        # French sets a space inside its quotes and before its tall marks.
        before, after = head[:cut].rstrip()[-1:], head[cut:].lstrip()[:1] or " "
        at_space = " " in head[cut - 1 : cut + 1]
        strands_punctuation = before in OPENERS or bool(NO_START.match(after))
        is_long_enough = min(cut, remaining - cut) >= limit // 5
        last = head[:cut].rstrip(CLOSERS + " ")[-1:] or before
        pause = 3 if last in SENTENCE_ENDS else 2 if last in PAUSES else int(at_space or after in OPENERS)
        return not strands_punctuation, is_long_enough, pause, -abs(cut - even_length)

    ends = (cluster.end() for cluster in GRAPHEME.finditer(head))
    cuts = [cut for cut in ends if cut <= limit and cut not in forbidden]
    return max([cut for cut in cuts if cut not in inside_words] or cuts, key=score, default=None)


def unbreakable_length(line: str, start: int) -> int:
    """Of the word or cluster at `start`, with the punctuation that follows it."""
    match = WORD.match(line, start) or GRAPHEME.match(line, start)
    end = match.end() if match else len(line)
    while NO_START.match(line, end):
        end += 1
    return end - start


def writable_parts(line: str, lacking: set[str]) -> list[str]:
    """The stretches between characters with no ink. A word or cluster goes whole, and bare punctuation is no label."""
    for unit in (WORD, GRAPHEME):
        line = unit.sub(lambda match: match[0] if lacking.isdisjoint(match[0]) else "\n", line)
    first, *others = line.split("\n")
    stretches = [first, *(stretch.lstrip(" " + CLOSERS + SENTENCE_ENDS + PAUSES) for stretch in others)]
    return [stretch.strip() for stretch in stretches if any(map(str.isalnum, stretch))]
