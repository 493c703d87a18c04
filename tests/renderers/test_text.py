import os
from collections import Counter
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ink_files import save, wptt_page

from synthgen.configs.base import load_settings
from synthgen.configs.content import ContentSettings
from synthgen.configs.errors import UserError
from synthgen.renderers.ink.sampler import open_sampler
from synthgen.renderers.text.cleaning import clean
from synthgen.renderers.text.order import shuffled
from synthgen.renderers.text.reading import MAX_FILE_BYTES
from synthgen.renderers.text.splitting import split_line


@pytest.fixture
def from_text(tmp_path):
    def open_text(data, name="text.txt", seed=0, **settings):
        return open_sampler(ContentSettings(text=save(tmp_path / name, data), **settings), seed)

    return open_text


def labels(content, count):
    return [content.sample(index).label for index in range(count)]


def test_a_character_with_no_ink_never_reaches_a_label(from_text, caplog):
    content = from_text("今天𪚥天气\n好 Dvoꝃák 的。😀！\nגדולים, 1 בית")
    assert set(labels(content, 20)) == {"今天", "天气", "好", "的。"}
    assert content.skips == {"text: character with no ink": 12, "text: line with too little ink": 1}
    assert "𪚥 (U+2A6A5)" in caplog.text


@pytest.mark.parametrize("data", ["𪚥𪚥\n", "", "\ufeff \r\n\u200c\n"])
def test_no_usable_text_is_an_error(from_text, data):
    with pytest.raises(UserError, match=r"text\.txt has no usable text"):
        from_text(data)


def test_spaces_need_no_ink_and_the_users_characters_stay(from_text):
    sample = from_text("Hello world 你好，（Ａ）").sample(0)
    assert sample.label == "Hello world 你好，（Ａ）"
    assert [glyph is None for glyph in sample.glyphs] == [character == " " for character in sample.label]


@pytest.mark.parametrize(
    "data",
    [
        "\ufeff今天 好\r\ncafé\r\n",
        "今\u200c天 好\n\n\ncafe\u0301",
        " 今天\u3000 好\t\rcaf\xadé \r",
        "今天\xa0好\n\ufeffcafé",
        "\x1b[1;31m今天\x1b[0m 好\ncafé",
    ],
)
def test_an_untidy_file_equals_the_clean_one(from_text, data):
    tidy, untidy = from_text("今天 好\ncafé\n"), from_text(data, "别处 [1]/other.TXT")
    assert (untidy.digest, untidy.skips, labels(untidy, 6)) == (tidy.digest, {}, labels(tidy, 6))
    assert from_text("今天 好\ncafe\n").digest != tidy.digest


@pytest.mark.parametrize("encoding", ["gbk", "big5"])
def test_another_encoding_is_refused_by_name(from_text, encoding):
    with pytest.raises(UserError, match=r"text\.txt is not UTF-8.*--encoding gbk"):
        from_text("今天天气".encode(encoding))
    read = from_text("今天".encode(encoding), encoding=encoding)
    assert read.digest == from_text("今天".encode("utf-16")).digest == from_text("今天").digest


def test_missing_and_huge_files_are_refused(tmp_path):
    os.truncate(save(tmp_path / "huge.txt", "好"), MAX_FILE_BYTES + 1)
    for name, cause in [("lost.txt", "does not exist"), ("huge.txt", "over 512 MiB")]:
        with pytest.raises(UserError, match=cause):
            open_sampler(ContentSettings(text=tmp_path / name), 0)


def test_every_line_is_used_before_any_repeats(from_text):
    lines = [f"第{number}行" for number in range(50)]
    drawn = labels(from_text("\n".join(lines)), 100)
    assert sorted(drawn[:50]) == sorted(drawn[50:]) == sorted(lines)
    assert lines != drawn[:50] != drawn[50:]
    assert labels(from_text("\n".join(lines), seed=1), 50) != drawn[:50]


@given(st.integers(1, 300), st.integers(0, 10**6))
def test_each_lap_of_a_shuffle_is_a_permutation(count, lap):
    assert sorted(shuffled(lap * count + step, count, "key") for step in range(count)) == list(range(count))


@pytest.mark.parametrize(
    ("line", "limit", "pieces"),
    [
        ("今天天气很好，我们去公园玩。", 10, ["今天天气很好，", "我们去公园玩。"]),
        ("他说：“好的。”然后就走了出去", 10, ["他说：“好的。”", "然后就走了出去"]),
        ("价格是1,234.56元整", 9, ["价格是", "1,234.56", "元整"]),
        ("我们使用Windows系统", 8, ["我们使用", "Windows", "系统"]),
        ("the quick brown fox", 10, ["the quick", "brown fox"]),
        ("一二三四五六七八九十百", 10, ["一二三四五", "六七八九十百"]),
        ("12345678", 4, ["1234", "5678"]),
        ("ab abcdefgh, cd", 4, ["ab", "abcdefgh,", "cd"]),
        ("Nord-Süd-Gefälle", 10, ["Nord-Süd-", "Gefälle"]),
        ("il dit « oui » hier", 11, ["il dit", "« oui »", "hier"]),
        ("私はコンピューターです", 8, ["私は", "コンピューター", "です"]),
        ("天🇳🇴🇳🇴地", 4, ["天🇳🇴", "🇳🇴地"]),
    ],
)
def test_long_lines_are_cut_at_natural_places(line, limit, pieces):
    assert list(split_line(line, limit)) == pieces


@given(st.lists(st.sampled_from([*"天气，。“” ", "天word天", "天3.14天"]), max_size=60), st.integers(4, 30))
def test_splitting_loses_nothing_and_cuts_no_word(parts, limit):
    line = clean("".join(parts))
    pieces = list(split_line(line, limit))
    assert all(0 < len(piece) <= limit and piece == piece.strip() for piece in pieces)
    assert "".join(pieces).replace(" ", "") == line.replace(" ", "")
    assert all("\n".join(pieces).count(word) == line.count(word) for word in ("word", "3.14"))


def test_a_dictionary_is_balanced_from_the_stated_count_on(from_text, tmp_path):
    classes = [chr(code) for code in range(0x41, 0x5B)] + list("鼹鼷，镕")
    dictionary = save(tmp_path / "keys.txt", "\ufeff" + "\r\n".join([*classes, " ", "𪚥", "A"]))
    page = save(tmp_path / "001-P16.wptt", wptt_page("整行"))
    content = from_text("今天", ink=["builtin", page], dictionary=dictionary, min_count=7)
    least = content.min_samples
    assert content.skips == {"dictionary: character with no ink": 1}
    counts, short = (Counter("".join(labels(content, n))) for n in (least, least - 1))
    assert min(counts[character] for character in classes) == 7 > min(short[character] for character in classes)
    assert set(labels(content, least + 10)[least:]) == {"今天", "整行"}
    content.check_count(least)
    with pytest.raises(UserError, match=f"Use --n {least} or more"):
        content.check_count(least - 1)


def test_mistakes_in_balancing_are_named(from_text, tmp_path):
    with pytest.raises(UserError, match=r"keys\.txt, line 2"):
        from_text("今天", dictionary=save(tmp_path / "keys.txt", "今\n今天\n"))
    with pytest.raises(UserError, match="min_count needs `dictionary`"):
        load_settings(ContentSettings, [save(tmp_path / "c.yaml", "min_count: 5")])


def test_default_text_is_a_varied_mix():
    content = open_sampler(ContentSettings(), 0)
    drawn = labels(content, 3000)
    text = "".join(drawn)
    assert len(set(drawn)) > 2990 and len(set(text)) > 2000
    assert 12 <= mean(map(len, drawn)) <= 15 and max(map(len, drawn)) == 24
    assert Counter(text).most_common(1)[0][0] in "的，"
    assert 0.01 < sum(map(str.isdecimal, text)) / len(text) < 0.08
    assert set("，。、“”《》！？aA") <= set(text)
    assert all(label == label.strip() for label in drawn)
    assert set(labels(open_sampler(ContentSettings(), 1), 50)).isdisjoint(drawn)


@pytest.mark.parametrize("limit", [1, 2, 5])
def test_default_text_keeps_a_small_limit(limit):
    assert all(0 < len(label) <= limit for label in labels(open_sampler(ContentSettings(max_length=limit), 0), 200))
