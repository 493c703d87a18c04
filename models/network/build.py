"""From settings to a network."""

from torch import nn

from synthgen.configs.network import NetworkSettings
from synthgen.models.network.aprnet import APRNet
from synthgen.models.network.scgan import ScGan


def build_network(settings: NetworkSettings) -> nn.Module:
    """`net(skeleton, style)` maps (B, 1, H, W) in {0, 1} and (B, 3, H, W) in [-1, 1] to an image like the style.

    H is `settings.height` and W is a multiple of it. The output is not clamped.
    """
    return ScGan(settings) if settings.variant == "sc-gan" else APRNet(settings)
