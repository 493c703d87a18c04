"""What all settings share, and how defaults, YAML files and flags are layered."""

import codecs
import difflib
import io
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from synthgen.configs.errors import UserError
from synthgen.configs.yaml_loader import SettingsLoader

BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's, with which it begins
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def as_list(value: Any) -> Any:
    """Lets `styles: photos` mean `styles: [photos]`."""
    return value if isinstance(value, list | tuple) else [value]


def as_path(value: Any) -> Any:
    """A folder may be named `2024`. An empty name would silently mean the current folder."""
    if value is None or (isinstance(value, str) and not value.strip()):
        raise ValueError("the path is empty")
    if re.match(r"(s3[an]?|gs|https?|ftp):/", str(value), re.IGNORECASE):
        raise ValueError("this is an address; give a local path")
    return str(value) if type(value) is int else value


def absolute(path: Path) -> Path:
    """Workers have another working folder and another HOME."""
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (pathlib's raises on a name like `~old`)


def known_encoding(name: str) -> str:
    try:
        "a".encode(name)  # This also refuses codecs that are not for text, such as base64.
    except (LookupError, ValueError):
        raise ValueError(f"unknown encoding '{name}'; try gbk, big5, shift_jis, euc-kr, cp1251 or cp1252") from None
    return codecs.lookup(name).name


UserPath = Annotated[Path, BeforeValidator(as_path), AfterValidator(absolute)]
UserPaths = Annotated[tuple[UserPath, ...], BeforeValidator(as_list)]
Share = Annotated[float, Field(ge=0, le=1)]
Device = Literal["auto", "cpu", "cuda"]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _suggest_nearest_key(cls, values: Any) -> Any:
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                nearest = difflib.get_close_matches(str(key).lower(), cls.model_fields, 1)
                hint = f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(cls.model_fields)}"
                raise ValueError(f"unknown setting '{key}'; {hint}")
        return values


class EncodingSettings(Settings):
    # Of text, dictionaries and label lists. A file's own byte-order mark comes first.
    encoding: Annotated[str, AfterValidator(known_encoding)] = "utf-8"


SettingsT = TypeVar("SettingsT", bound=Settings)


def decode_text(data: bytes, name: object, encoding: str | None = None) -> str:
    """A user's file, without its byte-order mark and with plain newlines.

    `encoding` is the user's setting. Leave it out for a file that the setting does not govern, such as a config.
    """
    marked = next((codec for mark, codec in BYTE_ORDER_MARKS.items() if data.startswith(mark)), None)
    codec = marked or encoding or "utf-8"
    try:
        return io.TextIOWrapper(io.BytesIO(data), codec).read()
    except UnicodeError as error:
        place = f" (byte {error.start})" if isinstance(error, UnicodeDecodeError) else ""
        other = ", or name its encoding, such as --encoding gbk, big5 or cp1252" if encoding and not marked else ""
        if encoding not in (None, "utf-8") and not marked:
            other = " like every other input and drop --encoding, or give the --encoding that they share"
        raise UserError(
            f"{name} is not {codec.removesuffix('-sig').upper()}{place}. Save it as UTF-8{other}."
        ) from None


def read_text(path: Path, encoding: str | None = None) -> str:
    try:
        return decode_text(path.read_bytes(), path, encoding)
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
    return _layered(kind, files, flags, lambda key: "--" + key.replace("_", "-"))


def settings_from_keywords(kind: type[SettingsT], file: Path | None, keywords: Mapping[str, Any]) -> SettingsT:
    """For the Python API, where an error names the keyword and not a flag."""
    return _layered(kind, [file], keywords, str)


def _layered(
    kind: type[SettingsT], files: Sequence[Path | None], overrides: Mapping[str, Any], spell: Callable[[str], str]
) -> SettingsT:
    given = {key: value for key, value in overrides.items() if value is not None and value != []}
    paths = [path for path in files if path]
    values: dict[str, Any] = {}
    for layer in (*map(read_yaml, paths), given):
        values = merged(values, layer)
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        keys = [str(key) for key in first["loc"]]
        if first["type"] == "missing" and len(keys) == 1 and keys[0] in overrides:
            raise UserError(f"Give {spell(keys[0])}, or `{keys[0]}` in the config.") from None
        if keys and keys[0] in given:
            where = [spell(keys[0])]
        else:
            where = [*map(str, paths[-1:]), ".".join(keys)] if given.keys() <= kind.model_fields.keys() else []
        raise UserError(": ".join(filter(None, [*where, first["msg"].removeprefix("Value error, ")]))) from None
