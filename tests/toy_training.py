"""Photos and settings small enough to train on in a second."""

import numpy as np
import yaml
from PIL import Image

from synthgen.configs.base import merged
from synthgen.configs.train import load_train_settings
from synthgen.renderers.styles.synthetic import SyntheticStyles

TOY = {
    "network": {"height": 32, "encoder_widths": [4, 4, 4, 4], "modconv_widths": [8], "samples": 3},
    "data": {"aspect": 2},
    "validation": {"crops": 2, "share": 0.25},
    "batch_size": 2,
    "steps": 4,
    "device": "cpu",
}


def write_photos(folder, pages=4, lines=3, first=0):
    styles = SyntheticStyles(64)
    for number in range(pages * lines):
        page = folder / f"page {number // lines}"
        page.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.ascontiguousarray(styles.image(first + number)[:, :320])).save(page / f"{number}.png")
    return folder


def write_config(folder, **changes):
    file = folder / "toy.yaml"
    file.write_text(yaml.safe_dump(merged(TOY, changes)))
    return file


def toy_settings(folder, photos, out="run", **changes):
    return load_train_settings(write_config(folder, **changes), styles=[photos], out=folder / out)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
