"""A run's folder: it belongs to one recipe, one set of inputs and one process at a time."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout
from pydantic import ValidationError

from synthgen.configs.base import read_text
from synthgen.configs.errors import UserError
from synthgen.configs.train import TrainSettings
from synthgen.models.folder import Versioned

FORMAT_VERSION = 1
RECORD = "run.json"
CONFIG = "config.yaml"
CHECKPOINT = "checkpoint.safetensors"
LOCK = ".run.lock"
LITTER = {LOCK, f".{RECORD}.partial", ".DS_Store", "Thumbs.db"}

# These may change when a run resumes: they are paths, whose contents count instead, or leave the recipe as it is.
FREE_SETTINGS: dict[str, Any] = {
    **dict.fromkeys(("styles", "init", "out", "device", "workers", "log_every", "checkpoint_seconds"), True),
    "crops_at_once": True,
    "encoding": True,
    "evaluation": True,
    "validation": {"every"},
    "loss": {"perceptual": {"weights"}},
}


class Record(Versioned):
    identity: dict[str, Any]


def run_identity(settings: TrainSettings, styles_digest: str, init_digest: str | None) -> dict[str, Any]:
    recipe = settings.model_dump(mode="json", exclude=FREE_SETTINGS)
    return {**dict(flattened(recipe)), "styles": styles_digest, "init": init_digest}


def flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def read_record(folder: Path) -> Record | None:
    """None where a new run may start. Refuses a folder that holds anything but a run."""
    file = folder / RECORD
    if not file.is_file():
        if folder.exists() and (not folder.is_dir() or {path.name for path in folder.iterdir()} - LITTER):
            raise UserError(f"{folder} exists and is not a training run. Give --out a new or empty folder.")
        return None
    try:
        version = Versioned.model_validate_json(read_text(file)).format_version
        if version > FORMAT_VERSION:
            raise UserError(f"{file} has format {version}, newer than this synthgen's {FORMAT_VERSION}. Upgrade it.")
        return Record.model_validate_json(read_text(file))
    except ValidationError:
        raise UserError(f"{file} is damaged, or not synthgen's. Give --out a new or empty folder.") from None


def refuse_other_run(folder: Path, identity: dict[str, Any]) -> None:
    record = read_record(folder)
    before = record.identity if record else identity
    differences = [
        f"other --{key}" if key in ("styles", "init") else f"{key} was {before.get(key)}, now {identity.get(key)}"
        for key in {**before, **identity}
        if before.get(key) != identity.get(key)
    ]
    if differences:
        listed = "; ".join(differences[:4]) + ("; and more" if differences[4:] else "")
        raise UserError(f"{folder} holds another run ({listed}).\nGive another --out; --init builds on a finished run.")


@contextmanager
def claimed(settings: TrainSettings, identity: dict[str, Any]) -> Iterator[None]:
    folder = settings.run_folder
    refuse_other_run(folder, identity)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK).acquire(timeout=0)
    except Timeout:
        raise UserError(f"Another process is training in {folder}. Wait for it, or give another --out.") from None
    with lock:
        refuse_other_run(folder, identity)
        record = {"format_version": FORMAT_VERSION, "identity": identity}
        write_atomically(folder / RECORD, json.dumps(record, indent=2).encode())
        config = yaml.safe_dump(settings.model_dump(mode="json", exclude={"out"}), sort_keys=False, allow_unicode=True)
        write_atomically(folder / CONFIG, config.encode())
        yield


def write_atomically(file: Path, content: bytes) -> None:
    partial = file.with_name(f".{file.name}.partial")
    with partial.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(file)
