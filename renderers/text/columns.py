"""Finds the column of a table that holds the text."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from synthgen.configs.errors import UserError

SAMPLE_ROWS = 500  # A file's kind and its text column are judged from this many.
MAJORITY = 0.9
MALFORMED = "text: row that does not fit its table"
TEST_ROW = "text: row of a test split"
TEXT_NAMES = {"text", "sentence", "transcription", "transcript", "texte", "texto", "текст", "文本", "句子", "文字"}
# These may also name a class or a number.
WEAK_NAMES = {
    *("label", "labels", "gt", "ground_truth", "truth", "content", "caption", "line", "lines", "word", "words"),
    *("texts", "sentences", "phrase", "utterance", "body", "内容", "标签", "标注", "正文"),
}
KEY_NAMES = {
    *("id", "idx", "index", "key", "path", "file", "filename", "file_name", "image", "img", "image_path", "url"),
    *("email", "序号", "编号", "文件名", "图片"),
}
EXTENSION = r"\.(?i:jpe?g|png|bmp|tiff?|gif|webp|jp2|p[bgp]m|heic|pdf|wav|mp3|flac|ogg|opus|mp4|inkml|xml|txt|npy)"
FILE = re.compile(rf'.*\S{EXTENSION}("\])?')  # PaddleOCR may list several files as JSON.
ADDRESS = re.compile(r"\w+://\S+|[^\s@]+@[^\s@]+\.\w+")
CODE = re.compile(r"(?=.*\d)(?=.*[a-zA-Z_])[\w.:/\\#-]+", re.ASCII)
NUMBER = re.compile(r"[-+]?\d([\d.,:/ TZ+-]*\d)?[%Z]?")  # or a date
JSON = re.compile(r'(\{"|\[[\[{"\d]).*[\]}]')


@dataclass(frozen=True)
class Table:
    sample: Mapping[str, Sequence[str]]  # the first values of each column
    read: Callable[[str], Iterable[str]]  # all values of one
    has_header: bool = True  # Without one, the columns are named 1, 2 and so on.


def mostly_match(values: Sequence[str], *patterns: re.Pattern[str]) -> bool:
    """Whether nearly every value that is not empty fits one of the patterns."""
    filled = [value.strip()[:500] for value in values if value.strip()]
    fitting = sum(any(pattern.fullmatch(value) for pattern in patterns) for value in filled)
    return fitting > 0 and fitting >= MAJORITY * len(filled)


def is_categorical(values: Sequence[str]) -> bool:
    """Such as a language, a split or a writer: a few short values that repeat."""
    return len(values) >= 3 and 2 * len(set(values)) <= len(values) and max(map(len, values)) <= 20


def is_text(values: Sequence[str]) -> bool:
    has_letters = any(character.isalpha() for value in values for character in value)
    return has_letters and not is_categorical(values) and not mostly_match(values, FILE, ADDRESS, CODE, NUMBER, JSON)


def plain_name(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().casefold())


def text_column(table: Table, wanted: str | None, location: str) -> str:
    names = list(table.sample)
    if wanted:
        found = [name for name in names if name == wanted] or named(names, {plain_name(wanted)})
        if len(found) == 1:
            return found[0]
        if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
            return names[int(wanted) - 1]
        if table.has_header or wanted.isdecimal():
            raise UserError(f"{location} has no one column '{wanted}'. Give --text-column one of: {listed(table)}.")
    if evident := evident_column(table):
        return evident
    raise UserError(
        f"{location} is a table, and its text column is not evident. Give --text-column one of: {listed(table)}. "
        "--text-column 0 takes whole lines."
    )


def named(names: Sequence[str], choices: set[str]) -> list[str]:
    """A nested JSON key, such as `lines.text`, also goes by its last part."""
    return [name for name in names if {plain_name(name), plain_name(name.rpartition(".")[2])} & choices]


def evident_column(table: Table) -> str | None:
    if by_name := named(list(table.sample), TEXT_NAMES):
        return by_name[0] if len(by_name) == 1 else None
    if named(list(table.sample), {"role", "from"}) and named(list(table.sample), {"content", "value"}):
        return None  # a chat, which holds prompts as well as answers
    sample = {name: values for name, values in table.sample.items() if any(map(str.strip, values))}
    candidates = [name for name, values in sample.items() if is_text(values)]
    if not candidates and any(
        mostly_match(values, FILE) for values in sample.values()
    ):  # Labels may be numbers or codes.
        others = [name for name, values in sample.items() if not mostly_match(values, FILE)]
        candidates = named(others, WEAK_NAMES) or others
    if len(candidates) != 1:
        return None
    values = sample[candidates[0]]
    is_long = sum(len(value.encode()) for value in values) >= 16 * len(values)  # not a name or a town
    return candidates[0] if not table.has_header or is_long or named(candidates, WEAK_NAMES) else None


def listed(table: Table) -> str:
    examples = {name: next(filter(None, values), "")[:20] for name, values in table.sample.items()}
    names = [name if table.has_header else f"{name} ({example!r})" for name, example in examples.items()]
    return ", ".join(names[:20]) + (", and more" if names[20:] else "")
