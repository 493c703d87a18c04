"""What the name of a file, folder or archive says about its split (docs/splits.md)."""

import re
from functools import lru_cache
from typing import Literal

# `maybe` is a test split only beside a training split: `test3/` is as often someone's third try.
Split = Literal["test", "maybe", "train"]

HINT = re.compile(
    r"te?st|competition|train|trn|h[eo]ld.?out|"
    r"[测測][试試]|[训訓][练練]|тест|テスト|테스트|^c\d{3}-",
    re.I,
)
WORD = re.compile(r"[测測][试試]集?|[训訓][练練]|[vV]\d+|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
CONTENTS = r"(?:set|data|dataset|split|image|img|line|word|page|crop|lmdb|gt|label|list|file|sample|text|ink|em)s?"
PREFIXES = "casia|crohme|det|dev|hccdoc|iam|ocr|private|public|rec|rimes|val"  # `latest` has none of them
HELD_OUT = re.compile(r"(?<![^\W_])(h[eo]ld.?out|тест(овая|овые|ы)?|テスト|테스트)(?![^\W\d_])", re.I)
TEST = re.compile(rf"(?:{PREFIXES})?test(?:s|ing|[abc])?(?:{CONTENTS})?|tst|[测測][试試]集?")
TRAIN = re.compile(rf"train(?:ing|val)?(?:{CONTENTS})?|trn|[训訓][练練]")
VERSION = re.compile(r"(?:19|20)\d\d|v\d+")
# A copy's number, a shard's number and the file's type say nothing about the split.
TRAILER = re.compile(r" ?\(\d+\)|[-_]\d+-of-\d+.*|\.(?!te?st|tr)[a-z][a-z0-9]{1,6}$", re.I)
# olhwdb1.1tstpot, competition13wptt.zip
CASIA = re.compile(r"(pot|wptt|hwdb)[\W_]?\d[._]?\d[\W_]?te?st|competition[\W_]?(13)?[\W_]?(wptt|pot|dgr|gnt)", re.I)
COMPETITION_WRITER = re.compile(r"c\d{3}-(f|p\d+)(?![a-z0-9])", re.I)  # C001-f.pot, C001-P16.wptt
MAX_QUALIFIERS = 3  # A name that goes on for longer after `test` is a document's title.


def split_of(name: str) -> Split | None:
    return split_of_words(name) if HINT.search(name) else None


@lru_cache(maxsize=4096)
def split_of_words(name: str) -> Split | None:
    words = [word.lower() for word in WORD.findall(TRAILER.sub("", name))]
    tests = [place for place, word in enumerate(words) if TEST.fullmatch(word)]
    if any(map(TRAIN.fullmatch, words)):
        return None if tests else "train"  # `iam_train_test` holds both.
    if CASIA.search(name) or COMPETITION_WRITER.match(name) or "competition" in words:
        return "test"
    if not tests:
        return "maybe" if HELD_OUT.search(name) else None
    word, rest = words[tests[-1]], words[tests[-1] + 1 :]
    if re.fullmatch(rf"test(ing)? ?{CONTENTS}( .*)?|..集.*", " ".join([word, *rest])):
        return "test"
    if len(rest) > MAX_QUALIFIERS:
        return None
    numbered = any(later.isdigit() and not VERSION.fullmatch(later) for later in rest)
    return "maybe" if numbered or not word.isascii() else "test"
