"""Settings as datasets and runs record them."""

from collections.abc import Mapping
from typing import Any


def flattened(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested keys are joined with dots."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {prefix + key: value}
    return flat


def changes(
    recorded: Mapping[str, Any], current: Mapping[str, Any], defaults: Mapping[str, Any]
) -> list[tuple[str, Any, Any]]:
    """Each key that differs, with its two values. A setting that is newer than the record counts at its default."""
    pairs = ((key, recorded.get(key, defaults.get(key)), current.get(key)) for key in sorted({*recorded, *current}))
    return [(key, before, after) for key, before, after in pairs if before != after]
