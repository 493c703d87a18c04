"""The label lists of OCR and speech datasets that are neither JSON nor plain tables."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from synthgen.renderers.text.columns import EXTENSION, MAJORITY, MALFORMED, NUMBER, SAMPLE_ROWS, Table, mostly_match
from synthgen.renderers.text.json_tables import leaves, parsed

# lines.txt and sentences.txt, then words.txt, which has a word's tag in place of a count.
IAM = re.compile(r"\w+-\w+-[\d-]+ +(?:\d+ +)?(?:ok|err)(?:(?: +-?\d+){6}|(?: +-?\d+){5} +\S+) +(?P<text>.*)")
PPOCRLABEL = re.compile(r"[^\t]+\t(?P<text>\[(?:\{.*\})?\])")
# Four corners, or two, as ICDAR writes them. Its multilingual sets put the script next.
SCRIPT = "Arabic|Bangla|Chinese|Hindi|Japanese|Korean|Latin|Mixed|None|Symbols"
BOX = re.compile(rf'(?:-?\d+, ?){{8}}(?:(?:{SCRIPT}),)?(?P<text>.*)|(?:\d+,? ){{4}}"(?P<quoted>.*)"')
FILE_AND_TEXT = re.compile(rf"(?:[^\s,;|]+|[^\t,;|]*[/\\][^\t,;|]*?){EXTENSION} +(?P<text>[^\t]*)")
# Kaldi's, LibriSpeech's and fastText's. Dates, telephone numbers and postcodes are not ids.
ID = r"(?=\S*\d\d)(?:(?=\S*[a-zA-Z])[\w./-]{9,}|\w*[a-zA-Z]\w*[_-][\w-]+)|\d+-\d+-0\d{3}|__label__\S+"
ID_AND_TEXT = re.compile(rf"(?:{ID}) +(?P<text>[^\t]*)", re.ASCII)
SPACE_TOKEN = "<space>"  # PyLaia and Kaldi put spaces between the letters, and this between the words.
PATTERNS = (IAM, PPOCRLABEL, BOX, FILE_AND_TEXT, ID_AND_TEXT)


def label_list(lines: Sequence[str], skips: Counter[str]) -> Table | None:
    head = list(islice(entries(lines), SAMPLE_ROWS))
    pattern = next((pattern for pattern in PATTERNS if fits(pattern, head)), None)
    if pattern is None:
        return None
    sample = list(texts(head, pattern, Counter()))
    if any(SPACE_TOKEN in text.split() for text in sample):
        sample = list(map(joined, sample))
        return Table({"text": sample}, lambda name: map(joined, texts(lines, pattern, skips)), has_header=False)
    return Table({"text": sample}, lambda name: texts(lines, pattern, skips), has_header=False)


def joined(tokens: str) -> str:
    return "".join(tokens.split()).replace(SPACE_TOKEN, " ")


def fits(pattern: re.Pattern[str], head: Sequence[str]) -> bool:
    matches = [match for line in head if (match := pattern.fullmatch(line))]
    if pattern is ID_AND_TEXT and (len(matches) < 2 or mostly_match([match["text"] for match in matches], NUMBER)):
        return False
    # One line of a short list may be its header, or have no label.
    return bool(matches) and len(matches) >= min(MAJORITY * len(head), max(2, len(head) - 1))


def entries(lines: Sequence[str]) -> Iterator[str]:
    return (entry for line in lines if (entry := line.strip()) and not entry.startswith("#"))


def texts(lines: Sequence[str], pattern: re.Pattern[str], skips: Counter[str]) -> Iterator[str]:
    for entry in entries(lines):
        if not (match := pattern.fullmatch(entry)):
            skips[MALFORMED] += 1
        elif pattern is PPOCRLABEL:
            yield from (value for name, value in leaves(parsed(match["text"]), "") if name == "transcription")
        elif pattern is IAM:
            yield match["text"].replace("|", " ")
        else:
            yield match[match.lastgroup or "text"]
