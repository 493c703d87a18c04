"""What all settings share, and how defaults, YAML files and flags are layered."""

import difflib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from synthgen.configs.errors import UserError
from synthgen.configs.yaml_loader import SettingsLoader


def as_list(value: Any) -> Any:
    """Lets `styles: photos` mean `styles: [photos]`."""
    return value if isinstance(value, list | tuple) else [value]


def as_path(value: Any) -> Any:
    """A folder may be named `2024`. An empty name would silently mean the current folder."""
    if value is None or (isinstance(value, str) and not value.strip()):
        raise ValueError("the path is empty")
    return str(value) if type(value) is int else value


def absolute(path: Path) -> Path:
    """Workers have another working folder and another HOME."""
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (pathlib's raises on a name like `~old`)


UserPath = Annotated[Path, BeforeValidator(as_path), AfterValidator(absolute)]
UserPaths = Annotated[tuple[UserPath, ...], BeforeValidator(as_list)]
Share = Annotated[float, Field(ge=0, le=1)]
Device = Literal["auto", "cpu", "cuda"]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _suggest_nearest_key(cls, values: Any) -> Any:
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                nearest = difflib.get_close_matches(str(key).lower(), cls.model_fields, 1)
                hint = f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(cls.model_fields)}"
                raise ValueError(f"unknown setting '{key}'; {hint}")
        return values


SettingsT = TypeVar("SettingsT", bound=Settings)


def read_text(path: Path) -> str:
    """A user's UTF-8 file, without its BOM and with plain newlines."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 (byte {error.start}). Save it as UTF-8.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = yaml.load(read_text(path), SettingsLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{path}{line}: not valid YAML: {error.problem}.") from None
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict | None):
        raise UserError(f"{path} must hold `key: value` lines.")
    return values or {}


def merged(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(lower)
    for key, value in upper.items():
        nested = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if nested else value
    return result


def load_settings(kind: type[SettingsT], files: Sequence[Path | None] = (), **flags: Any) -> SettingsT:
    """Flags override later files, which override earlier ones. A flag that is None or [] was not given."""
    given = {key: value for key, value in flags.items() if value is not None and value != []}
    paths = [path for path in files if path]
    values: dict[str, Any] = {}
    for layer in (*map(read_yaml, paths), given):
        values = merged(values, layer)
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        keys = [str(key) for key in first["loc"]]
        if first["type"] == "missing" and len(keys) == 1 and keys[0] in flags:
            raise UserError(f"Give --{keys[0].replace('_', '-')}, or `{keys[0]}` in the config.") from None
        if keys and keys[0] in given:
            where = ["--" + keys[0].replace("_", "-")]
        else:
            where = [*map(str, paths[-1:]), ".".join(keys)]
        raise UserError(": ".join(filter(None, [*where, first["msg"].removeprefix("Value error, ")]))) from None
