"""What sample i says, and its ink."""

import logging
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from synthgen.configs.content import ContentSettings
from synthgen.configs.errors import UserError
from synthgen.renderers.ink.mixer import Mixer
from synthgen.renderers.ink.strokes import GlyphText, InkLine

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Content:
    """Holds no ink or text, so it travels lightly; each process opens the cached indexes at its first draw."""

    settings: ContentSettings
    seed: int
    digest: str
    skips: dict[str, int]
    provenance: list[dict[str, Any]]
    longest_label: int
    least_count: int  # of samples, for the dictionary to be balanced

    def draw(self, index: int) -> GlyphText | InkLine:
        return mixer_of(self.settings, self.seed, self.digest).draw(index)

    def check_count(self, n: int) -> None:
        if n < self.least_count:
            raise UserError(
                f"--n {n} is too few to show each character of {self.settings.dictionary} {self.settings.min_count} "
                f"times. Use --n {self.least_count} or more, or lower min_count."
            )


def open_content(settings: ContentSettings, seed: int) -> Content:
    """Checks and indexes every input."""
    settings = ContentSettings(**{key: getattr(settings, key) for key in ContentSettings.model_fields})
    mixer = Mixer(settings, seed)
    for notice in mixer.notices:
        log.warning(notice)
    skips = dict(sorted(mixer.skips.items()))
    return Content(settings, seed, mixer.digest, skips, mixer.provenance, mixer.longest_label, mixer.least_count)


@lru_cache(maxsize=8)
def mixer_of(settings: ContentSettings, seed: int, digest: str) -> Mixer:
    mixer = Mixer(settings, seed)
    if mixer.digest != digest:
        raise UserError("The ink or text here differs from what the run began with. Put it back, or start a new run.")
    return mixer
