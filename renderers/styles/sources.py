"""Works out what a path holds, and lists its pictures without those of any test split."""

import posixpath
import re
from collections import Counter
from pathlib import Path

from synthgen.configs.errors import UserError
from synthgen.renderers.files import Member, clean_name, walk
from synthgen.renderers.styles import hccdoc
from synthgen.renderers.styles.hccdoc import TEST_SPLIT, Release
from synthgen.renderers.styles.label_list import LIST_SUFFIXES, ROOTS, last_column, listed_paths, read_label_list
from synthgen.renderers.styles.ocr_lmdb import LMDB_FILE, lmdb_pictures
from synthgen.renderers.styles.pictures import IMAGE_SUFFIXES, Picture, Skips

HEIC_SUFFIXES = (".heic", ".heif")
SUFFIXES = (*IMAGE_SUFFIXES, *HEIC_SUFFIXES, *LIST_SUFFIXES, LMDB_FILE, hccdoc.TRAIN, hccdoc.TEST)
# `test`, `hccdoc_test`, `test_images`, `HWDB2.0Test`, `Competition13`; but not `latest`, `test3` or `test_letter_07`.
TEST_NAME = re.compile(
    r"(.*[-_. \d])?test(ing)?([-_ ]?(set|data|images?|imgs?|lines|crops|lmdb|gt|labels?|list))?|competition.*", re.I
)


def is_test_name(name: str) -> bool:
    return bool(TEST_NAME.fullmatch(re.sub(r"\.(zip|json|txt|tsv|csv|lst|list)$", "", name, flags=re.I)))


def find_pictures(path: Path, skips: Skips) -> list[Picture]:
    if path.is_file():
        if path.suffix.lower() == ".json":
            return read_annotation_file(path, skips)
        if path.suffix.lower() in LIST_SUFFIXES:
            return read_list_file(path, skips)
        if path.suffix.lower() == ".mdb":
            return lmdb_pictures(hccdoc.member_of(path))
        if path.suffix.lower() in IMAGE_SUFFIXES:
            return [Picture(member := hccdoc.member_of(path), member.name)]
    members = walk(path, SUFFIXES, skips.counts)
    releases = hccdoc.releases_around(path, members)
    if not is_test_name(path.resolve().name) and not is_test_name(path.name):
        members = without_test_names(members, skips)
    return pictures_of(members, releases, skips)


def without_test_names(members: list[Member], skips: Skips) -> list[Member]:
    """Leaves out what lies in a folder or archive named like a test split, and what a list so named lists."""
    listed = set()
    for member in members:
        folder, name = posixpath.split(member.name)
        if name.lower().endswith(LIST_SUFFIXES) and is_test_name(name):
            for path in listed_paths(member.read().decode("utf-8-sig", "replace"), Skips()):
                roots = [posixpath.join(folder, root) for root in ROOTS]
                readings = (posixpath.join(root, form) for root in roots for form in (path, last_column(path)))
                listed |= {clean_name(posixpath.normpath(reading)).lower() for reading in readings}
    folders = {posixpath.dirname(member.name) for member in members}
    held_out = {folder for folder in folders if any(map(is_test_name, folder.split("/")))}
    kept = []
    for member in members:
        named = member.name.lower() in listed or str(member.file).lower() in listed
        if not named and posixpath.dirname(member.name) not in held_out:
            kept.append(member)
        elif member.name.lower().endswith((*IMAGE_SUFFIXES, LMDB_FILE)):
            skips.add(TEST_SPLIT, member.name)
    return kept


def pictures_of(members: list[Member], releases: list[Release], skips: Skips) -> list[Picture]:
    pictures: list[Picture] = []
    for member in members:
        name = member.name.lower()
        if name.endswith(LMDB_FILE):
            pictures += lmdb_pictures(member)
        elif name.endswith(HEIC_SUFFIXES):
            skips.add("HEIC photo, to be exported as JPEG", member.name)
        elif not name.endswith(IMAGE_SUFFIXES):
            continue
        elif any(release.holds_out(member) for release in releases):
            skips.add(TEST_SPLIT, member.name)
        elif page := next(filter(None, (release.picture_of(member, skips) for release in releases)), None):
            pictures.append(page)
        elif any(release.omits(member) for release in releases):
            skips.add("not in the annotated split", member.name)
        else:
            pictures.append(Picture(member, member.name))
    for release in releases:
        for name in release.missing():
            skips.add("listed image is missing", name)
    return pictures


def read_list_file(file: Path, skips: Skips) -> list[Picture]:
    releases = [] if is_test_name(file.name) else hccdoc.releases_around(file, [])
    pictures = []
    for picture in read_label_list(file, skips):
        if any(release.holds_out(picture.member) for release in releases):
            skips.add(TEST_SPLIT, picture.name)
        else:
            pictures.append(picture)
    return pictures


def read_annotation_file(file: Path, skips: Skips) -> list[Picture]:
    """The pages of one HCCDoc JSON. Naming the test split's file is the way to get its lines."""
    release = Release()
    release.add(hccdoc.member_of(file), is_test=False)
    if not is_test_name(file.name):
        for other in hccdoc.annotation_files(file.parent):
            if other.name.lower() == hccdoc.TEST:
                release.add(hccdoc.member_of(other), is_test=True)
    beside = sorted(file.parent.iterdir())
    folder = next((path for path in beside if path.name.lower().removesuffix(".zip") in hccdoc.IMAGE_FOLDERS), None)
    if folder is None:
        raise UserError(f"{file} has no image/ folder beside it. Put the release's pages there.")
    lead = f"{folder.name}/" if folder.is_dir() else ""
    found = walk(folder, IMAGE_SUFFIXES, Counter())
    return pictures_of([Member(lead + page.name, page.file, page.size, page.entry) for page in found], [release], skips)
