"""One source's lines in the cache: JPEGs end to end, a JSON row for each, and a table of where both start.

Reading keeps no file open and maps nothing, so it is safe after a fork and its memory does not grow with the count.
"""

import hashlib
import json
import posixpath
import struct
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from synthgen.configs.errors import UserError
from synthgen.configs.machine import usable_cores
from synthgen.configs.styles import StyleSettings
from synthgen.renderers.progress import tracked
from synthgen.renderers.skips import Skips
from synthgen.renderers.styles.cutting import Cut, cut_lines
from synthgen.renderers.styles.ocr_lmdb import lmdb_images
from synthgen.renderers.styles.page_ids import HCCDOC_ID, Origin, page_ids
from synthgen.renderers.styles.pdf import pdf_images
from synthgen.renderers.styles.pictures import Picture

FORMAT = 2  # Raise it whenever the same source would give other lines or other files.
IMAGES, ROWS, OFFSETS, SUMMARY = "images.bin", "rows.jsonl", "offsets.bin", "summary.json"
SPAN = struct.Struct("<4q")  # where a line's image and row start, and where the next line's do
MOST_THREADS = 16
BLANK = "blank paper"


@dataclass(frozen=True)
class Shelf:
    folder: Path

    def jpeg(self, index: int) -> bytes:
        start, _, end, _ = self.span(index)
        return self.read(IMAGES, start, end)

    def row(self, index: int) -> dict[str, Any]:
        _, start, _, end = self.span(index)
        return json.loads(self.read(ROWS, start, end))

    def span(self, index: int) -> tuple[int, ...]:
        start = index * SPAN.size // 2
        return SPAN.unpack(self.read(OFFSETS, start, start + SPAN.size))

    def read(self, name: str, start: int, end: int) -> bytes:
        try:
            with (self.folder / name).open("rb", buffering=0) as file:
                file.seek(start)
                data = file.read(end - start)
        except OSError as error:
            advice = "Run again; on a cluster, set SYNTHGEN_CACHE to a folder that every node shares."
            raise UserError(f"Cannot read the styles cached in {self.folder}: {error.strerror}. {advice}") from None
        if len(data) < end - start:
            raise UserError(f"The styles cached in {self.folder} are damaged. Delete that folder and run again.")
        return data

    def summary(self) -> dict[str, Any]:
        return json.loads((self.folder / SUMMARY).read_bytes())


def fill_shelf(
    folder: Path,
    pictures: Sequence[Picture],
    settings: StyleSettings,
    height: int,
    keep_blank: bool,
    workers: int | None,
) -> tuple[int, Skips]:
    """Writes the shelf, and returns how many lines it holds and what was left out."""
    skips, origins, rows, image_sizes = Skips(), list[Origin](), list[tuple[int, dict[str, Any]]](), []
    cuts = tracked(cut_all(pictures, settings, height, workers), "Reading styles", len(pictures), "images")
    top = common_folder(pictures)
    with (folder / IMAGES).open("wb") as images:
        for picture, cut in zip(pictures, cuts, strict=True):
            skips.update(cut.skips)
            group = picture.subset or posixpath.dirname(picture.name.removeprefix(top)).split("/")[0]
            before = len(rows)
            for line in cut.lines:
                if line.is_blank and not keep_blank:
                    skips.add(BLANK, line.name)
                    continue
                image_sizes.append(images.write(line.jpeg))
                row = {"name": line.name, "group": group, "picture": cut.digest, "contrast": line.contrast}
                rows.append((len(origins), row | {"width": line.width, "height": line.height, "blank": line.is_blank}))
            if len(rows) > before:
                origins.append(Origin(picture.name, cut.digest, cut.is_page))

    pages = page_ids(origins)
    encoded = [json.dumps(row | {"page": pages[origin]}).encode() + b"\n" for origin, row in rows]
    (folder / ROWS).write_bytes(b"".join(encoded))
    starts = np.cumsum([[0, *image_sizes], [0, *map(len, encoded)]], axis=1)
    (folder / OFFSETS).write_bytes(starts.T.astype("<i8").tobytes())
    layout = [(row["picture"], row["width"], row["height"], row["group"], pages[origin]) for origin, row in rows]
    summary = {
        "lines": len(rows),
        "pages": len(set(pages)),
        "has_hccdoc_names": any(page.startswith(HCCDOC_ID) for page in pages),
        "layout": hashlib.sha256(json.dumps(layout).encode()).hexdigest(),
        "skips": skips.counts,
        "skipped": skips.names,
    }
    (folder / SUMMARY).write_text(json.dumps(summary))
    return len(rows), skips


def common_folder(pictures: Sequence[Picture]) -> str:
    """What all names start with, such as a zip's name and its root. It tells no group from another."""
    folders = {posixpath.dirname(picture.name) for picture in pictures}
    return posixpath.commonpath(list(folders)) + "/"


def cut_all(pictures: Sequence[Picture], settings: StyleSettings, height: int, workers: int | None) -> Iterator[Cut]:
    """In order, with one decoded picture for each thread at a time. Pillow and OpenCV release the GIL."""
    cores = usable_cores()
    threads = min(cores if workers is None else max(1, workers), cores, MOST_THREADS)
    pending: deque[Future[Cut]] = deque()
    opencv_threads = cv2.getNumThreads()
    cv2.setNumThreads(1)  # Or each thread would spread over all cores.
    try:
        with ThreadPoolExecutor(threads) as pool:
            for picture, data in encoded_images(pictures):
                pending.append(pool.submit(cut_lines, picture, data, settings, height))
                if len(pending) >= 2 * threads - 1:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)
    finally:
        cv2.setNumThreads(opencv_threads)


def encoded_images(pictures: Sequence[Picture]) -> Iterator[tuple[Picture, bytes]]:
    for member, group in groupby(pictures, lambda picture: picture.member):
        held = list(group)
        if held[0].kind == "LMDB":
            yield from lmdb_images(member, held)
        elif held[0].kind == "PDF":
            yield from pdf_images(member, held)
        else:
            yield held[0], member.read()
