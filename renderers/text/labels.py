"""The n-th label for glyph ink: first the lines that balance a dictionary, then the text."""

import json
from collections import Counter
from pathlib import Path

from synthgen.configs.content import ContentSettings
from synthgen.configs.errors import UserError
from synthgen.renderers.files import clean_name
from synthgen.renderers.text.alphabet import Alphabet
from synthgen.renderers.text.balance import Balance, read_dictionary
from synthgen.renderers.text.corpus import Corpus, describe_missing
from synthgen.renderers.text.chinese import ChineseText


class Labels:
    def __init__(self, settings: ContentSettings, alphabet: Alphabet, seed: int) -> None:
        limit = settings.max_length
        self._text = (
            Corpus(settings.text, alphabet, limit, seed) if settings.text else ChineseText(alphabet.common, limit, seed)
        )
        self.skips, self.provenance = dict(self._text.skips), list(self._text.provenance)
        self.notices = [f"Text with no ink is left out, such as {self._text.missing}."] if self._text.missing else []
        classes = self._inked_classes(settings.dictionary, alphabet) if settings.dictionary else []
        self._balance = Balance(classes, settings.min_count, alphabet, limit, seed)
        self.balancing = len(self._balance)
        self.longest = max(self._text.longest, min(limit, len(classes) * settings.min_count))
        self.digest = json.dumps([self._text.digest, limit, classes, settings.min_count if classes else 0])

    def _inked_classes(self, path: Path, alphabet: Alphabet) -> list[str]:
        classes = read_dictionary(path)
        inked = [character for character in classes if character in alphabet.characters]
        lacking = Counter(character for character in classes if character not in alphabet.characters)
        if not inked:
            raise UserError(f"The dictionary {path} has no character with ink. List one character on each line.")
        if lacking:
            self.skips["dictionary: character with no ink"] = len(lacking)
            self.notices.append(
                f"{len(lacking):,} characters of {path} have no ink and will not appear, such as {describe_missing(lacking)}."
            )
        self.provenance.append(
            {"name": clean_name(path.name), "kind": "dictionary", "count": len(inked), "licence": ""}
        )
        return inked

    def label(self, position: int) -> str:
        if position < self.balancing:
            return self._balance.label(position)
        return self._text.label(position - self.balancing)
