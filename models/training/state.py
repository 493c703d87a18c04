"""The model, its optimizers and one training step."""

import copy
import math

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn

from synthgen.configs.errors import UserError
from synthgen.configs.train import TrainSettings
from synthgen.models.training.distributed import DistributedContext
from synthgen.models.training.examples import Batch
from synthgen.models.training.losses import PatchDiscriminator, PerceptualLoss, content_loss, edge_loss

WARM_UP = 0.03
CPU_CROPS_AT_ONCE = 4  # more is no faster there, and the paper preset takes about 1 GB a crop


def learning_rate_factor(step: int, steps: int) -> float:
    """A short linear rise, then a linear fall to zero."""
    return min((step + 1) / math.ceil(WARM_UP * steps), 1 - step / steps)


def uses_bfloat16(precision: str, device: torch.device) -> bool:
    if precision == "auto":
        return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return precision == "bfloat16"


class TrainState:
    def __init__(self, network: nn.Module, settings: TrainSettings, context: DistributedContext) -> None:
        self.settings, self.context, self.step = settings, context, 0
        self.bfloat16 = uses_bfloat16(settings.precision, context.device)
        loss = settings.loss
        self.network = network.to(context.device).train().requires_grad_(True)
        self.average = copy.deepcopy(self.network).eval().requires_grad_(False)
        self.perceptual = PerceptualLoss(loss.perceptual).to(context.device) if loss.perceptual.weight else None
        self.modules = nn.ModuleDict({"network": self.network, "average": self.average})
        self.optimizers = {"network": self.adam(self.network, settings.learning_rate, settings.betas)}
        self.discriminator = (
            PatchDiscriminator(loss.adversarial).to(context.device) if loss.adversarial.weight else None
        )
        if self.discriminator:
            self.modules["discriminator"] = self.discriminator
            self.optimizers["discriminator"] = self.adam(
                self.discriminator, loss.adversarial.learning_rate, (0.5, 0.999)
            )

    @staticmethod
    def adam(module: nn.Module, rate: float, betas: tuple[float, float]) -> torch.optim.Adam:
        return torch.optim.Adam(module.parameters(), rate, betas, fused=True)

    def train_step(self, batch: Batch) -> dict[str, Tensor]:
        """One update. Returns each loss before its weight."""
        settings, crops = self.settings, len(batch.target)
        at_once = settings.crops_at_once or (CPU_CROPS_AT_ONCE if self.context.device.type == "cpu" else crops)
        losses: dict[str, Tensor] = {}
        self.modules.zero_grad()
        for part in zip(*(tensor.split(at_once) for tensor in batch), strict=True):
            share = len(part[0]) / crops
            for name, value in self.accumulate_gradients(Batch(*part), share).items():
                losses[name] = losses.get(name, 0) + share * value.detach()

        rate = settings.learning_rate * learning_rate_factor(self.step, settings.steps)
        self.optimizers["network"].param_groups[0]["lr"] = rate
        total = torch.stack(list(losses.values())).sum()
        for name in ("network", "discriminator") if "discriminator" in losses else ("network",):
            self.optimizer_step(name, total)

        # The decay starts low, so that a short run's average is not mostly its first weights.
        decay = min(settings.average_decay, self.step / (self.step + 9))
        get_ema_multi_avg_fn(decay)(list(self.average.parameters()), list(self.network.parameters()), self.step)
        self.step += 1
        return losses

    def accumulate_gradients(self, crops: Batch, share: float) -> dict[str, Tensor]:
        """Adds the gradients of Eq. 11 to the network, and those of its own loss to the discriminator."""
        loss, progress = self.settings.loss, self.step / self.settings.steps
        discriminator = self.discriminator if progress >= loss.adversarial.start else None
        with torch.autocast(self.context.device.type, torch.bfloat16, enabled=self.bfloat16):
            rendered = self.network(crops.skeleton, crops.style).float()
            terms = {"content": (loss.content, content_loss(rendered, crops.target))}
            if loss.edges:
                terms["edges"] = loss.edges, edge_loss(rendered, crops.target)
            if self.perceptual and progress >= loss.perceptual.start:
                seen = math.ceil(loss.perceptual.batch_share * len(rendered))
                terms["perceptual"] = loss.perceptual.weight, self.perceptual(rendered[:seen], crops.target[:seen])
            if discriminator:
                terms["adversarial"] = loss.adversarial.weight, discriminator.generator_loss(rendered, crops.skeleton)
                discriminator_loss = discriminator.discriminator_loss(rendered.detach(), crops.target, crops.skeleton)
        total = torch.stack([weight * value for weight, value in terms.values()]).sum()
        (share * total).backward(inputs=list(self.network.parameters()))
        losses = {name: value for name, (_, value) in terms.items()}
        if discriminator:
            (share * discriminator_loss).backward()
            losses["discriminator"] = discriminator_loss
        return losses

    def optimizer_step(self, name: str, loss: Tensor) -> None:
        parameters = list(self.modules[name].parameters())
        # The loss is averaged too, so that all processes stop together.
        shared_loss = loss.detach().clone()
        self.context.all_reduce_mean(
            [shared_loss, *(parameter.grad for parameter in parameters if parameter.grad is not None)]
        )
        norm = nn.utils.clip_grad_norm_(parameters, self.settings.max_gradient_norm, foreach=True)
        if not torch.isfinite(shared_loss + norm):
            raise UserError(
                f"The {name}'s loss or gradient is not finite at step {self.step + 1}; that update was not applied. "
                "Lower learning_rate or set precision: float32, and train into another --out."
            )
        self.optimizers[name].step()
