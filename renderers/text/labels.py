"""The n-th label for glyph ink: first the lines that balance a dictionary, then the text."""

import json
from collections import Counter
from pathlib import Path

from synthgen.configs.content import ContentSettings
from synthgen.configs.errors import UserError
from synthgen.renderers.files import clean_name
from synthgen.renderers.text.alphabet import Alphabet
from synthgen.renderers.text.balance import Balance, read_dictionary
from synthgen.renderers.text.chinese import ChineseText
from synthgen.renderers.text.corpus import Corpus
from synthgen.renderers.text.missing import describe_missing
from synthgen.renderers.text.sentences import SentenceText


class Labels:
    def __init__(self, settings: ContentSettings, alphabet: Alphabet, seed: int) -> None:
        limit = settings.max_length
        self._text = open_text(settings, alphabet, seed)
        self.skips, self.provenance = dict(self._text.skips), list(self._text.provenance)
        self.notices = list(self._text.notices)
        # Every character that lacked ink, the commonest first, with how often the text and the dictionary hold it.
        self.missing = Counter(self._text.missing)
        if self.missing:
            self.notices.append(f"Text with no ink is left out, such as {describe_missing(self.missing)}.")
        classes = self._inked_classes(settings.dictionary, alphabet) if settings.dictionary else []
        self.missing = Counter(dict(self.missing.most_common()))
        self._balance = Balance(classes, settings.min_count, alphabet, limit, seed)
        self.balancing = len(self._balance)
        self.digest = json.dumps([self._text.digest, limit, classes, settings.min_count if classes else 0])

    def _inked_classes(self, path: Path, alphabet: Alphabet) -> list[str]:
        classes = read_dictionary(path)
        inked = [character for character in classes if character in alphabet.characters]
        lacking = Counter(character for character in classes if character not in alphabet.characters)
        if not inked:
            raise UserError(f"The dictionary {path} has no character with ink. List one character on each line.")
        if lacking:
            self.missing += lacking
            self.skips["dictionary: character with no ink"] = len(lacking)
            examples = describe_missing(lacking)
            self.notices.append(f"{len(lacking):,} entries of {path} have no ink and will not appear: {examples}.")
        self.provenance.append(
            {"name": clean_name(path.name), "kind": "dictionary", "count": len(inked), "licence": ""}
        )
        return inked

    def label(self, position: int) -> str:
        if position < self.balancing:
            return self._balance.label(position)
        return self._text.label(position - self.balancing)


def open_text(settings: ContentSettings, alphabet: Alphabet, seed: int) -> Corpus | ChineseText | SentenceText:
    if settings.text:
        return Corpus(settings.text, alphabet, settings.max_length, seed)
    language = settings.language or "zh"
    kind = ChineseText if language.startswith("zh") else SentenceText
    return kind(language, alphabet, settings.max_length, seed)
