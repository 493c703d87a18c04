"""Settings to paste into OCR trainers. With their defaults, each of them silently drops or alters lines."""

import math
import shlex
from dataclasses import dataclass
from typing import Any

import yaml

from synthgen.pipeline.storage.receipts import SampleStats

INPUT_HEIGHT = 32
LINK = "synthgen-data"  # The dataset as seen from the trainer's folder. Its real path would name its owner, and change.


@dataclass(frozen=True)
class TrainerSettings:
    trainer: str
    advice: str
    text: str


def length_limit(stats: SampleStats) -> int:
    """Attention decoders count their start and end tokens against the limit."""
    return stats.longest_label + 2


def trainer_settings(shards: int, height: int, stats: SampleStats) -> list[TrainerSettings]:
    limit, characters = length_limit(stats), "".join(sorted(stats.characters))
    # Wide enough for the widest line, and for CTC's two frames a character at four pixels a frame.
    width = 32 * math.ceil(max(stats.widest * INPUT_HEIGHT / height, 8 * limit) / 32)
    paddle_advice = (
        "Merge into your config, and change every other max_text_length there too. charset.txt lists the space itself "
        f"if labels have any. An image shape of {INPUT_HEIGHT} by {width} fits every line."
    )
    return [
        TrainerSettings("PaddleOCR", paddle_advice, _paddle(limit)),
        TrainerSettings("OpenOCR", paddle_advice, _paddle(limit)),
        TrainerSettings(
            "PARSeq",
            "Merge into configs/main.yaml, and take charset and dataset out of its defaults list. "
            "With normalize_unicode on, every Chinese line is dropped.",
            _parseq(limit, characters, width),
        ),
        TrainerSettings(
            "MMOCR",
            "Paste into a 1.x config. Give train_dataset a pipeline that starts with LoadImageFromNDArray.",
            _mmocr(limit, shards),
        ),
        TrainerSettings(
            "deep-text-recognition-benchmark",
            "Add to train.py's arguments. It lower-cases labels; --sensitive would replace the characters with ASCII.",
            _dtrb(limit, characters, width),
        ),
    ]


def _yaml(values: dict[str, Any]) -> str:
    return yaml.safe_dump(values, allow_unicode=True, sort_keys=False, width=math.inf)


def _paddle(limit: int) -> str:
    return _yaml(
        {
            "Global": {"character_dict_path": f"{LINK}/charset.txt", "use_space_char": False, "max_text_length": limit},
            "Train": {"dataset": {"name": "LMDBDataSet", "data_dir": f"{LINK}/lmdb"}},
        }
    )


def _parseq(limit: int, characters: str, width: int) -> str:
    # Hydra reads ${ as the start of a variable.
    charset = "".join(sorted(characters, key=lambda character: character == "$"))
    model = {"charset_train": charset, "charset_test": charset, "max_label_length": limit}
    # PARSeq looks for a relative folder under its own data root.
    data = {"train_dir": f"${{hydra:runtime.cwd}}/{LINK}/lmdb", "normalize_unicode": False, "remove_whitespace": False}
    return _yaml({"model": {**model, "img_size": [INPUT_HEIGHT, width]}, "data": data})


def _mmocr(limit: int, shards: int) -> str:
    return f"""\
dictionary = dict(type='Dictionary', dict_file='{LINK}/charset.txt', with_padding=True)
model = dict(decoder=dict(dictionary=dictionary, max_seq_len={limit}))
train_dataset = dict(type='ConcatDataset', datasets=[
    dict(type='RecogLMDBDataset', data_root='{LINK}/lmdb', ann_file='shard-%05d' % number)
    for number in range({shards})])
"""


def _dtrb(limit: int, characters: str, width: int) -> str:
    """Its characters are both the classes and, unescaped, the regex [^...]. In this order they work as both."""
    lower = set(characters.lower()) | set("σς" if "Σ" in characters else "")
    ordered = sorted(lower, key=lambda character: (character != "]", character == "-", character))
    alphabet = "".join(ordered).replace("\\", "\\\\")
    return (
        f"--train_data {LINK}/lmdb --select_data / --batch_ratio 1 --batch_max_length {limit} "
        f"--rgb --PAD --imgH {INPUT_HEIGHT} --imgW {width} --character={shlex.quote(alphabet)}\n"
    )
