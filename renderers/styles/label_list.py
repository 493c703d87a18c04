"""Lists of `path<TAB>text` or `path text`. Styles need only the paths."""

import re
from contextlib import suppress
from pathlib import Path

from synthgen.configs.base import read_text
from synthgen.configs.errors import UserError
from synthgen.renderers.files import Member, clean_name
from synthgen.renderers.styles.pictures import IMAGE_SUFFIXES, Picture, Skips

LIST_SUFFIXES = (".txt", ".tsv", ".csv", ".lst", ".list")
# The path ends at its suffix rather than at the first space, since folders have spaces too.
ROW = re.compile(rf"""[\s"']*([^\0]+?\.(?:{"|".join(end[1:] for end in IMAGE_SUFFIXES)}))(?:[\s,;|"']|$)""", re.I)
# Trainers resolve paths from a data folder that the list does not name. Seen from the list, these are the usual ones.
ROOTS = (".", "images", "image", "..")
LONGEST_PATH = 1024
ROWS_TRIED = 50


def listed_paths(text: str, skips: Skips) -> list[str]:
    paths = []
    for number, row in enumerate(text.split("\n"), 1):
        if match := ROW.match(row[:LONGEST_PATH]):
            paths.append(match[1].replace("\\", "/").removeprefix("./"))
        elif row.strip(" \t\r,;\xa0"):
            skips.add("row names no image", f"line {number}")
    return paths


def last_column(path: str) -> str:
    """For tables that put a number or the text before the path."""
    return re.split(r'[\t,;|"]', path)[-1].strip()


def read_label_list(file: Path, skips: Skips) -> list[Picture]:
    paths = listed_paths(read_text(file), skips)
    if not paths:
        raise UserError(f"{file} names no image. Each row must hold an image's path, then a tab or a space.")
    finder = FileFinder()
    readings = [(file.absolute().parent / root, form) for form in (paths, [*map(last_column, paths)]) for root in ROOTS]
    root, paths = max(readings, key=lambda reading: finder.count(reading[0], reading[1][:ROWS_TRIED]))
    pictures: dict[Path, Picture] = {}
    for path in paths:
        name = clean_name("/".join(Path(path).parts[-2:]) if Path(path).is_absolute() else path)
        if (image := finder.find(root / path)) is None or not image.is_file():
            skips.add("listed image is missing", name)
        elif image in pictures:
            skips.add("listed twice", name)
        else:
            pictures[image] = Picture(Member(name, image, image.stat().st_size), name, "label list")
    if not pictures:
        raise UserError(f"None of the images in {file} exists, such as {root / paths[0]}. Put the list beside them.")
    return sorted(pictures.values(), key=lambda picture: picture.name)


class FileFinder:
    """Forgives letter case and Unicode form, as the Windows or Mac that wrote the list did."""

    def __init__(self) -> None:
        self.listings: dict[Path, dict[str, Path]] = {}

    def find(self, path: Path) -> Path | None:
        with suppress(OSError, ValueError):  # a row too long or too odd to be a file's name
            if path.exists():
                return path
        if path.parent == path or (folder := self.find(path.parent)) is None:
            return None
        if folder not in self.listings:
            self.listings[folder] = {clean_name(entry.name).lower(): entry for entry in sorted(folder.glob("*"))}
        return self.listings[folder].get(clean_name(path.name).lower())

    def count(self, root: Path, paths: list[str]) -> int:
        return sum(self.find(root / path) is not None for path in paths)
