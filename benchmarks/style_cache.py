"""Does a style cost more in a cache of HCCDoc's size than in a small one?

    python benchmarks/style_cache.py [--lines 93000]

Builds real caches from a stand-in release of drawn pages, in a temporary folder (by default 1.5 GB, 5 CPU-minutes).
"""

import argparse
import json
import os
import pickle
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import psutil

from synthgen.configs.styles import StyleSettings
from synthgen.renderers.styles.photo_styles import open_styles

HEIGHT, WIDTH = 64, 448
LINES_PER_PAGE = 20
DRAWS = 5000


def write_release(root: Path, lines: int) -> None:
    page = np.random.default_rng(0).normal((180, 205, 220), 2, (HEIGHT * LINES_PER_PAGE, WIDTH, 3)).astype(np.uint8)
    boxes = []
    for top in range(0, len(page), HEIGHT):
        cv2.putText(page, f"the quick brown fox {top}", (8, top + 44), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (90, 30, 20))
        boxes.append({"point": [0, top, WIDTH, top, WIDTH, top + HEIGHT, 0, top + HEIGHT]})
    jpeg = cv2.imencode(".jpg", page)[1].tobytes()
    (root / "image").mkdir(parents=True)
    names = [f"{number}.jpg" for number in range(lines // LINES_PER_PAGE)]
    for name in names:
        (root / "image" / name).write_bytes(jpeg)
    pages = [{"file_path": name, "gt": boxes} for name in names]
    (root / "hccdoc_train.json").write_text(json.dumps({"annotations": {"HCCDoc-WS": pages}}))


def measure(root: Path) -> None:
    clock, process = time.process_time, psutil.Process()
    starts = []
    for _ in range(2):
        began = clock()
        styles = open_styles(StyleSettings(styles=(root,)), HEIGHT)
        starts.append(clock() - began)
    memory, began = process.memory_info().rss, clock()
    for index in np.random.default_rng(0).integers(len(styles), size=DRAWS):
        styles.image(index)
        styles.name(index)
    per_style = (clock() - began) / DRAWS
    growth = (process.memory_info().rss - memory) / 1e6
    disk = sum(file.stat().st_size for file in styles.caches[0].folder.iterdir()) / 1e6
    print(
        f"{len(styles):>7,} lines: first start {starts[0]:.2f} CPU-s, second {starts[1]:.2f} CPU-s, "
        f"{per_style * 1e3:.2f} ms a style, reading adds {growth:.1f} MB of memory, "
        f"{len(pickle.dumps(styles))} bytes pickled, {disk:.0f} MB on disk"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=93_000)
    lines = parser.parse_args().lines
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SYNTHGEN_CACHE"] = str(Path(scratch, "cache"))
        for count in (100, lines):
            write_release(Path(scratch, str(count)), count)
            measure(Path(scratch, str(count)))


if __name__ == "__main__":
    main()
