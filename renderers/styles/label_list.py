"""Lists of `path<TAB>text` or `path text`. Styles need only the paths."""

import re
from pathlib import Path

from synthgen.configs.base import read_text
from synthgen.configs.errors import UserError
from synthgen.renderers.files import Member, clean_name
from synthgen.renderers.styles.pictures import IMAGE_SUFFIXES, Picture, Skips

LIST_SUFFIXES = (".txt", ".tsv", ".csv", ".lst", ".list")
# The path ends at its suffix rather than at the first space, since folders have spaces too.
ROW = re.compile(rf"""[\s"']*([^\t"]+?\.(?:{"|".join(end[1:] for end in IMAGE_SUFFIXES)}))(?:[\s,;|"']|$)""", re.I)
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


def read_label_list(file: Path, skips: Skips) -> list[Picture]:
    paths = listed_paths(read_text(file), skips)
    if not paths:
        raise UserError(f"{file} names no image. Each row must start with an image's path, then a tab or a space.")
    # Trainers resolve such paths from a data folder that the list does not name. These are the usual ones.
    folder = file.absolute().parent
    roots = (folder, folder / "images", folder / "image", folder.parent)
    root = max(roots, key=lambda root: sum(is_file(root / path) for path in paths[:ROWS_TRIED]))
    pictures: dict[Path, Picture] = {}
    for path in paths:
        image = root / path
        name = clean_name("/".join(image.parts[-2:]) if Path(path).is_absolute() else path)
        if image in pictures:
            skips.add("listed twice", name)
        elif is_file(image):
            pictures[image] = Picture(Member(name, image, image.stat().st_size), name, "label list")
        else:
            skips.add("listed image is missing", name)
    if not pictures:
        raise UserError(f"None of the images in {file} exists, such as {root / paths[0]}. Put the list beside them.")
    return sorted(pictures.values(), key=lambda picture: picture.name)


def is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a row too long to be a file's name
        return False
