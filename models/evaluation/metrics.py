"""PSNR, SSIM, LPIPS, FID and KID, with torchmetrics and ImageNet networks from timm."""

import warnings
from collections.abc import Iterator, Sequence
from importlib.resources import files

import numpy as np
import torch
from torch import Tensor, nn
from torchmetrics.functional.image import peak_signal_noise_ratio, structural_similarity_index_measure
from torchmetrics.image.fid import FrechetInceptionDistance
from torchmetrics.image.kid import KernelInceptionDistance

from synthgen.models.training.examples import signed
from synthgen.models.training.pretrained import bare_layers, fetch_weights, hub_name, imagenet_normalised, load_weights
from synthgen.renderers.arrays import Rgb

LPIPS_LINEAR_LAYERS = "functional/image/lpips_models/vgg.pth"
INCEPTION_SIDE = 299
KID_SUBSETS, KID_SUBSET_SIZE = 100, 1000


def as_batch(images: Sequence[Rgb], device: torch.device) -> Tensor:
    return signed(torch.from_numpy(np.stack(images)).to(device))


def similarity(rendered: Tensor, target: Tensor) -> dict[str, float]:
    """Means over the images, which are (B, 3, H, W) in [-1, 1]."""
    rendered, target = (rendered + 1) / 2, (target + 1) / 2
    psnr = peak_signal_noise_ratio(rendered, target, data_range=1.0, dim=(1, 2, 3), reduction="none")
    ssim = structural_similarity_index_measure(rendered, target, data_range=1.0)
    assert isinstance(ssim, Tensor)
    return {"psnr": psnr.clamp(max=100).mean().item(), "ssim": ssim.item()}  # an exact copy would be infinite


class Lpips:
    """Zhang et al. 2018, Eq. 1. torchmetrics' class takes no backbone but its own download, from a second host."""

    weights = f"{hub_name('vgg16')}, LPIPS 0.1 linear layers"

    def __init__(self, device: torch.device) -> None:
        file = fetch_weights("vgg16", "Connect once, or leave lpips out with --measure.")
        self.features = nn.Sequential(*bare_layers("vgg16").get_submodule("features").children())
        load_weights(self.features, file, "features.")
        self.features.to(device)
        with files("torchmetrics").joinpath(LPIPS_LINEAR_LAYERS).open("rb") as stream:
            stored = torch.load(stream, device, weights_only=True)
        self.channel_weights = [stored[name] for name in sorted(stored)]  # (1, C, 1, 1) for each stage

    def stages(self, images: Tensor) -> Iterator[Tensor]:
        """Each stage's last features, at unit length in every pixel."""
        features = imagenet_normalised(images)
        for layer in self.features:
            if isinstance(layer, nn.MaxPool2d):
                yield nn.functional.normalize(features)
            features = layer(features)

    def __call__(self, rendered: Tensor, target: Tensor) -> float:
        stages = zip(self.channel_weights, self.stages(rendered), self.stages(target), strict=True)
        return sum((weights * (ours - real) ** 2).sum(1).mean().item() for weights, ours, real in stages)


class Inception:
    """Pooled features of whole lines, each squeezed into Inception's square."""

    weights = f"{hub_name('inception_v3')}, pooled features"

    def __init__(self, device: torch.device) -> None:
        file = fetch_weights("inception_v3", "Connect once, or leave fid out with --measure.")
        self.network, self.device = bare_layers("inception_v3", num_classes=0), device
        load_weights(self.network, file)
        self.network.to(device)

    def __call__(self, lines: Sequence[Rgb]) -> Tensor:
        squares = [
            nn.functional.interpolate(as_batch([line], self.device), INCEPTION_SIDE, mode="bilinear", antialias=True)
            for line in lines
        ]
        # Unlike VGG's, these weights take [-1, 1]: a mean and a deviation of 0.5.
        images = torch.cat(squares).contiguous(memory_format=torch.channels_last)
        return self.network(images).cpu()


class Precomputed(nn.Identity):
    """Lets FID and KID share one pass through Inception."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.num_features = size


def distribution_distances(generated: Tensor, real: Tensor, seed: int) -> dict[str, float]:
    """From (N, features) of each."""
    features = Precomputed(real.shape[1])
    # Subsets as large as the sample would all be the same, and show no spread.
    subset_size = max(2, min(KID_SUBSET_SIZE, len(real) // 2))
    with warnings.catch_warnings(action="ignore"):  # that KID keeps its features
        kid = KernelInceptionDistance(features, subsets=KID_SUBSETS, subset_size=subset_size)
    fid = FrechetInceptionDistance(features)
    for metric in (fid, kid):
        metric.update(real, real=True)
        metric.update(generated, real=False)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        mean, deviation = kid.compute()
    return {"fid": fid.compute().item(), "kid": mean.item(), "kid_deviation": deviation.item()}
