"""The label lists of OCR and speech datasets that are neither JSON nor plain tables."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from synthgen.renderers.text.columns import (
    EXTENSION,
    MAJORITY,
    MALFORMED,
    NUMBER,
    SAMPLE_ROWS,
    Table,
    is_categorical,
    mostly_match,
)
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
# MJSynth's word is in the file's name, and the number after it is a place in a lexicon.
MJSYNTH = re.compile(r"\S*\d_(?P<text>[^\s_/]+)_(\d+)\.jpg \2")
# Numbered sentences, then words with a count or an id and perhaps a tag. The numbers must be sorted.
NUMBERED = re.compile(r"(?P<number>\d{1,9})(?:[.)]? ++|[、．] *)(?![|+])(?=.*?[^\W\d])(?P<text>[^\t]*)")
COUNTED = re.compile(r"(?=\S*?[^\W\d])(?P<text>\S+) +(?P<number>\d{1,15})(?: [a-z]{1,4})?")
FEWEST_SORTED = 8  # Fewer numbers may be in order by chance.
SPACE_TOKEN = "<space>"  # PyLaia and Kaldi put spaces between the letters, and this between the words.
PATTERNS = (IAM, PPOCRLABEL, BOX, MJSYNTH, FILE_AND_TEXT, ID_AND_TEXT, NUMBERED, COUNTED)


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
    if pattern in (NUMBERED, COUNTED) and not numbers_are_ids(matches):
        return False
    # One line of a short list may be its header, or have no label.
    return bool(matches) and len(matches) >= min(MAJORITY * len(head), max(2, len(head) - 1))


def numbers_are_ids(matches: Sequence[re.Match[str]]) -> bool:
    """Ids and counts are sorted. House numbers are not, and those of `Room 12` stand by a repeated word."""
    if is_categorical([match["text"] for match in matches]):
        return False
    numbers = [int(match["number"]) for match in matches]
    steps = [after - before for before, after in pairwise(numbers) if after != before]
    return len(steps) >= FEWEST_SORTED - 1 and (min(steps) > 0 or max(steps) < 0)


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
            yield match["quoted"] if match["text"] is None else match["text"]
