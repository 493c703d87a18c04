"""SC-GAN, the first row of Table 1: a StyleGANv1 decoder on the encoders' last outputs (sections 3.2 and 4.2)."""

from itertools import pairwise

import torch.nn.functional as F
from torch import Tensor, nn

from synthgen.configs.network import NetworkSettings
from synthgen.models.network.encoder import Encoder
from synthgen.models.network.layers import CELL, ToRgb, activate, conv3x3, resize


class AdaInConv(nn.Module):
    def __init__(self, inputs: int, outputs: int, style_width: int) -> None:
        super().__init__()
        self.conv = conv3x3(inputs, outputs)
        self.affine = nn.Conv2d(style_width, 2 * outputs, 1)
        self.norm = nn.InstanceNorm2d(outputs)

    def forward(self, features: Tensor, style: Tensor) -> Tensor:
        gain, shift = self.affine(style).split(self.conv.out_channels, 1)
        return self.norm(activate(self.conv(features))) * (1 + gain) + shift


class ScGan(nn.Module):
    """One AdaIN layer for each ModConv of the other rows, doubling the size up to the last (chosen)."""

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        deepest = settings.encoder_widths[-1]
        widths = (deepest, *settings.modconv_widths)
        self.strides = [CELL, *(min(CELL, settings.fold << left) for left in reversed(range(len(widths) - 1)))]
        self.content_encoder = Encoder(settings, content=True)
        self.style_encoder = Encoder(settings, content=False)
        self.layers = nn.ModuleList(AdaInConv(*pair, deepest) for pair in pairwise(widths))
        self.to_rgb = ToRgb(widths[-1], settings.fold)

    def forward(self, skeleton: Tensor, style: Tensor) -> Tensor:
        features = self.content_encoder(skeleton)[-1].features
        vector = F.adaptive_avg_pool2d(self.style_encoder(style)[-1].features, 1)
        for layer, strides in zip(self.layers, pairwise(self.strides), strict=True):
            features = layer(resize(features, *strides), vector)
        return self.to_rgb(features)
