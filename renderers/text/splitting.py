"""Cuts a long line where a writer would."""

import re
from collections.abc import Iterator

LETTER = "0-9A-Za-zÀ-ÖØ-öø-ɏͰ-ԯ０-９Ａ-Ｚａ-ｚ"
# A Latin word or a number, with what belongs to it: don't, e-mail, 1,234.5, 12:30, $5, 40%.
WORD = re.compile(rf"[$¥￥£€]?[{LETTER}]+(?:(?:[.'’_@/-]|(?<=\d)[,:．](?=\d))[{LETTER}]+)*[%％‰℃°]?")
OPENERS = "([{（［｛《〈「『【〖〔“‘"
CLOSERS = ")]}）］｝》〉」』】〗〕”’"
SENTENCE_ENDS = "。！？!?…"
PAUSES = "，、；：,;:.—"
LOOKAHEAD = 16  # characters past the limit that tell whether a word goes on


def split_line(line: str, limit: int) -> Iterator[str]:
    """Pieces of a clean line, each at most `limit` long. Nothing is lost but the spaces at the cuts."""
    start = 0
    while len(line) - start > limit:
        length = best_cut(line[start : start + limit + LOOKAHEAD], limit, len(line) - start)
        yield line[start : start + length].rstrip()
        start += length + (line[start + length] == " ")
    if start < len(line):
        yield line[start:]


def best_cut(head: str, limit: int, remaining: int) -> int:
    inside_words = {cut for word in WORD.finditer(head) for cut in range(word.start() + 1, word.end())}
    even_length = remaining / -(-remaining // limit)

    def score(cut: int) -> tuple[bool, bool, bool, int, float]:
        before, after = head[cut - 1], head[cut]
        strands_punctuation = before in OPENERS or after in CLOSERS + SENTENCE_ENDS + PAUSES
        is_long_enough = min(cut, remaining - cut) >= limit // 5
        last = head[:cut].rstrip(CLOSERS + " ")[-1:] or before
        pause = 3 if last in SENTENCE_ENDS else 2 if last in PAUSES else int(" " in (before, after) or after in OPENERS)
        return cut not in inside_words, not strands_punctuation, is_long_enough, pause, -abs(cut - even_length)

    return max(range(1, limit + 1), key=score)
