"""Settings of the writer model and the camera. A pair is a range, drawn from for each sample."""

from typing import Annotated, TypeVar

from pydantic import AfterValidator, Field

from synthgen.configs.base import Settings, Share

T = TypeVar("T")


def _ascending(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("give the smaller value first")
    return pair


Range = Annotated[tuple[T, T], AfterValidator(_ascending)]


class HandSettings(Settings):
    variation: Share = 1.0  # 0 leaves the ink as it is; beyond 1 characters would begin to turn into others
    cursive: Range[Share] = (0.0, 1.0)  # from neat to running script
    # These two follow the script where they are not given.
    fill: Range[Annotated[float, Field(ge=0.4, le=1)]] | None = None  # the ink's share of the image's height
    neighbours: Share | None = None  # chance that the crop takes in the tips of the line above or below


class CameraSettings(Settings):
    # Each is the chance of the effect. The first four follow the script where they are not given.
    shadow: Share | None = None
    gradient: Share | None = None  # of light across the line; by default none where `shadow` is 0
    blur: Share | None = None
    low_resolution: Share | None = None
    sharpen: Share = 0.7
    noise: Share = 0.4
    jpeg_quality: Range[Annotated[int, Field(ge=30, le=100)]] = (60, 92)
