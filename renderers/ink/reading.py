"""Passes a source's files to a parser, one group at a time."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from synthgen.configs.errors import UserError
from synthgen.renderers.files import Member
from synthgen.renderers.ink.formats.binary import MalformedFile
from synthgen.renderers.progress import tracked

Parsed = TypeVar("Parsed")


def suffix_of(name: str) -> str:
    return "." + name.lower().rpartition(".")[2]


class InkFiles:
    def __init__(self, groups: Sequence[tuple[Member, ...]], formats: Mapping[str, str], skips: Counter[str]) -> None:
        self._groups, self._formats, self._skips = groups, formats, skips

    def parse(self, parser: Callable[[dict[str, bytes], Counter[str]], Parsed]) -> Iterator[tuple[str, Parsed]]:
        """The name of each group's first file, and what the parser made of the group. The parser gets the contents by
        file name, and a counter for what it leaves out."""
        seen = set()
        for group in tracked(self._groups, "Indexing ink", len(self._groups)):
            first = group[0]
            contents = {member.name: member.read() for member in group}
            identity = (
                first.name.rpartition("/")[2].lower(),
                *(hashlib.sha256(data).digest() for data in contents.values()),
            )
            if identity in seen:  # An archive often lies beside the folder that it was unpacked into.
                self._skips["second copy of a file"] += 1
                continue
            seen.add(identity)
            try:
                parsed = parser(contents, self._skips)
            except MalformedFile as error:
                kind = self._formats[suffix_of(first.name)]
                raise UserError(
                    f"{first.location} is not a whole {kind} file: {error}. Replace or remove it."
                ) from None
            yield first.name, parsed
