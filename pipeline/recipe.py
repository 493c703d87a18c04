"""Settings with their inputs opened: all that a worker needs to make any sample."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

from synthgen.configs.errors import UserError
from synthgen.configs.sample import SampleSettings
from synthgen.models.folder import ModelFolder
from synthgen.renderers.ink.sampler import InkSampler, open_sampler
from synthgen.renderers.styles.bank import StyleBank, open_styles
from synthgen.renderers.styles.synthetic import SyntheticStyles

# Raise this with any change that alters samples, so that no dataset is finished by a different generator.
GENERATOR_VERSION = 2
PAINT_HEIGHT = 64


@dataclass(frozen=True)
class Recipe:
    settings: SampleSettings
    content: InkSampler
    styles: StyleBank | SyntheticStyles
    model: ModelFolder | None
    height: int

    @classmethod
    def open(cls, settings: SampleSettings, workers: int | None = None) -> Self:
        model = ModelFolder.open(settings.model) if settings.renderer == "network" else None
        height = model.height if model else settings.height or PAINT_HEIGHT
        if settings.height not in (None, height):
            raise UserError(f"height: the model renders lines {height} high. Drop the setting, or train another model.")
        content = open_sampler(settings, settings.seed)
        styles = open_styles(settings, height, workers) if settings.styles else SyntheticStyles(height)
        return cls(settings, content, styles, model, height)

    @property
    def skips(self) -> dict[str, int]:
        return dict(Counter(self.content.skips) + Counter(self.styles.skips))

    @property
    def provenance(self) -> list[dict[str, Any]]:
        return [*self.content.provenance, *self.styles.provenance]
