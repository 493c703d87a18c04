"""Checks new files before they count as styles, so that a preview or a typeset PDF does not change the digest."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from synthgen.renderers.cache import cached, stamp_of
from synthgen.renderers.progress import tracked
from synthgen.renderers.skips import Skips
from synthgen.renderers.styles.own_output import OWN_PICTURE, is_own_picture
from synthgen.renderers.styles.pdf import scanned_pages
from synthgen.renderers.styles.pictures import Picture

FORMAT = 1


def prescan(pictures: Sequence[Picture], skips: Skips, keep_own: bool = False) -> list[Picture]:
    """Without synthgen's own sheets, and with each PDF replaced by its scanned pages."""
    files = [picture for picture in pictures if picture.kind == "PDF" or (picture.kind == "images" and not keep_own)]
    if not files:
        return list(pictures)

    def scan(folder: Path) -> None:
        own, pdfs = [], {}
        for place, picture in enumerate(tracked(files, "Looking at new files", len(files))):
            if picture.kind == "PDF":
                pdfs[place] = scanned_pages(picture.member)
            elif is_own_picture(picture.member):
                own.append(place)
        (folder / "prescan.json").write_text(json.dumps([own, list(pdfs.items())]))

    folder = cached("prescans", f"{FORMAT}/{stamp_of([picture.member for picture in files])}", scan)
    own, pdfs = json.loads((folder / "prescan.json").read_text())
    instead: dict[str, list[Picture]] = {}
    for place in own:
        skips.add(OWN_PICTURE, files[place].name)
        instead[files[place].name] = []
    for place, scans in pdfs:
        pdf = files[place]
        instead[pdf.name] = []
        if scans is None:
            skips.add("damaged or locked PDF", pdf.name)
        for number, is_scan in enumerate(scans or ()):
            name = f"{pdf.name}#page{number + 1}"
            if is_scan:
                instead[pdf.name].append(replace(pdf, name=name, key=b"%d" % number))
            else:
                skips.add("PDF page that is not a scan", name)
    return [kept for picture in pictures for kept in instead.get(picture.name, (picture,))]
