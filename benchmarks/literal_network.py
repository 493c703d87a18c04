"""The paper's equations as printed, on the weights of an `APRNet`: slow, but plainly right.

Tests hold the factored network equal to this, and the benchmark measures what factoring gains.
"""

from math import sqrt
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from synthgen.models.network.aprnet import APRNet
from synthgen.models.network.layers import LEAK
from synthgen.models.network.modconv import EPSILON
from synthgen.models.network.musf import AttnMuSF
from synthgen.models.network.pen import close_ink, pen_tint
from synthgen.models.network.pixamp import AttnPixamp
from synthgen.models.network.pixymod import PixyMod, StyleVector

Size = tuple[int, int]


def resized(features: Tensor, size: Size) -> Tensor:
    if features.shape[2] > size[0]:
        return F.adaptive_avg_pool2d(features, size)
    return F.interpolate(features, size, mode="bilinear") if features.shape[2] < size[0] else features


def concatenated(bank: list[Tensor], size: Size) -> Tensor:
    return torch.cat([resized(features, size) for features in bank], 1)


def attention(query: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Eq. 1 and Eq. 10 at every pixel. Keys and values are (B, C, candidates, H, W)."""
    weights = (torch.einsum("bchw,bcnhw->bnhw", query, keys) / sqrt(query.shape[1])).softmax(1)
    return torch.einsum("bnhw,bcnhw->bchw", weights, values)


def attn_pixamp(module: AttnPixamp, content: list[Tensor], style: list[Tensor], image: Tensor) -> Tensor:
    size, k, m = (image.shape[2], image.shape[3]), module.samples, module.spacing

    def neighbours(features: Tensor) -> Tensor:
        padded = F.pad(features, (k // 2 * m,) * 4, mode="replicate")
        return F.unfold(padded, k, dilation=m).reshape(len(features), -1, k * k, *size)

    query, keys = module.query.conv(concatenated(content, size)), module.key.conv(concatenated(style, size))
    return attention(query, neighbours(keys), neighbours(image))


def attn_musf(module: AttnMuSF, content: Tensor, style: list[Tensor]) -> Tensor:
    rows, columns = style[-1].shape[2:]
    local = module.key_value(concatenated(style, (rows, columns)))
    pooled = [F.adaptive_avg_pool2d(local, (n, n * columns // rows)) for n in (4, 2, 1)]
    scales = torch.stack([resized(scale, (rows, columns)) for scale in (local, *pooled)], 2)
    side = content.shape[2] // rows
    keys, values = scales.repeat_interleave(side, 3).repeat_interleave(side, 4).split(module.widths, 1)
    return attention(module.query(content), keys, values)


def mod_conv(weight: Tensor, content: Tensor, style: Tensor) -> Tensor:
    """Eq. 8."""
    variance = F.conv2d(style**2, weight**2, padding=1)
    return F.conv2d(style * content, weight, padding=1) / torch.sqrt(variance + EPSILON)


def pixy_mod(module: PixyMod, content: list[Tensor], style: list[Tensor], size: Size) -> Tensor:
    style_size = (size[0] // module.coarseness, size[1] // module.coarseness)

    def style_for(source: Any, features: Tensor) -> Tensor:
        if isinstance(source, AttnMuSF):
            return attn_musf(source, features, style)
        if isinstance(source, StyleVector):
            return source.conv(concatenated(style, style[-1].shape[2:])).mean((2, 3), keepdim=True)  # type: ignore[arg-type]
        return source.conv(concatenated(style, style_size))

    features = module.content.conv(concatenated(content, size))
    gain = features.new_ones(())  # stays 1 wherever Eq. 8 applies as printed
    layer: Any
    for layer, source in zip(module.layers, module.styles, strict=False):
        weight, tensor = layer.conv.weight, style_for(source, resized(features, style_size) * gain)
        if layer.per_pixel:
            features = mod_conv(weight, features, tensor)
        else:  # StyleGANv2's demodulation, for each cell or for the whole line
            features = F.conv2d(resized(tensor * gain, size) * features, weight, padding=1)
            gain = 1 / torch.sqrt(torch.einsum("oijk,bihw->bohw", weight**2, tensor**2) + EPSILON)
        features = F.leaky_relu(features, LEAK)
    tensor = style_for(module.styles[-1], resized(features, style_size) * gain)
    return module.to_rgb(resized(tensor * gain, size) * features)


class LiteralAPRNet(nn.Module):
    def __init__(self, network: APRNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, skeleton: Tensor, image: Tensor) -> Tensor:
        net, settings, (height, width) = self.network, self.network.settings, image.shape[2:]
        fine = (height // settings.fold, width // settings.fold)
        coarse = (fine[0] // 2, fine[1] // 2)
        content = [net.skeleton_map(skeleton), *(level.features for level in net.content_encoder(skeleton))]
        style = [level.features for level in net.style_encoder(image)]
        closing = settings.closing_window > 1
        paper = close_ink(image, net.coarse_stride, settings.closing_window) if closing else resized(image, coarse)
        if isinstance(net.coarse, AttnPixamp):
            sampled = attn_pixamp(net.coarse, content, style, paper)
        else:
            sampled = pixy_mod(net.coarse, content, style, coarse)
        modulated = pixy_mod(net.fine, content, style, fine)
        if settings.pen_tint:
            modulated = modulated * pen_tint(image, paper, net.coarse_stride)
        return modulated + resized(sampled, (height, width))  # Eq. 9
