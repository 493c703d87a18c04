"""The writer model beside a real writer: the same hanzi from a POT file, as built in, and as modelled."""

import argparse
from pathlib import Path
from random import Random

import numpy as np

from synthgen.configs.content import ContentSettings
from synthgen.configs.look import HandSettings
from synthgen.renderers.fonts.typesetting import set_in_squares
from synthgen.renderers.hand.line import write_glyphs
from synthgen.renderers.hand.trace import Trace
from synthgen.renderers.hand.writer import Writer
from synthgen.renderers.ink.builtin import square_hand
from synthgen.renderers.ink.sampler import open_sampler
from synthgen.renderers.ink.strokes import GlyphKind, GlyphText

LINES = 300


def statistics(trace: Trace) -> dict[str, float]:
    low, high = trace.glyph_bounds()
    size, steps = high - low, np.diff(trace.points)
    steps = np.delete(steps, trace.starts[1:] - 1)  # not through the air
    length, angle = np.abs(steps), np.degrees(np.angle(steps))
    across, down = np.abs(angle) < 30, np.abs(angle - 90) < 25
    return {
        "strokes a glyph": len(trace.lengths) / len(size),
        "ink length, in heights": length.sum() / size.imag.sum(),
        "width over height": float(np.median(size.real / size.imag)),
        "spread of heights": size.imag.std() / size.imag.mean(),
        "rise of horizontals, degrees": -np.average(angle[across], weights=length[across]),
        "lean of uprights, degrees": np.average(angle[down], weights=length[down]) - 90,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pot", type=Path)
    content = open_sampler(ContentSettings.model_validate({"ink": parser.parse_args().pot}), 0)
    rng = np.random.default_rng(0)
    columns: dict[str, list[dict[str, float]]] = {"real": [], "built in": [], "model": [], "model, cursive": []}
    for index in range(LINES):
        line = content.sample(index)
        assert isinstance(line, GlyphText)
        real = [
            (character, glyph)
            for character, glyph, kind in zip(line.label, line.glyphs, line.kinds, strict=True)
            if glyph and kind is GlyphKind.PEN and "一" < character <= "龥"
        ]
        if len(real) < 8:
            continue
        label = "".join(character for character, _ in real)
        text = set_in_squares(label, square_hand(label, Random(index)), "builtin")
        columns["real"].append(statistics(Trace.of([glyph for _, glyph in real])))
        columns["built in"].append(statistics(Trace.of([glyph for glyph in text.glyphs if glyph])))
        for name, settings in (("model", HandSettings()), ("model, cursive", HandSettings(cursive=(1, 1)))):
            columns[name].append(statistics(write_glyphs(text, Writer.sample(rng, settings), rng)))
    print("| Median over lines (5th to 95th percentile) |", " | ".join(columns), "|")
    for measure in columns["real"][0]:
        cells = (np.percentile([row[measure] for row in rows], [50, 5, 95]) for rows in columns.values())
        print(f"| {measure} |", " | ".join("{:.2f} ({:.2f} to {:.2f})".format(*cell) for cell in cells), "|")


if __name__ == "__main__":
    main()
