"""The sentences of a test split, which other files of the same corpus often repeat."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

import regex

from synthgen.configs.errors import UserError
from synthgen.renderers.files import Member
from synthgen.renderers.text.cleaning import clean
from synthgen.renderers.text.reading import MAX_FILE_BYTES, TextFile
from synthgen.renderers.text.splitting import UNSPACED

# Three words, or five characters of a script without spaces. Any two splits share shorter labels, and must.
SENTENCE = regex.compile(rf"\S \S+ \S|[{UNSPACED}](?:[^{UNSPACED}]*+[{UNSPACED}]){{4}}")


def held_out_sentences(test_files: Iterable[Member], encoding: str, column: str | None) -> set[str]:
    sentences: set[str] = set()
    for member in test_files:
        if member.size > MAX_FILE_BYTES:
            raise UserError(f"{member.location} is too large to compare with the other text. Move it elsewhere.")
        for wanted in dict.fromkeys([column, None]):  # A test file may lack the column that the user named.
            with suppress(UserError):  # It need not be usable as text.
                lines = map(clean, TextFile(member, encoding, wanted, Counter()).lines())
                sentences.update(filter(SENTENCE.search, lines))
    return sentences
