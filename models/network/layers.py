"""Small shared operations. A map's stride is how many image pixels one of its pixels spans."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

CELL = 8  # stride of the encoders' deepest maps
LEAK = 0.2  # chosen


def activate(features: Tensor) -> Tensor:
    return F.leaky_relu(features, LEAK)


def resize(features: Tensor, stride: int, new_stride: int) -> Tensor:
    """Down by averaging, up bilinearly (both chosen)."""
    if new_stride > stride:
        return F.avg_pool2d(features, new_stride // stride)
    if new_stride < stride:
        return F.interpolate(features, scale_factor=stride // new_stride, mode="bilinear")
    return features


def spread(cells: Tensor, factor: int) -> Tensor:
    """Enlarges a style map. ONNX Runtime resizes four times faster in its blocked layout, but only a convolution
    leads into that, so the exported graph gets one that changes nothing."""
    if factor > 1 and torch.jit.is_tracing():
        channels = int(cells.shape[1])
        cells = F.conv2d(cells, torch.ones(channels, 1, 1, 1), groups=channels)
    return resize(cells, factor, 1)


def enlarge_image(image: Tensor, factor: int) -> Tensor:
    """Three channels cannot be blocked, so the exported graph makes the new rows by a matrix product instead."""
    if not torch.jit.is_tracing():
        return resize(image, factor, 1)
    rows = F.interpolate(torch.eye(int(image.shape[2]))[None], scale_factor=factor, mode="linear")[0].T
    return torch.tensor(rows.tolist()) @ F.interpolate(image, scale_factor=(1, factor), mode="bilinear")


def softmax_over_candidates(logits: Tensor) -> Tensor:
    """Softmax over axis 1. ONNX Runtime's own would transpose, then work through very short rows."""
    weights = torch.exp(logits - logits.detach().amax(1, keepdim=True))
    return weights / weights.sum(1, keepdim=True)


def conv3x3(inputs: int, outputs: int, stride: int = 1, *, fold: int = 1, bias: bool = True) -> nn.Conv2d:
    """With `fold`, it acts on the pixel-unshuffled input, without that being made."""
    conv = nn.Conv2d(inputs, outputs, 3 * fold, stride * fold, padding=fold, bias=bias)
    nn.init.kaiming_normal_(conv.weight, LEAK)
    if conv.bias is not None:
        nn.init.zeros_(conv.bias)
    return conv


class ToRgb(nn.Conv2d):
    """A 1×1 convolution to colour, each pixel giving `fold`×`fold`. It starts at zero, so training starts calm."""

    def __init__(self, inputs: int, fold: int) -> None:
        super().__init__(inputs, 3 * fold**2, 1)
        self.fold = fold
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def forward(self, features: Tensor) -> Tensor:
        colours = super().forward(features)
        return F.pixel_shuffle(colours, self.fold) if self.fold > 1 else colours
