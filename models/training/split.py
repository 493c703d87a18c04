"""Which lines are trained on and which are held out."""

import hashlib
import logging
from dataclasses import dataclass

from synthgen.configs.errors import UserError
from synthgen.configs.train import ValidationSettings
from synthgen.renderers.styles.photo_styles import PhotoStyles

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Split:
    training: list[int]
    validation: list[int]


def split_lines(bank: PhotoStyles, settings: ValidationSettings, seed: int) -> Split:
    if len(bank) < 2:
        raise UserError("--styles holds one usable line. Training needs at least two, and does well from about fifty.")
    units = [bank.page(line) for line in range(len(bank))]
    if settings.by == "line" or len(set(units)) == 1:
        if settings.by == "page":
            log.warning("All lines come from one page, so validation holds out lines of that page.")
        units = [str(line) for line in range(len(bank))]
    shuffled = sorted(set(units), key=lambda unit: hashlib.sha256(f"{seed} {unit}".encode()).digest())
    held_out = set(shuffled[: min(max(1, round(settings.share * len(shuffled))), len(shuffled) - 1)])
    return Split(
        training=[line for line, unit in enumerate(units) if unit not in held_out],
        validation=[line for line, unit in enumerate(units) if unit in held_out],
    )
