from pathlib import Path

import pytest

from synthgen.configs.base import load_settings, read_text
from synthgen.configs.errors import UserError
from synthgen.configs.generate import GenerateSettings


@pytest.fixture
def load(tmp_path):
    def from_text(text, **flags):
        (tmp_path / "job.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_settings(GenerateSettings, [tmp_path / "job.yaml"], **flags)

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffn: 10\r\n\r\nshard_size: 5\r\nswap_red_blue: true\r\n",
        "---\nN: '10'\nshard-size: 5\nswap-red-blue: yes\n...\n",
        "n: 010\nshard_size: 5.0\nswap_red_blue: TRUE\nstyles:\nengine:\n  # batch_size: 2\nmodel: null\n",
        '{"n": 10, "shard_size": 5, "swap_red_blue": true}',
        "<<: {n: 10, shard_size: 1}\nshard_size: 5\nswap_red_blue: on",
    ],
)
def test_spellings_of_one_config_agree(load, text):
    assert load(text) == GenerateSettings(n=10, shard_size=5, swap_red_blue=True)


@pytest.mark.parametrize("name", ["2024", "010", "1.10", "1_000", "no", "2024-05-01", "12:30", "照片 [1]"])
def test_folder_names_stay_as_written(load, name):
    settings = load(f"n: 1\nstyles: {name}\nink: {name}\nout: {name}\n")
    assert settings.styles[0] == settings.ink[0].path == Path(settings.out) == Path.cwd() / name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("n: 1\nstyles: a\nstyles: b", "line 3.*'styles' is set twice"),
        ("n: 1\nshard_size: 1\nshard-size: 2", "line 3.*'shard_size' is set twice"),
        ("n: 1\nstyle: a", "did you mean 'styles'"),
        ("n: 1\nstyles: ''", "styles.*the path is empty"),
        ("n: 1\nstyles:\n- a\n-\n", "styles.*the path is empty"),
        ("n: true", "n: .*integer"),
        ("n: 1\nengine:\n\tbatch_size: 2", "line 3: not valid YAML"),
        ("n: !!python/object/apply:os.getpid []", "line 1: not valid YAML"),
        ("n: 1\nencoding: ansi", "encoding: unknown encoding 'ansi'; try gbk"),
        ("n: 1\nencoding: base64", "encoding: unknown encoding"),
        ("- n", "key: value"),
        ("styles: 照片".encode("gbk"), "not UTF-8"),
    ],
)
def test_mistakes_name_the_file_and_the_cause(load, text, message):
    with pytest.raises(UserError, match=f"job.yaml.*{message}"):
        load(text)


def test_flags_override_the_file_and_are_named_in_errors(load):
    settings = load("n: 1\nseed: 2\nstyles: a", n=3, seed=None, styles=[])
    assert (settings.n, settings.seed, settings.styles[0].name) == (3, 2, "a")
    with pytest.raises(UserError, match=r"^--shard-size"):
        load("n: 1", shard_size=0)
    with pytest.raises(UserError, match="Give --n"):
        load("", n=None)


def test_a_tilde_means_home_only_where_it_can(load):
    assert load("n: 1\nstyles: [~/photos, ~old]").styles == (Path.home() / "photos", Path.cwd() / "~old")


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("setting", [None, "utf-8", "gbk"])
def test_a_byte_order_mark_names_the_encoding(tmp_path, codec, setting):
    (tmp_path / "a.txt").write_bytes("\ufeff今天\r\n好\r".encode(codec))
    assert read_text(tmp_path / "a.txt", setting) == "今天\n好\n"


@pytest.mark.parametrize("codec", ["gbk", "big5"])
def test_another_encoding_is_read_only_when_named(tmp_path, codec):
    (tmp_path / "a.txt").write_bytes("今天\r\n".encode(codec))
    assert read_text(tmp_path / "a.txt", encoding=codec) == "今天\n"
    with pytest.raises(UserError, match=r"a\.txt is not UTF-8 \(byte 0\).*--encoding gbk"):
        read_text(tmp_path / "a.txt", encoding="utf-8")
