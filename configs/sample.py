"""Every setting that decides what sample i looks like."""

from typing import Literal, Self

from pydantic import Field, model_validator

from synthgen.configs.base import UserPath
from synthgen.configs.content import ContentSettings
from synthgen.configs.look import CameraSettings, HandSettings
from synthgen.configs.styles import StyleSettings


class SampleSettings(ContentSettings, StyleSettings):
    seed: int = Field(0, ge=0)
    model: UserPath | None = None
    renderer: Literal["network", "paint"] = "network"
    height: int | None = Field(None, ge=32, le=256)  # for `paint`; a model brings its own
    restore_paper: bool = True  # False leaves out grain and ruling, for a smooth background as in the paper
    hand: HandSettings = HandSettings()
    camera: CameraSettings = CameraSettings()

    @model_validator(mode="after")
    def _model_needs_the_network(self) -> Self:
        if self.renderer == "paint" and self.model:
            raise ValueError("`renderer: paint` uses no model; drop one of the two")
        return self
