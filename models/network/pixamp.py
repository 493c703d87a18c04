"""AttnPixamp: attention-based pixel sampling (section 3.3.1, Eq. 1)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from synthgen.configs.network import NetworkSettings
from synthgen.models.network.banks import ContentFeatures, ContentProjection, StyleFeatures, StyleProjection
from synthgen.models.network.layers import softmax_over_candidates


class AttnPixamp(nn.Module):
    """Each output pixel is a weighted mean of k×k style pixels around it, m apart."""

    def __init__(self, settings: NetworkSettings, stride: int) -> None:
        super().__init__()
        self.samples, self.spacing = settings.samples, settings.sample_spacing
        self.scale = settings.sampling_width**-0.5
        self.query = ContentProjection(settings, settings.sampling_width, stride)
        self.key = StyleProjection(settings, settings.sampling_width, stride)

    def forward(self, content: ContentFeatures, style: StyleFeatures) -> Tensor:
        query = (self.query(content) * self.scale).unsqueeze(1)
        logits = torch.cat([(query * keys).sum(2) for keys in self.candidate_rows(self.key(style))], 1)
        weights = softmax_over_candidates(logits).unsqueeze(2).split(self.samples, 1)  # k × (B, k, 1, h, w)
        values = self.candidate_rows(style.image)
        first, *rest = (weight * value for weight, value in zip(weights, values, strict=True))
        return sum(rest, first).sum(1)

    def candidate_rows(self, features: Tensor) -> list[Tensor]:
        """For each row of the k×k grid, its k shifted maps (B, k, C, h, w). Borders repeat (chosen)."""
        span = (self.samples - 1) * self.spacing
        padded = F.pad(features, (span // 2,) * 4, mode="replicate")
        shifts = [slice(start, start - span or None) for start in range(0, span + 1, self.spacing)]
        columns = torch.stack([padded[:, :, :, shift] for shift in shifts], 1)
        return [columns[:, :, :, shift] for shift in shifts]
