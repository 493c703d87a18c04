"""report.html: one page, with no script and nothing to fetch."""

import base64
from importlib.resources import files
from itertools import islice
from typing import Any

import jinja2

from synthgen.pipeline.outputs.trainers import LINK, length_limit, trainer_settings
from synthgen.pipeline.storage.folder import DatasetFolder
from synthgen.pipeline.storage.lmdb_file import read_samples
from synthgen.pipeline.storage.receipts import SampleStats

SHOWN_SAMPLES = 24
SHOWN_CHARACTERS = 60
SHOWN_WITHOUT_INK = 300
FREQUENCY_BANDS = ((1, 9), (10, 99), (100, 999), (1000, None))


def render_report(folder: DatasetFolder, manifest: dict[str, Any], stats: SampleStats) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["number"] = "{:,}".format
    environment.filters["code_points"] = lambda text: " ".join(f"U+{ord(character):04X}" for character in text)
    template = environment.from_string((files(__package__) / "report.html").read_text(encoding="utf-8"))
    ranked = sorted(stats.characters.items(), key=lambda item: (-item[1], item[0]))
    return template.render(
        manifest=manifest,
        link=LINK,
        limit=length_limit(stats),
        samples=_first_samples(folder, manifest),
        lengths=sorted(stats.lengths.items()),
        bands=_bands(stats),
        commonest=ranked[:SHOWN_CHARACTERS],
        rarest=ranked[::-1][:SHOWN_CHARACTERS],
        without_ink=list(manifest["characters_without_ink"].items())[:SHOWN_WITHOUT_INK],
        trainers=trainer_settings(len(manifest["shards"]), manifest["height"], stats),
    )


def _first_samples(folder: DatasetFolder, manifest: dict[str, Any]) -> list[tuple[str, str]]:
    shown: list[tuple[str, str]] = []
    for shard in manifest["shards"]:
        # Another part's shard has not been checked by this process, and reading a truncated one would kill it.
        if len(shown) < SHOWN_SAMPLES and folder.store.size(shard["path"]) == shard["size"]:
            with folder.store.local_file(shard["path"]) as file:
                for jpeg, label, _, _ in islice(read_samples(file), SHOWN_SAMPLES - len(shown)):
                    shown.append((base64.b64encode(jpeg).decode(), label))
    return shown


def _bands(stats: SampleStats) -> list[tuple[str, int]]:
    return [
        (
            f"{low:,} to {high:,}" if high else f"{low:,} or more",
            sum(low <= count <= (high or count) for count in stats.characters.values()),
        )
        for low, high in FREQUENCY_BANDS
    ]
