"""The content and style encoders (section 3.2, Fig. 2)."""

from typing import NamedTuple

from torch import Tensor, nn

from synthgen.configs.network import NetworkSettings
from synthgen.models.network.layers import CELL, activate, conv3x3


class Level(NamedTuple):
    features: Tensor
    stride: int


def content_highway(inputs: int, outputs: int, step: int) -> nn.Module:
    """At least 2×2, so that it cannot step over a one-pixel stroke."""
    keep_size = nn.ZeroPad2d((0, 1, 0, 1)) if step == 1 else nn.Identity()
    return nn.Sequential(keep_size, nn.Conv2d(inputs, outputs, max(2, step), step))


def style_highway(inputs: int, outputs: int, step: int) -> nn.Module:
    """Pools first: the backward pass of a strided 1×1 convolution on RGB can crash PyTorch on a CPU."""
    return nn.Sequential(nn.AvgPool2d(step) if step > 1 else nn.Identity(), nn.Conv2d(inputs, outputs, 1))


class Stage(nn.Module):
    """Two 3×3 convolutions (chosen) beside a highway convolution."""

    def __init__(self, first: nn.Conv2d, highway: nn.Module) -> None:
        super().__init__()
        self.first = first
        self.second = conv3x3(first.out_channels, first.out_channels)
        self.highway = highway

    def forward(self, features: Tensor) -> Tensor:
        return (self.second(activate(self.first(features))) + self.highway(features)).relu()


class Encoder(nn.Module):
    """Four stages, at 1/2, 1/4, 1/8 and 1/8 size. Folding halves the first two."""

    def __init__(self, settings: NetworkSettings, *, content: bool) -> None:
        super().__init__()
        self.strides = (2 * settings.fold, 4 * settings.fold, CELL, CELL)
        highway = content_highway if content else style_highway
        self.stages = nn.ModuleList()
        inputs, reached, fold = 1 if content else 3, 1, int(settings.fold)
        for outputs, stride in zip(settings.encoder_widths, self.strides, strict=True):
            step = stride // reached
            self.stages.append(Stage(conv3x3(inputs, outputs, step // fold, fold=fold), highway(inputs, outputs, step)))
            inputs, reached, fold = outputs, stride, 1

    def forward(self, features: Tensor) -> list[Level]:
        levels = []
        for stage, stride in zip(self.stages, self.strides, strict=True):
            features = stage(features)
            levels.append(Level(features, stride))
        return levels
