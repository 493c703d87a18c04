"""The content and style encoders (section 3.2, Fig. 2)."""

from collections.abc import Sequence

from torch import Tensor, nn

from synthgen.models.network.layers import CELL, activate, conv3x3

LEVEL_STRIDES = (2, 4, CELL, CELL)


def content_highway(inputs: int, outputs: int, stride: int) -> nn.Module:
    """2×2, so that a stride of 2 cannot step over a one-pixel stroke."""
    keep_size = nn.ZeroPad2d((0, 1, 0, 1)) if stride == 1 else nn.Identity()
    return nn.Sequential(keep_size, nn.Conv2d(inputs, outputs, 2, stride))


def style_highway(inputs: int, outputs: int, stride: int) -> nn.Module:
    """Pools first: the backward pass of a strided 1×1 convolution on RGB can crash PyTorch on a CPU."""
    return nn.Sequential(nn.AvgPool2d(stride) if stride > 1 else nn.Identity(), nn.Conv2d(inputs, outputs, 1))


class Stage(nn.Module):
    """Two 3×3 convolutions (chosen) beside a highway convolution."""

    def __init__(self, inputs: int, outputs: int, stride: int, highway: nn.Module) -> None:
        super().__init__()
        self.first = conv3x3(inputs, outputs, stride)
        self.second = conv3x3(outputs, outputs)
        self.highway = highway

    def forward(self, features: Tensor) -> Tensor:
        return (self.second(activate(self.first(features))) + self.highway(features)).relu()


class Encoder(nn.Module):
    """Returns each stage's output, at `LEVEL_STRIDES`."""

    def __init__(self, widths: Sequence[int], *, content: bool) -> None:
        super().__init__()
        highway = content_highway if content else style_highway
        shapes = zip((1 if content else 3, *widths[:-1]), widths, (2, 2, 2, 1), strict=True)
        self.stages = nn.ModuleList(Stage(*shape, highway(*shape)) for shape in shapes)

    def forward(self, features: Tensor) -> list[Tensor]:
        levels = []
        for stage in self.stages:
            features = stage(features)
            levels.append(features)
        return levels
