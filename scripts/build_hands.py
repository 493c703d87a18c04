"""Traces the open fonts of hands.yaml into the built-in hands, and gathers their licences.

    python scripts/build_hands.py FOLDER [HAND ...]

It fetches the packages into FOLDER with npm and apt-get, unless they are there. All of it takes about ten minutes.
"""

import re
import subprocess
import sys
import tarfile
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from synthgen.renderers.fonts.outlines import read_fonts
from synthgen.renderers.fonts.screening import screen_hanzi
from synthgen.renderers.fonts.scripts import SQUARE, script_of
from synthgen.renderers.fonts.traced import TracedFont, save_font
from synthgen.renderers.fonts.tracing import trace_font
from synthgen.renderers.fonts.zones import measure_zones
from synthgen.renderers.ink.typefaces import HANDS, STANDARD, template_set

Source = dict[str, Any]
# The rows of each encoding's common characters: its first level of hanzi, with kana or jamo.
COMMON = {
    "gb2312": [(0xB0A1, 0xD7FE)],
    "shift_jis": [(0x8152, 0x815B), (0x829F, 0x9872)],
    "euc_kr": [(0xA4A1, 0xA4FE), (0xB0A1, 0xC8FE)],
}
# What the standard hand holds: alphabets, symbols, kana, bopomofo, and hanzi.
STANDARD_RANGES = [
    (0x21, 0x52F), (0x1E00, 0x1FFF), (0x2010, 0x23FF), (0x2460, 0x24FF), (0x2500, 0x254B), (0x25A0, 0x27BF),
    (0x3001, 0x318F), (0x3200, 0x9FFF), (0xFE30, 0xFE6F), (0xFF01, 0xFFEE), (0x20000, 0x2A6DF),
]  # fmt: skip
NOTICE = "Centre lines traced for synthgen from {}. Its licence and the changes: NOTICE.md"


def fetch(source: Source, folder: Path) -> tuple[list[bytes], str]:
    """The font's files and its licence."""
    if "npm" in source:
        font, version = source["npm"].split("@")
        archive = folder / f"fontsource-{font}-{version}.tgz"
        if not archive.exists():
            subprocess.run(["npm", "pack", "--silent", f"@fontsource/{source['npm']}"], cwd=folder, check=True)
        names = [
            *(f"package/files/{font}-{subset}-400-normal.woff2" for subset in source["subsets"]),
            "package/LICENSE",
        ]
        with tarfile.open(archive) as tar:
            found = {
                entry.name: stream.read() for entry in tar if entry.name in names and (stream := tar.extractfile(entry))
            }
        *files, licence = map(found.__getitem__, names)
        return files, licence.decode()
    package, unpacked = source["deb"], folder / source["deb"]
    if not unpacked.exists():
        if not any(folder.glob(f"{package}_*.deb")):
            subprocess.run(["apt-get", "download", package], cwd=folder, check=True)
        subprocess.run(["dpkg", "-x", *folder.glob(f"{package}_*.deb"), unpacked], check=True)
    files = [file.read_bytes() for file in sorted(unpacked.rglob(source["file"])) if not file.is_symlink()]
    return files, (unpacked / "usr/share/doc" / package / "copyright").read_text()


def wanted(name: str, source: Source, characters: set[str]) -> set[str]:
    if "only" in source:
        return set(source["only"])
    if name == STANDARD:
        held = {chr(code) for first, last in STANDARD_RANGES for code in range(first, last + 1)}
        return held - {character for character in template_set("kai").characters if character.isalpha()}
    if not re.match("chinese|japanese|korean", name):
        return characters - set(source.get("without", ""))
    # These fonts' Latin letters and marks are an afterthought, and often full-width.
    squares = {
        character
        for character in characters
        if character.isalpha() and (script_of(character) == SQUARE or character == "ー")
    }
    common = {
        code.to_bytes(2).decode(encoding, "ignore")
        for encoding in source.get("limit", ())
        for first, last in COMMON[encoding]
        for code in range(first, last + 1)
    }
    return squares & common if common else squares


def build(name: str, source: Source, folder: Path) -> None:
    files, licence = fetch(source, folder)
    skips: Counter[str] = Counter()
    fonts = [read_fonts(file)[0] for file in files]
    parts = [trace_font(font, skips, wanted(name, source, set(font.glyph_of))) for font in fonts]
    parts = [part for part in parts if part.glyph_of]
    if name != STANDARD:
        references = [template_set("kai"), TracedFont(HANDS / f"{STANDARD}.npz", STANDARD)]
        parts = [screen_hanzi(part, references, skips) for part in parts]
    glyphs = {character: part.glyphs[glyph] for part in parts[::-1] for character, glyph in part.glyph_of.items()}
    with (HANDS / f"{name}.npz").open("wb") as file:
        save_font(file, parts, measure_zones(glyphs), NOTICE.format(package_of(source)))
    (HANDS / "licences" / f"{name}.txt").write_text(licence)
    print(f"{name}: {len(glyphs):,} characters; left out: {dict(+skips)}", flush=True)


def package_of(source: Source) -> str:
    return f"npm `@fontsource/{source['npm']}`" if "npm" in source else f"Debian `{source['deb']}`, `{source['file']}`"


def write_notice(sources: dict[str, Source]) -> None:
    rows = [f"| `{name}` | {package_of(source)} | [licence](licences/{name}.txt) |" for name, source in sources.items()]
    (HANDS / "NOTICE.md").write_text(
        "# Built-in hands traced from fonts\n\n"
        "`scripts/build_hands.py` made each file from the font beside it. The outlines are replaced by their centre\n"
        "lines, some characters are left out, and of the other tables only those that shape text are kept. Each file\n"
        "stays under its font's licence, which names the copyright holders, and comes with no warranty.\n\n"
        "| Hand | Font | Copyright |\n|---|---|---|\n" + "\n".join(rows) + "\n"
    )


def main(folder: Path, names: list[str]) -> None:
    sources = yaml.safe_load(Path(__file__).with_name("hands.yaml").read_text())
    (HANDS / "licences").mkdir(parents=True, exist_ok=True)
    folder.mkdir(exist_ok=True)
    for name in names or sources:
        build(name, sources[name], folder)
    write_notice(sources)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
