"""Settings and sources as a dataset shows them: inputs by name alone, since datasets are shared."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from synthgen.configs.privacy import public_member, public_name
from synthgen.configs.sample import SampleSettings
from synthgen.renderers.files import clean_name

SAMPLE_KEYS = set(SampleSettings.model_fields)


def public_settings(settings: SampleSettings) -> dict[str, Any]:
    return _with_names(settings.model_dump(include=SAMPLE_KEYS))


def public_provenance(provenance: list[dict[str, Any]], settings: SampleSettings) -> list[dict[str, Any]]:
    paths = [form for path in _paths(settings.model_dump(include=SAMPLE_KEYS)) for form in (path, path.resolve())]
    homes = {clean_name(path.name) for path in paths if public_name(path) != path.name}
    return [entry | {"name": "~" if entry["name"] in homes else public_member(entry["name"])} for entry in provenance]


def _with_names(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_names(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_with_names, value)]
    return clean_name(public_name(value)) if isinstance(value, Path) else value


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths(item)
