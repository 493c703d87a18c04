"""What `synthgen inspect` says and shows about ink."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from synthgen.renderers.files import walk
from synthgen.renderers.ink.hands import write_as
from synthgen.renderers.ink.index import KINDS, InkIndex
from synthgen.renderers.ink.line_bank import writer_of
from synthgen.renderers.ink.strokes import GlyphText, InkLine

EXAMPLE_LENGTH = 12


def holds_ink(path: Path) -> bool:
    return bool(walk(path, KINDS, Counter()))


def describe_ink(path: Path) -> dict[str, Any]:
    index = InkIndex(path)
    writers: set[str] = set()
    characters: set[str] = set()
    sizes = {}
    if index.glyphs is not None:
        writers.update(map(writer_of, index.glyphs.files))
        characters.update(index.glyphs.writers_of)
        sizes["glyphs per writer"] = spread(index.glyphs.glyph_counts())
    if index.lines is not None:
        writers.update(writer for writer, _ in index.lines.origins)
        characters.update(*index.lines.labels)
        sizes["label length"] = spread([len(label) for label in index.lines.labels])
    return {
        "kind": f"{', '.join(index.kinds)} ink",
        "files": index.files,
        "writers": len(writers),
        "lines": len(index.lines or ()),
        "glyphs": len(index.glyphs or ()),
        "characters": len(characters - {" "}),
        "sizes": sizes,
        "skips": index.skips,
    }


def spread(values: Sequence[int]) -> dict[str, int]:
    return {"min": min(values), "median": round(median(values)), "max": max(values)}


def example_scripts(path: Path, count: int) -> list[GlyphText | InkLine]:
    """Up to `count` lines from all over the source; of glyph ink, a few of one writer's characters each."""
    index, rng = InkIndex(path), Random(0)
    scripts: list[GlyphText | InkLine] = []
    if (lines := index.lines) is not None:
        wanted = min(len(lines), count if index.glyphs is None else count // 2)
        scripts += [lines.line(step * len(lines) // wanted) for step in range(wanted)]
    if (glyphs := index.glyphs) is not None:
        wanted = count - len(scripts)
        for writer in (step * len(glyphs.files) // wanted for step in range(wanted)):
            own = glyphs.characters_of(writer)
            scripts.append(write_as("".join(rng.sample(own, min(EXAMPLE_LENGTH, len(own)))), glyphs, writer, rng))
    return scripts
