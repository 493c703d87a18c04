"""What the readers share: a cursor that never reads past the end, and CASIA's character codes."""

import struct
from collections import Counter
from dataclasses import dataclass
from functools import cache

from synthgen.renderers.ink.strokes import Strokes

UNLABELLED = b"\xff\xff"


class MalformedFile(Exception):
    def __init__(self, offset: int | None, problem: str) -> None:
        super().__init__(problem if offset is None else f"at byte {offset}, {problem}")


@dataclass(frozen=True)
class RawLine:
    """A line in its file's own coordinates."""

    label: str
    strokes: Strokes
    writer: str | None = None  # where the file names one
    is_formula: bool = False


class Cursor:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.offset = 0

    def take(self, size: int, what: str) -> bytes:
        if not 0 <= size <= len(self.data) - self.offset:
            raise MalformedFile(
                self.offset, f"{what} needs {size:,} bytes and {len(self.data) - self.offset:,} are left"
            )
        self.offset += size
        return self.data[self.offset - size : self.offset]

    def number(self, code: str, what: str) -> int:
        """One little-endian integer, by its `struct` code."""
        return struct.unpack("<" + code, self.take(struct.calcsize(code), what))[0]

    def casia_header(self, magics: tuple[bytes, ...], tail_size: int) -> int:
        """Skips to the header's last `tail_size` bytes, and gives the length of a character code."""
        size = self.number("I", "the header's size")
        if self.take(8, "the format's name").split(b"\0")[0].strip() not in magics:
            raise MalformedFile(4, f"the mark {magics[0].decode()} is missing")
        self.take(size - 34 - tail_size, "the header")
        if not self.take(20, "the code type").upper().startswith((b"GB", b"ASCII")):
            raise MalformedFile(self.offset - 20, "the character codes are not GB")
        code_length = self.number("H", "the code length")
        if code_length not in (1, 2):
            raise MalformedFile(self.offset - 2, f"a character code cannot be {code_length} bytes long")
        return code_length

    def finish(self) -> None:
        if self.data[self.offset :].strip(b"\0"):
            raise MalformedFile(self.offset, "data follows the last line")


@cache
def gbk_character(code: bytes) -> str | None:
    try:
        character = code.strip(b"\0").decode("gbk")
    except UnicodeDecodeError:
        return None
    return character if len(character) == 1 and (character.isprintable() or character == "\u3000") else None


def casia_label(data: bytes, code_length: int, skips: Counter[str]) -> str | None:
    """None, and counted, where the codes cannot label all of the line's ink."""
    codes = [data[start : start + code_length] for start in range(0, len(data), code_length)]
    characters = [character for code in codes if (character := gbk_character(code))]
    label = "".join(characters).strip()
    if UNLABELLED in codes:
        skips["line with unlabelled ink"] += 1
    elif len(characters) < len(codes):
        skips["label that is not GBK"] += 1
    elif not label:
        skips["line with no label"] += 1
    else:
        return label
    return None
