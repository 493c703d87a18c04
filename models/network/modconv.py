"""ModConv: modulation, convolution and normalisation, pixel by pixel (section 3.3.2, Eq. 2 to 8)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from synthgen.models.network.layers import conv3x3, resize

EPSILON = 1e-4  # chosen: half precision can hold it


def modulate(content: Tensor, style: Tensor, coarseness: int) -> Tensor:
    """Eq. 2. One pixel of `style` spans `coarseness` of `content`."""
    return content * resize(style, coarseness, 1)


class ModConv(nn.Module):
    """Eq. 8, then a bias as in StyleGANv2 (chosen)."""

    def __init__(self, inputs: int, outputs: int, coarseness: int, *, per_pixel: bool) -> None:
        super().__init__()
        self.coarseness, self.per_pixel = coarseness, per_pixel
        self.conv = conv3x3(inputs, outputs, bias=False)
        self.bias = nn.Parameter(torch.zeros(outputs, 1, 1))

    def forward(self, content: Tensor, style: Tensor) -> Tensor:
        convolved = self.conv(modulate(content, style, self.coarseness))  # Eq. 3
        return convolved * resize(self.variance(style).rsqrt(), self.coarseness, 1) + self.bias

    def variance(self, style: Tensor) -> Tensor:
        """The square of Eq. 7. A style that is constant under the kernel needs only the kernel's sum."""
        weight = self.conv.weight * self.conv.weight
        epsilon = weight.new_full((self.conv.out_channels,), EPSILON)
        if self.per_pixel:
            return F.conv2d(style * style, weight, epsilon, padding=1)
        return F.conv2d(style * style, weight.sum((2, 3), keepdim=True), epsilon)
