"""Which lines share a page. Validation and evaluation must not see a page that training saw."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

HCCDOC_ID = "hccdoc:"
MAX_LINES_PER_PAGE = 200
RUN = 20  # lines that count as one page where names say nothing
NUMBERED_LINE = re.compile(r"(.+?)[-_ #]+(?:l|line|crop)?[-_]?\d+", re.IGNORECASE)
# HCCDoc's pages keep these names in every copy, and their crops start with them.
HCCDOC_PAGE = re.compile(r"((?:insta|weixin|multi[ab])_\d+|scan\d{8})(?:[-_.].*)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Origin:
    """A picture that gave lines."""

    name: str
    digest: str
    is_page: bool


def page_stem(stem: str) -> str:
    """`letter3` for `letter3_07`, and nothing where the name has no line number."""
    numbered = NUMBERED_LINE.fullmatch(stem)
    return numbered[1] if numbered else ""


def page_ids(origins: Sequence[Origin]) -> list[str]:
    """A page is known by its file's digest, and a set of line images by their lowest digest."""
    ids = [origin.digest for origin in origins]
    sets: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, origin in enumerate(origins):
        path = PurePosixPath(origin.name)
        if official := HCCDOC_PAGE.fullmatch(path.stem):
            ids[index] = HCCDOC_ID + official[1].lower()
        elif not origin.is_page:
            sets[str(path.parent), page_stem(path.stem)].append(index)
    for members in sets.values():
        is_page = len(members) <= MAX_LINES_PER_PAGE and len(members) < len(origins)
        run = len(members) if is_page else min(RUN, max(1, len(members) // 10))
        for start in range(0, len(members), run):
            lowest = min(ids[index] for index in members[start : start + run])
            for index in members[start : start + run]:
                ids[index] = lowest
    return ids
