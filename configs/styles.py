"""Which photos lend their look to the samples."""

from typing import Annotated, Literal

from pydantic import Field

from synthgen.configs.base import EncodingSettings, UserPaths


class StyleSettings(EncodingSettings):
    styles: UserPaths = ()
    # Whether a plain image is one line or a whole page. `auto` decides for each image.
    style_images: Literal["auto", "lines", "pages"] = "auto"
    # For sources cropped with red and blue exchanged, whose paper looks cyan.
    swap_red_blue: bool = False
    # How much darker than its paper a style's ink must be, as a share of the paper's brightness. Blank paper passes.
    min_contrast: Annotated[float, Field(ge=0, lt=1)] = 0.25
