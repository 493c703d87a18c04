"""Start-up time and a worker's memory on a stand-in as large as all of CASIA OLHWDB.

    python benchmarks/ink_index.py [--scale 1.0] [--samples 100000]

Writes about 4 GB to the temporary folder, and deletes it. Exits with 1 if a target is missed.
"""

import argparse
import os
import resource
import struct
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from synthgen.configs.content import ContentSettings
from synthgen.renderers.arrays import Ints
from synthgen.renderers.ink.describe import describe_ink
from synthgen.renderers.ink.sampler import InkSampler, open_sampler
from synthgen.renderers.ink.typefaces import typeface

WRITERS, GLYPHS_PER_WRITER, PAGES, CHARACTERS_PER_LINE = 1020, 3824, 5092, 26
SECOND_START_SECONDS, WORKER_MB = 20, 1000
CODES = [bytes([row, cell]) for row in range(0xB0, 0xF8) if row != 0xD7 for cell in range(0xA1, 0xFF)]


class Layout:
    """A file as 16-bit words, knowing which are coordinates, so that each copy can differ at every point."""

    def __init__(self) -> None:
        self.data, self.moves = bytearray(), bytearray()

    def add(self, data: bytes, coordinates: bool = False) -> None:
        self.data += data
        self.moves += bytes([coordinates]) * (len(data) // 2)

    def jittered(self, rng: np.random.Generator) -> bytes:
        words = np.frombuffer(self.data, "<u2")
        return (words + rng.integers(0, 5, len(words), np.uint8) * np.frombuffer(self.moves, np.uint8)).tobytes()


def strokes_of(code: bytes, left: int, top: int) -> list[Ints]:
    glyph = typeface("kai").glyph(code.decode("gbk"))
    assert glyph
    return [(stroke * 180 + [left, top]).astype("<u2") for stroke in glyph.split()]


def pot_layout() -> Layout:
    layout = Layout()
    for code in CODES[:GLYPHS_PER_WRITER]:
        strokes = strokes_of(code, 500, 500)
        layout.add(struct.pack("<H4sH", 12 + sum(stroke.nbytes + 4 for stroke in strokes), code[::-1], len(strokes)))
        for stroke in strokes:
            layout.add(stroke.tobytes(), coordinates=True)
            layout.add(struct.pack("<hh", -1, 0))
        layout.add(struct.pack("<hh", -1, -1))
    return layout


def wptt_layout(rows: int, rng: np.random.Generator) -> Layout:
    labels = [[CODES[pick] for pick in rng.integers(2650, size=CHARACTERS_PER_LINE)] for _ in range(rows)]
    lines = [
        [stroke for x, code in enumerate(label) for stroke in strokes_of(code, 99 + 200 * x, 99 + 300 * row + 4 * x)]
        for row, label in enumerate(labels)
    ]
    layout, first = Layout(), 0
    layout.add(struct.pack("<i8s20sH20siii", 54, b"WPTT", b"GB", 2, b"short", 0, 0, sum(map(len, lines))))
    for stroke in (stroke for line in lines for stroke in line):
        layout.add(struct.pack("<H", len(stroke)))
        layout.add(stroke.tobytes(), coordinates=True)
    layout.add(struct.pack("<H", rows))
    for label, line in zip(labels, lines, strict=True):
        layout.add(struct.pack(f"<H{len(line)}HH", len(line), *range(first, first + len(line)), len(label)))
        layout.add(b"".join(label))
        first += len(line)
    return layout


def write_stand_in(folder: Path, scale: float) -> None:
    rng = np.random.default_rng(0)
    glyphs, pages = pot_layout(), [wptt_layout(11 if page < 5 else 10, rng) for page in range(19)]
    folder.mkdir()
    for writer in range(round(WRITERS * scale)):
        (folder / f"{writer:04}.pot").write_bytes(glyphs.jittered(rng))
    for page in range(round(PAGES * scale)):
        (folder / f"{page // 5:04}-P{page % 5}.wptt").write_bytes(pages[page % len(pages)].jittered(rng))


def start(folder: Path) -> InkSampler:
    return open_sampler(ContentSettings.model_validate({"ink": folder}), seed=0)


def work(content: InkSampler, samples: int) -> None:
    for index in range(samples):
        content.sample(index)


def with_usage(task: Callable[..., Any], *arguments: Any) -> tuple[Any, float, float]:
    result = task(*arguments)
    return result, time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def measure(name: str, task: Callable[..., Any], *arguments: Any) -> tuple[Any, float, float]:
    """In a fresh process, imports included."""
    began = time.perf_counter()
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        result, cpu, megabytes = pool.submit(with_usage, task, *arguments).result()
    wall = time.perf_counter() - began
    print(f"{name:<26} {wall:7.1f} s wall {cpu:7.1f} s CPU {megabytes:6.0f} MB peak", flush=True)
    return result, wall, megabytes


def gigabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*")) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="share of OLHWDB's size")
    parser.add_argument("--samples", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        ink, cache = Path(scratch, "ink"), Path(scratch, "cache")
        os.environ["SYNTHGEN_CACHE"] = str(cache)
        measure("writing the stand-in", write_stand_in, ink, options.scale)
        measure("first start", start, ink)
        content, second_start, _ = measure("second start", start, ink)
        _, _, worker = measure(f"worker, {options.samples:,} samples", work, content, options.samples)
        print(f"{describe_ink(ink)}\n{gigabytes(ink):.2f} GB of ink, {gigabytes(cache):.2f} GB of cache")
    sys.exit(second_start >= SECOND_START_SECONDS or worker >= WORKER_MB)


if __name__ == "__main__":
    main()
