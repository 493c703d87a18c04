"""The three terms of Eq. 11, and L1 on edges."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from synthgen.configs.train import AdversarialSettings, PerceptualSettings
from synthgen.models.training.pretrained import bare_layers, fetch_weights, imagenet_normalised, load_weights

# Deeper stages have larger activations, which these bring to one size.
STAGE_WEIGHTS = (1.0, 1 / 4, 1 / 8, 1 / 16, 1 / 8)


def content_loss(rendered: Tensor, target: Tensor) -> Tensor:
    """L_c."""
    return functional.l1_loss(rendered, target)


def edge_loss(rendered: Tensor, target: Tensor) -> Tensor:
    """Not in the paper. It keeps strokes crisp for a fraction of the cost of L_p."""
    error = rendered - target
    return error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean()


class PerceptualLoss(nn.Module):
    """L_p: mean squared error between VGG features, after the first ReLU of each stage."""

    def __init__(self, settings: PerceptualSettings) -> None:
        super().__init__()
        layers = list(bare_layers(settings.backbone).get_submodule("features").children())
        stage_starts = [0, *(index + 1 for index, layer in enumerate(layers) if isinstance(layer, nn.MaxPool2d))]
        self.taps = [start + 1 for start in stage_starts[: settings.stages]]
        self.features = nn.Sequential(*layers[: self.taps[-1] + 1])
        advice = "Set loss.perceptual.weights to a copy of its model.safetensors, or choose another backbone."
        load_weights(self.features, settings.weights or fetch_weights(settings.backbone, advice), "features.")

    def stages(self, images: Tensor) -> list[Tensor]:
        features, found = imagenet_normalised(images).contiguous(memory_format=torch.channels_last), []
        for index, layer in enumerate(self.features):
            features = layer(features)
            if index in self.taps:
                found.append(features)
        return found

    def forward(self, rendered: Tensor, target: Tensor) -> Tensor:
        stages = zip(STAGE_WEIGHTS, self.stages(rendered), self.stages(target), strict=False)
        return torch.stack([weight * functional.mse_loss(ours, real) for weight, ours, real in stages]).sum()


class PatchDiscriminator(nn.Module):
    """L_a: scores every patch of an image beside its skeleton, as in pix2pix, with a least-squares loss."""

    def __init__(self, settings: AdversarialSettings) -> None:
        super().__init__()
        widths = [4, *(settings.width * 2**layer for layer in range(settings.layers))]
        self.layers = nn.Sequential()
        for before, after in pairwise(widths):
            self.layers.extend([nn.Conv2d(before, after, 4, stride=2, padding=1), nn.LeakyReLU(0.2)])
        self.layers.extend([nn.Conv2d(widths[-1], widths[-1], 3, padding=1), nn.LeakyReLU(0.2)])
        self.layers.append(nn.Conv2d(widths[-1], 1, 3, padding=1))
        for layer in self.layers[:-1]:
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, 0.2)

    def forward(self, image: Tensor, skeleton: Tensor) -> Tensor:
        return self.layers(torch.cat([image, skeleton], 1)).float()

    def generator_loss(self, rendered: Tensor, skeleton: Tensor) -> Tensor:
        return (self(rendered, skeleton) - 1).square().mean()

    def discriminator_loss(self, rendered: Tensor, target: Tensor, skeleton: Tensor) -> Tensor:
        return ((self(target, skeleton) - 1).square().mean() + self(rendered, skeleton).square().mean()) / 2
