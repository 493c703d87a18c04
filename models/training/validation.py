"""The averaged weights on fixed crops of the held-out lines."""

import torch
from torch import Tensor, nn
from torch.utils.data import default_collate

from synthgen.models.evaluation.metrics import similarity
from synthgen.models.training.examples import Batch, Examples
from synthgen.renderers.arrays import Rgb

GRID_ROWS = 12
CROPS_AT_ONCE = 4


class Validation:
    def __init__(self, examples: Examples, count: int, device: torch.device) -> None:
        self.crops = Batch.on(device, default_collate([examples[index] for index in range(count)]))

    @torch.no_grad()
    def run(self, network: nn.Module) -> tuple[dict[str, float], Rgb]:
        """The figures, and a grid whose columns are style, skeleton, render and target."""
        skeleton, style, target = self.crops
        inputs = zip(skeleton.split(CROPS_AT_ONCE), style.split(CROPS_AT_ONCE), strict=True)
        rendered = torch.cat([network(*pair) for pair in inputs]).clamp(-1, 1)
        columns = [style, (1 - 2 * skeleton).expand_as(style), rendered, target]
        return similarity(rendered, target), grid([column[:GRID_ROWS] for column in columns])


def grid(columns: list[Tensor]) -> Rgb:
    rows = torch.cat([nn.functional.pad(column, (1, 1, 1, 1)) for column in columns], dim=3)
    return ((rows.permute(0, 2, 3, 1).flatten(0, 1) + 1) * 127.5).round().byte().cpu().numpy()
