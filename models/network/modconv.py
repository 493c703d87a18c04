"""ModConv: modulation, convolution and normalisation, pixel by pixel (section 3.3.2, Eq. 2 to 8)."""

from typing import NamedTuple

import torch.nn.functional as F
from torch import Tensor, nn

from synthgen.models.network.layers import activate, conv3x3, resize, spread

EPSILON = 1e-4  # chosen: half precision can hold it


class ScaledFeatures(NamedTuple):
    """The content tensor `features × gain`. The gain waits for the next style, so one product applies both."""

    features: Tensor
    gain: Tensor | float  # at the style's size
    coarseness: int  # how many pixels of `features` one of the style spans

    def at_style_size(self) -> Tensor:
        return resize(self.features, 1, self.coarseness) * self.gain

    def modulated(self, style: Tensor) -> Tensor:
        """Eq. 2."""
        return self.features * spread(style * self.gain, self.coarseness)


class ModConv(nn.Module):
    """Eq. 8, then a leaky ReLU (chosen), which commutes with the positive gain."""

    def __init__(self, inputs: int, outputs: int, *, per_pixel: bool) -> None:
        super().__init__()
        self.per_pixel = per_pixel
        self.conv = conv3x3(inputs, outputs, bias=False)

    def forward(self, content: ScaledFeatures, style: Tensor) -> ScaledFeatures:
        convolved = self.conv(content.modulated(style))  # Eq. 3
        return ScaledFeatures(activate(convolved), self.variance(style).rsqrt(), content.coarseness)

    def variance(self, style: Tensor) -> Tensor:
        """The square of Eq. 7. A style that is constant under the kernel needs only the kernel's sum."""
        weight = self.conv.weight * self.conv.weight
        epsilon = weight.new_full((self.conv.out_channels,), EPSILON)
        if self.per_pixel:
            return F.conv2d(style * style, weight, epsilon, padding=1)
        return F.conv2d(style * style, weight.sum((2, 3), keepdim=True), epsilon)
