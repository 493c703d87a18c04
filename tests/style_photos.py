"""Small drawn stand-ins for photographed lines and pages, and the sources that hold them."""

import io
import json
import zipfile
from pathlib import Path

import cv2
import lmdb
import numpy as np
from PIL import Image

from synthgen.configs.styles import StyleSettings
from synthgen.renderers.styles.photo_styles import open_styles

PAPER, INK = (230, 215, 180), (20, 40, 130)
WORDS = ["rain", "over", "the", "quiet", "hills", "brings", "green", "morning", "light"]
PAGE_ROWS = (80, 170, 260)


def line_photo(seed=0, paper=PAPER, ink=INK, size=(64, 320)):
    image = np.full((*size, 3), paper, np.uint8)
    text = " ".join(np.random.default_rng(seed).choice(WORDS, 12))
    cv2.putText(image, text, (8, size[0] * 2 // 3), cv2.FONT_HERSHEY_SIMPLEX, size[0] / 55, ink, 1, cv2.LINE_AA)
    return image


def page_photo(seed=0):
    page = np.full((420, 520, 3), PAPER, np.uint8)
    for top in PAGE_ROWS:
        page[top : top + 48, 50:450] = line_photo(seed * 1000 + top, size=(48, 400))
    return page


def box(left, top, width, height):
    return [left, top, left + width, top, left + width, top + height, left, top + height]


def encoded(image, form="PNG", **options):
    buffer = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(buffer, form, **options)
    return buffer.getvalue()


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else encoded(content))
    return path


def annotation(pages, subset="HCCDoc-WS"):
    """`pages` maps each file to its boxes."""
    entries = [{"file_path": name, "gt": [{"point": b, "text": "#"} for b in boxes]} for name, boxes in pages.items()]
    return json.dumps({"annotations": {subset: entries}}).encode()


def write_release(root):
    """Two training pages and one test page, of three lines each."""
    boxes = [box(50, top, 400, 48) for top in PAGE_ROWS]
    for seed, name in enumerate(["ws/a.png", "ws/b.png", "ws/held.png"]):
        put(root / "image" / name, page_photo(seed))
    put(root / "hccdoc_train.json", annotation({"ws/a.png": boxes, "ws/b.png": boxes}))
    put(root / "hccdoc_test.json", annotation({"ws/held.png": boxes}))
    return root


def write_lmdb(folder, images):
    folder.mkdir(parents=True)
    with lmdb.open(str(folder), lib_version=0, lock=False) as database, database.begin(write=True) as transaction:
        transaction.put(b"num-samples", b"%d" % len(images))
        for number, image in enumerate(images, 1):
            transaction.put(b"image-%09d" % number, image)
            transaction.put(b"label-%09d" % number, b"text")
    return folder


def zipped(folder, archive):
    archive.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as out:
        for file in sorted(folder.rglob("*")):
            out.write(file, Path(folder.name) / file.relative_to(folder))
    return archive


def bank_of(*paths, **settings):
    return open_styles(StyleSettings(styles=paths, **settings), 64)


def each(read):
    """`each(bank.name)` lists every line's name."""
    return [read(index) for index in range(len(read.__self__))]


def difference(one, other):
    return np.abs(one.astype(int) - other).mean()
