"""The n-th label for glyph ink: first the lines that balance a dictionary, then the text."""

import json
from collections import Counter

from synthgen.configs.content import ContentSettings
from synthgen.renderers.files import clean_name
from synthgen.renderers.text.alphabet import Alphabet
from synthgen.renderers.text.balance import Balance
from synthgen.renderers.text.chinese import ChineseText
from synthgen.renderers.text.corpus import Corpus
from synthgen.renderers.text.dictionary import Dictionary
from synthgen.renderers.text.missing import describe_missing
from synthgen.renderers.text.sentences import SentenceText


class Labels:
    """`missing` has every character that lacked ink, the commonest first, with how often the inputs hold it."""

    def __init__(self, settings: ContentSettings, alphabet: Alphabet, seed: int) -> None:
        limit = settings.max_length
        self._text = text = open_text(settings, alphabet, seed)
        self.skips, self.provenance, self.notices = dict(text.skips), list(text.provenance), list(text.notices)
        missing, classes = text.missing, []
        if missing:
            self.notices.append(f"Text with no ink is left out, such as {describe_missing(missing)}.")
        if settings.dictionary:
            dictionary = Dictionary(settings.dictionary, settings.encoding, alphabet, limit)
            missing, classes = missing + dictionary.missing, dictionary.classes
            self.skips |= dictionary.skips
            self.notices += dictionary.notices
            name = clean_name(settings.dictionary.name)
            self.provenance.append({"name": name, "kind": "dictionary", "count": len(classes), "licence": ""})
        self.missing = Counter(dict(missing.most_common()))
        self._balance = Balance(classes, settings.min_count, alphabet, limit, seed)
        self.balancing = len(self._balance)
        self.digest = json.dumps([text.digest, limit, classes, settings.min_count if classes else 0])

    def label(self, position: int) -> str:
        if position < self.balancing:
            return self._balance.label(position)
        return self._text.label(position - self.balancing)


def open_text(settings: ContentSettings, alphabet: Alphabet, seed: int) -> Corpus | ChineseText | SentenceText:
    if settings.text:
        return Corpus(settings, alphabet, seed)
    language = settings.language or "zh"
    kind = ChineseText if language.startswith("zh") else SentenceText
    return kind(language, alphabet, settings.max_length, seed)
