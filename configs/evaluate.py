"""What `synthgen evaluate` measures, and on which lines."""

from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field

from synthgen.configs.base import Device, UserPath, as_list
from synthgen.configs.content import ContentSettings
from synthgen.configs.styles import StyleSettings

Measure = Literal["psnr", "lpips", "fid", "fidelity", "reading"]
MEASURES: tuple[Measure, ...] = get_args(Measure)


class MeasureSettings(ContentSettings):
    # Lines to generate. By default one for each style line, up to the paper's 20,000.
    n: Annotated[int, Field(ge=2, le=1_000_000)] | None = None
    # `psnr` brings SSIM and `fid` brings KID. Only `lpips` and `fid` need a download.
    measure: Annotated[tuple[Measure, ...], BeforeValidator(as_list), Field(min_length=1)] = MEASURES


class EvaluateSettings(MeasureSettings, StyleSettings):
    model: UserPath | None = None
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    device: Device = "auto"
