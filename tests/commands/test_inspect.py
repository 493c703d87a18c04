import json

import numpy as np
import pytest
from PIL import Image
from style_photos import line_photo, put, write_release
from typer.testing import CliRunner

from synthgen.cli import app


def inspect(*arguments):
    return CliRunner().invoke(app, ["inspect", *map(str, arguments)])


def test_json_and_sheet_of_a_release(tmp_path, cli):
    result = cli("inspect", write_release(tmp_path / "release"), "--json", "--sheet", tmp_path / "sheet.png")
    facts = json.loads(result.stdout)
    assert (facts["kind"], facts["lines"], facts["pages"], facts["height"]["median"]) == ("HCCDoc", 6, 2, 48)
    assert (facts["skips"], facts["skipped"]) == ({"test split": 1}, {"test split": ["image/ws/held.png"]})
    styles, skeletons = np.array_split(np.asarray(Image.open(tmp_path / "sheet.png")), 2, axis=1)
    assert (skeletons == 0).all(axis=2).sum() > 1000 > (styles == 0).all(axis=2).sum()


def test_the_table_names_skipped_files_and_suspects_swapped_channels(tmp_path):
    put(tmp_path / "a.png", line_photo()[..., ::-1])
    put(tmp_path / "[red]坏.png", b"")
    table = inspect(tmp_path).stdout
    assert all(words in table for words in ("corrupt image: 1", "[red]坏.png", "looks blue"))
    assert "looks blue" not in inspect(tmp_path, "--swap-red-blue").stdout


def test_the_sheet_never_replaces_a_source_image(tmp_path):
    before = put(tmp_path / "a.png", line_photo()).read_bytes()
    assert "not a sheet made by synthgen" in str(inspect(tmp_path, "--sheet", tmp_path / "a.png").exception)
    assert (tmp_path / "a.png").read_bytes() == before


def test_a_sheet_may_lie_among_the_photos(tmp_path):
    put(tmp_path / "a.png", line_photo())
    inspect(tmp_path, "--sheet", tmp_path / "sheet.png")
    facts = json.loads(inspect(tmp_path, "--json", "--workers", 1).stdout)
    assert (facts["lines"], facts["skipped"]) == (1, {"sheet or grid made by synthgen": ["sheet.png"]})


@pytest.mark.parametrize(("name", "glyphs", "lines"), [("001.pot", 4037, 0), ("006-P16.dgrl", 0, 10)])
def test_real_ink(real_data, tmp_path, name, glyphs, lines):
    facts = json.loads(inspect(real_data / "casia" / name, "--json", "--sheet", tmp_path / "ink.png").stdout)
    assert (facts["source"], facts["writers"], facts["glyphs"], facts["lines"]) == ("ink", 1, glyphs, lines)
    assert (np.asarray(Image.open(tmp_path / "ink.png")) == 0).any()
