"""Lines per CPU-second in each script, beside synthgen 0.1.0 on its own default text.

    git worktree add ../synthgen-0.1.0 0d67de3
    python benchmarks/languages.py ../synthgen-0.1.0

Every setting but the language is at its default. Ray, storage and start-up are left out. Run it on an idle machine.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np

from synthgen import LineGenerator

LANGUAGES = ("zh", "ja", "ko", "fr", "ru", "el", "ar", "hi")
ROUNDS = 3  # The two versions take turns, so that a change in the machine's load meets both.
# For each row of input, this makes that many more lines with 0.1.0's own classes, and prints the CPU seconds.
PEER = """
import itertools, sys, time, cv2
from synthgen.configs.sample import SampleSettings
from synthgen.models.engines.open import open_engine
from synthgen.pipeline.maker import SampleMaker
from synthgen.pipeline.recipe import Recipe
cv2.setNumThreads(1)
maker, indices = SampleMaker(Recipe.open(SampleSettings())), itertools.count()
engine = open_engine(maker.recipe.model)
for style in range(len(maker.recipe.styles)):
    maker.recipe.styles.image(style)
for row in sys.stdin:
    start = time.process_time()
    for _ in range(int(row) // 16):
        sketches = [maker.sketch(next(indices)) for _ in range(16)]
        drafts = list(map(maker.draft, sketches))
        rendered = engine.render([sketch.skeleton for sketch in sketches], [draft.style for draft in drafts])
        list(map(maker.finish, drafts, rendered))
    print(time.process_time() - start, flush=True)
"""


def warm_generator(language: str, count: int) -> LineGenerator:
    """With its typefaces read and its styles analysed, as in a long job."""
    generator = LineGenerator(10**6, language=language)
    line = generator.prepare(0).line
    for attempt in range(6 * len(generator.inputs.styles)):
        generator.choose_style(line, attempt)
    for index in range(count):
        generator.prepare(len(generator) - 1 - index)
    generator[0]
    return generator


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path, help="of synthgen 0.1.0")
    parser.add_argument("--language", action="append", help=f"default: {', '.join(LANGUAGES)}")
    parser.add_argument("--lines", type=int, default=160, help="in each round; a multiple of 16")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    command, pipe, count = [sys.executable, "-c", PEER], subprocess.PIPE, options.lines
    with subprocess.Popen(command, cwd=options.checkout, stdin=pipe, stdout=pipe, text=True) as peer:

        def peer_seconds(lines: int) -> float:
            assert peer.stdin and peer.stdout
            print(lines, file=peer.stdin, flush=True)
            return float(peer.stdout.readline())

        peer_seconds(16)
        print("| Language | Mean width | Lines per CPU-second | 0.1.0 | Ratio |")
        for language in options.language or LANGUAGES:
            generator, widths, ours, theirs = warm_generator(language, 500), list[int](), 0.0, 0.0
            for first in range(0, ROUNDS * count, count):
                start = time.process_time()
                widths += [sample.width for sample in generator.generate(range(first, first + count))]
                ours += time.process_time() - start
                theirs += peer_seconds(count)
            rates = f"{len(widths) / ours:.1f} | {len(widths) / theirs:.1f} | {theirs / ours:.2f}"
            print(f"| `{language}` | {np.mean(widths):.0f} | {rates} |", flush=True)


if __name__ == "__main__":
    main()
