"""Keeps test and competition ink out of training data, unless the user asks for it by name."""

import re
from collections import Counter
from pathlib import Path

from synthgen.renderers.files import Member

# Pot1.0Test.zip, WPTT2.1-Test, HWDB2.2Test (1), OLHWDB1.1tst_pot, Competition13wptt.zip, competition_POT
OFFICIAL = re.compile(r"(pot|wptt|hwdb)[\W_]?\d[._]?\d[\W_]?te?st|competition[\W_]?(13)?[\W_]?(wptt|pot|dgr)", re.I)
PLAIN = re.compile(r"(test|competition)(\.zip)?", re.I)
COMPETITION_WRITER = re.compile(r"c\d{3}-(f|p\d+)(?![a-z0-9])", re.I)  # C001-f.pot, C001-P16.wptt


def without_test_splits(path: Path, members: list[Member], skips: Counter[str]) -> list[Member]:
    if OFFICIAL.search(path.name) or (path.is_file() and path.suffix.lower() != ".zip"):
        return members
    below_path = 1 if path.is_file() else 0  # An archive's own name starts its members' names.
    kept = [member for member in members if not is_test(member.name.split("/")[below_path:])]
    skips.update({"file of a test or competition split": len(members) - len(kept)})
    return kept


def is_test(parts: list[str]) -> bool:
    *folders, file = parts
    return bool(
        COMPETITION_WRITER.match(file) or any(OFFICIAL.search(name) or PLAIN.fullmatch(name) for name in folders)
    )
