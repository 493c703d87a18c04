import io
import string
from pathlib import Path

import numpy as np
import pytest
from font_files import blank, box, font, hollow, picture
from fontTools.ttLib import TTCollection, TTFont
from ink_files import save
from tools import lacking

from synthgen.configs.content import ContentSettings
from synthgen.configs.errors import UserError
from synthgen.renderers.ink.describe import describe_ink
from synthgen.renderers.ink.index import InkIndex
from synthgen.renderers.ink.sampler import open_sampler

LETTERS = string.ascii_letters + string.digits
HANZI = "天地山水日月风云花草春秋东西南北大小多少学习生活时间朋友故事语文数理想念明白远近高低"


def pictures(characters=LETTERS, draw=picture):
    return {character: draw(character) for character in characters}


def shown(tmp_path, glyphs):
    (source,) = InkIndex(save(tmp_path / "hand.ttf", font(glyphs))).sources
    return source.characters


def sampler(**keys):
    return open_sampler(ContentSettings.model_validate(keys), 0)


def test_every_container_gives_the_same_ink(tmp_path):
    files = {
        f"Hand.{suffix}": font(pictures(), flavor)
        for suffix, flavor in [("TTF", None), ("woff", "woff"), ("woff2", "woff2")]
    }
    save(tmp_path / "fonts.zip", {"my fonts/Hand.ttf": files["Hand.TTF"]})
    paths = [tmp_path / "fonts.zip", *(save(tmp_path / name, data) for name, data in files.items())]
    first, *others = (sampler(ink=path).write("Quick fox", 3) for path in paths)
    assert first.writer == "Hand"
    assert all(np.array_equal(first.points, other.points) for other in others)


def test_each_font_of_a_collection_is_a_writer(tmp_path):
    collection = TTCollection()
    collection.fonts = [TTFont(io.BytesIO(font(pictures(characters)))) for characters in (LETTERS, HANZI)]
    collection.save(tmp_path / "two.ttc")
    description = describe_ink(tmp_path / "two.ttc")
    assert (description["writers"], description["scripts"]) == (2, {"Latin": 52, "Han": len(HANZI), "Common": 10})
    lines = sampler(ink=tmp_path / "two.ttc")
    assert {lines.write("spring", i).writer for i in range(9)} == {"two#0"}
    assert {lines.write("春秋", i).writer for i in range(9)} == {"two#1"}


def test_blank_placeholder_and_borrowed_glyphs_stand_for_nothing(tmp_path):
    false = {"ñ": blank(), "ß": box(), "é": picture("e"), **dict.fromkeys("бвгдж", picture("春"))}
    assert shown(tmp_path, pictures() | false) == set(LETTERS)


def test_a_font_of_capitals_writes_no_small_letters(tmp_path):
    small_capitals = {letter: picture(letter.upper(), 7) for letter in string.ascii_lowercase}
    assert shown(tmp_path, pictures() | small_capitals) == set(string.ascii_uppercase + string.digits)


def test_a_traditional_form_under_a_simplified_code_is_left_out(tmp_path):
    assert shown(tmp_path, pictures(HANZI) | {"时": picture("時"), "东": picture("東")}) == set(HANZI) - set("时东")


def test_outline_dingbat_and_damaged_fonts_are_counted_and_skipped(tmp_path, caplog):
    good = font(pictures())
    dingbats = {letter: picture((HANZI * 2)[number], 6 + number // 42) for number, letter in enumerate(LETTERS)}
    files = {
        "good": good,
        "outline": font(pictures(draw=hollow)),
        "dingbats": font(dingbats),
        "cut": good[:900],
        "empty": b"",
    }
    for name, data in files.items():
        save(tmp_path / f"fonts/{name}.ttf", data)
    lines = sampler(ink=tmp_path / "fonts", language="en")
    assert {lines.sample(i).writer for i in range(30)} == {"good"}
    assert lines.skips == {
        "ink: outline font": 1,
        "ink: font that shows no letters or digits": 1,
        "ink: damaged or foreign file": 2,
    }
    assert "cut.ttf" in caplog.text
    for name in ("outline", "dingbats", "cut"):
        with pytest.raises(UserError, match=f"{name}.ttf"):
            sampler(ink=tmp_path / f"fonts/{name}.ttf")


def test_a_font_that_lacks_the_texts_script_is_reported_and_not_credited(tmp_path, caplog):
    lines = sampler(ink=save(tmp_path / "latin.ttf", font(pictures())))
    assert "--language" in caplog.text
    assert lines.write("春眠不觉晓", 0).source == "builtin"


def test_a_real_font_brings_a_script_that_is_not_built_in(tmp_path):
    file = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")
    if not file.exists():
        lacking("Debian's fonts-dejavu-core")
    text = save(tmp_path / "text.txt", "שלום עולם\n".encode())
    with pytest.raises(UserError, match="no ink"):
        sampler(text=text)
    ink = sampler(ink=["builtin", file], text=text).sample(0)
    assert (ink.label, ink.writer, ink.firsts) == ("שלום עולם", "DejaVuSans", [8, 7, 6, 5, 3, 2, 1, 0])
    assert {"Latin", "Cyrillic", "Greek", "Arabic", "Hebrew"} <= describe_ink(file)["scripts"].keys()
