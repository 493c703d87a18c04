"""The report's trainer settings, read from the page as a browser shows it, must lose no line."""

import json
import re
import shlex
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest
import yaml
from jobs import build_without_ray
from tools import library, program

from synthgen.configs.generate import GenerateSettings
from synthgen.pipeline.outputs.trainers import trainer_settings
from synthgen.pipeline.storage.receipts import SampleStats

LABELS = [
    "天" * 24,
    "地" * 25,
    "人" * 26,
    "Hello world 你好",
    "<script>alert(1)</script>",
    "<img src=x> &amp;",
    "a-z [^]\\ 'x' \"y\"",
    "${HOME} `ls` #: *!",
]

OPENOCR = """
import json, logging, sys
sys.path.insert(0, sys.argv[1])
from tools.data.lmdb_dataset import LMDBDataSet
config = json.load(sys.stdin)
config["Train"]["loader"] = {"batch_size_per_card": 1, "shuffle": False}
config["Train"]["dataset"]["transforms"] = [{"DecodeImage": {"img_mode": "BGR"}}, {"CTCLabelEncode": None}]
dataset = LMDBDataSet(config, "Train", logging.getLogger())
classes = dataset.ops[1].character
items = [dataset[index] for index in range(len(dataset))]
print(json.dumps([["".join(classes[i] for i in x["label"][: x["length"]]), x["image"].shape[1]] for x in items]))
"""


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.append(SimpleNamespace(tag=tag, attrs=dict(attrs), text="", open=True))

    def handle_endtag(self, tag):
        self.elements[-1].open = False

    def handle_data(self, data):
        if self.elements and self.elements[-1].open:
            self.elements[-1].text += data

    def all(self, tag):
        return [element for element in self.elements if element.tag == tag]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handover") / "it's [my] 数据 <b>"
    folder.mkdir()
    (folder / "<i>text.txt").write_text("\n".join(LABELS), encoding="utf-8")
    cheap = {"renderer": "paint", "height": 32, "max_length": 26, "text": folder / "<i>text.txt"}
    return build_without_ray(GenerateSettings(n=16, shard_size=6, out=folder / "out", **cheap))


@pytest.fixture(scope="module")
def rows(dataset):
    rows = pq.read_table(dataset / "samples").to_pylist()
    assert {row["label"] for row in rows} == set(LABELS)
    return rows


@pytest.fixture(scope="module")
def settings(dataset):
    page = Page((dataset / "report.html").read_text(encoding="utf-8"))
    return {block.attrs["data-trainer"]: block.text for block in page.all("pre")}


def test_in_a_browser_labels_stay_text_and_the_page_stands_alone(dataset, rows, settings, tmp_path):
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--no-proxy-server"]
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path}"]
    command = [program("chromium"), *flags, *offline, "--dump-dom", (dataset / "report.html").as_uri()]
    page = Page(subprocess.run(command, capture_output=True, timeout=200, check=True).stdout.decode())
    assert [caption.text for caption in page.all("figcaption")] == [row["label"] for row in rows]
    assert {block.attrs["data-trainer"]: block.text for block in page.all("pre")} == settings
    assert "<i>text.txt" in [cell.text for cell in page.all("td")]
    assert len(settings) == 5 and len(page.all("img")) == 16
    assert not page.all("script") + page.all("link") + page.all("i")
    assert all(image.attrs["src"].startswith("data:image/jpeg") for image in page.all("img"))


def test_characters_with_no_ink_are_listed_with_the_way_to_supply_them(dataset, tmp_path):
    (tmp_path / "text.txt").write_text("a flamingo \U0001f9a9\n\U0001f9a6 and \U0001f9a9 swim", encoding="utf-8")
    out = build_without_ray(GenerateSettings(n=2, renderer="paint", text=tmp_path / "text.txt", out=tmp_path / "out"))
    missing = json.loads((out / "manifest.json").read_bytes())["characters_without_ink"]
    assert list(missing.items()) == [("\U0001f9a9", 2), ("\U0001f9a6", 1)]
    page = Page((out / "report.html").read_text(encoding="utf-8"))
    assert [note.text for note in page.all("small")][-2:] == ["U+1F9A9 ×2", "U+1F9A6 ×1"]
    assert "--ink builtin --ink FONT" in [code.text for code in page.all("code")]
    assert "FONT" not in (dataset / "report.html").read_text(encoding="utf-8").partition('id="skips"')[2]


@pytest.fixture
def trainer_folder(dataset, tmp_path, monkeypatch):
    """The working folder, after the report's own command."""
    command = Page((dataset / "report.html").read_text(encoding="utf-8")).all("code")[-1].text
    subprocess.run(command.replace("DATASET", shlex.quote(str(dataset))), shell=True, cwd=tmp_path, check=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_paddleocr_gets_every_shard_and_character(dataset, settings, trainer_folder):
    config = yaml.safe_load(settings["PaddleOCR"])
    assert config["Train"]["dataset"]["name"] == "LMDBDataSet"
    assert Path(config["Train"]["dataset"]["data_dir"]).samefile(dataset / "lmdb")
    characters = Path(config["Global"]["character_dict_path"]).read_text(encoding="utf-8").splitlines()
    assert characters == sorted(set("".join(LABELS))) and config["Global"]["use_space_char"] is False
    assert config["Global"]["max_text_length"] >= 26 + 2


def test_openocrs_own_loader_reads_every_sample_whole(rows, settings, trainer_folder):
    command = [sys.executable, "-c", OPENOCR, library("openocr") / "openocr"]
    config = json.dumps(yaml.safe_load(settings["OpenOCR"]))
    result = subprocess.run(command, input=config, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert sorted(json.loads(result.stdout)) == sorted([row["label"], row["width"]] for row in rows)


def test_parseq_keeps_every_label(dataset, settings, trainer_folder):
    config = yaml.safe_load(settings["PARSeq"])
    train_dir = config["data"].pop("train_dir").replace("${hydra:runtime.cwd}", str(trainer_folder))
    assert Path("data", "train", train_dir).samefile(dataset / "lmdb")
    assert config["data"] == {"normalize_unicode": False, "remove_whitespace": False}
    assert config["model"]["max_label_length"] >= 26
    assert sorted(config["model"]["charset_train"]) == sorted(set("".join(LABELS)))


def test_mmocr_gets_every_shard_and_character(dataset, settings, trainer_folder):
    config = {}
    exec(settings["MMOCR"], config)
    with open(config["dictionary"]["dict_file"], encoding="utf-8") as file:  # noqa: PTH123
        assert [line.strip("\r\n") for line in file] == sorted(set("".join(LABELS)))
    assert config["model"]["decoder"]["max_seq_len"] >= 26 + 2
    shards = [Path(shard["data_root"], shard["ann_file"]).resolve() for shard in config["train_dataset"]["datasets"]]
    assert shards == [dataset / f"lmdb/shard-0000{number}" for number in range(3)]


def test_dtrb_arguments_survive_a_shell_and_its_unescaped_regex(dataset, settings, trainer_folder):
    command = "printf '%s\\0' " + settings["deep-text-recognition-benchmark"]
    arguments = subprocess.check_output(["sh", "-c", command]).decode().split("\0")[:-1]
    assert Path(arguments[1]).samefile(dataset / "lmdb")
    assert int(arguments[arguments.index("--batch_max_length") + 1]) >= 26
    characters = arguments[-1].removeprefix("--character=")
    assert set(characters) == set("".join(LABELS).lower())
    assert not any(re.search(f"[^{characters}]", label.lower()) for label in LABELS)


@pytest.mark.parametrize("characters", ["${", "+-9", "]", "\\d", "\\]-^", "no", "-", "AZ "])
def test_any_charset_means_just_itself(characters):
    stats = SampleStats(widest=100, lengths={3: 1}, characters=dict.fromkeys(characters, 1))
    texts = {found.trainer: found.text for found in trainer_settings(1, 64, stats)}
    charset = yaml.safe_load(texts["PARSeq"])["model"]["charset_train"]
    assert sorted(charset) == sorted(characters) and "${" not in charset
    alphabet = shlex.split(texts["deep-text-recognition-benchmark"])[-1].removeprefix("--character=")
    assert set(re.sub(f"[^{alphabet}]", "", bytes(range(128)).decode())) == set(characters.lower())
