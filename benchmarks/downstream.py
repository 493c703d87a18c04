"""Which generator teaches a recogniser to read your lines? Compares synthgen, its no-network compositor and trdg.

LINES is a folder of line images with a labels.txt of `name<TAB>text`. Each generator writes the same random strings of
the labels' commonest letters; a small CTC recogniser is trained on each set alone and then reads LINES. The labels
give the alphabet and nothing else. Needs the `train` extra.
"""

import argparse
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import yaml
from peers import add_trdg_options, synthgen_command, trdg_command
from PIL import Image
from recogniser import Line, as_line, share_read, train_recogniser

from synthgen import LineDataset
from synthgen.configs.base import read_text, read_yaml
from synthgen.renderers.ink.builtin import builtin_characters

TEXT_LENGTH = 4  # CTC finds its alignment soonest on short lines


def read_lines(folder: Path) -> list[Line]:
    rows = (row.split(maxsplit=1) for row in read_text(folder / "labels.txt").splitlines() if row.strip())
    return [as_line(Image.open(folder / name), label) for name, label in rows]


def synthgen_lines(texts: Path, count: int, out: Path, settings: dict[str, object]) -> list[Line]:
    config = out.with_suffix(".yaml")
    config.write_text(yaml.safe_dump(settings))
    subprocess.run(synthgen_command(texts, count, out, f"--config={config}"), check=True)
    dataset = LineDataset(out)
    return [as_line(*dataset[index]) for index in range(count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=Path, metavar="LINES")
    parser.add_argument("--config", type=Path, help="settings for synthgen, such as your own styles or model")
    parser.add_argument("--n", type=int, default=3000, help="lines from each generator")
    parser.add_argument("--steps", type=int, default=1300)
    parser.add_argument("--classes", type=int, default=300, help="how many of the commonest letters to learn")
    add_trdg_options(parser)
    options = parser.parse_args()

    real = read_lines(options.lines)
    letters = Counter(c for line in real for c in line.label if c.isalpha() and c in builtin_characters())
    alphabet = sorted(letter for letter, _ in letters.most_common(options.classes))
    settings = read_yaml(options.config) if options.config else {}
    with tempfile.TemporaryDirectory() as name:
        scratch, count = Path(name), options.n
        texts = scratch / "texts.txt"
        strings = np.random.default_rng(0).choice(alphabet, (count, TEXT_LENGTH))
        texts.write_text("\n".join(map("".join, strings)), encoding="utf-8")
        compositor = settings | {"renderer": "paint", "model": None}
        sets = {
            "synthgen": synthgen_lines(texts, count, scratch / "network", settings),
            "synthgen, no network": synthgen_lines(texts, count, scratch / "paint", compositor),
        }
        if options.trdg:
            subprocess.run(trdg_command(options, texts, count, scratch / "trdg"), check=True)
            sets["trdg"] = read_lines(scratch / "trdg")
    print(f"{len(real)} real lines, {len(alphabet)} classes. Share of those letters read in order:")
    for generator, lines in sets.items():
        share = share_read(train_recogniser(lines, alphabet, options.steps), real, alphabet)
        print(f"{generator:22}{share:.1%}", flush=True)


if __name__ == "__main__":
    main()
