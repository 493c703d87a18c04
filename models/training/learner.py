"""All that changes from step to step, and one step of change."""

import copy
import math

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn

from synthgen.configs.errors import UserError
from synthgen.configs.train import TrainSettings
from synthgen.models.training.examples import Batch
from synthgen.models.training.losses import PatchDiscriminator, PerceptualLoss, content_loss, edge_loss
from synthgen.models.training.world import World

WARM_UP = 0.03


def rate_factor(step: int, steps: int) -> float:
    """A short linear rise, then a linear fall to zero."""
    return min((step + 1) / math.ceil(WARM_UP * steps), 1 - step / steps)


def uses_bfloat16(precision: str, device: torch.device) -> bool:
    if precision == "auto":
        return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return precision == "bfloat16"


class Learner:
    def __init__(self, network: nn.Module, settings: TrainSettings, world: World) -> None:
        self.settings, self.world, self.step = settings, world, 0
        self.bfloat16 = uses_bfloat16(settings.precision, world.device)
        loss = settings.loss
        self.network = network.to(world.device).train().requires_grad_(True)
        self.average = copy.deepcopy(self.network).eval().requires_grad_(False)
        self.render = torch.compile(self.network, dynamic=False) if settings.compile else self.network
        self.perceptual = PerceptualLoss(loss.perceptual).to(world.device) if loss.perceptual.weight else None
        self.modules = nn.ModuleDict({"network": self.network, "average": self.average})
        self.optimisers = {"network": self.adam(self.network, settings.learning_rate, settings.betas)}
        self.discriminator = PatchDiscriminator(loss.adversarial).to(world.device) if loss.adversarial.weight else None
        if self.discriminator:
            self.modules["discriminator"] = self.discriminator
            self.optimisers["discriminator"] = self.adam(
                self.discriminator, loss.adversarial.learning_rate, (0.5, 0.999)
            )

    @staticmethod
    def adam(module: nn.Module, rate: float, betas: tuple[float, float]) -> torch.optim.Adam:
        return torch.optim.Adam(module.parameters(), rate, betas, fused=True)

    def learn(self, batch: Batch) -> dict[str, Tensor]:
        """One update. Returns each loss before its weight."""
        settings, loss = self.settings, self.settings.loss
        progress = self.step / settings.steps
        critic = self.discriminator if progress >= loss.adversarial.start else None
        with self.autocast():
            rendered = self.render(batch.skeleton, batch.style).float()
            terms = {"content": (loss.content, content_loss(rendered, batch.target))}
            if loss.edges:
                terms["edges"] = loss.edges, edge_loss(rendered, batch.target)
            if self.perceptual and progress >= loss.perceptual.start:
                seen = math.ceil(loss.perceptual.batch_share * len(rendered))
                terms["perceptual"] = loss.perceptual.weight, self.perceptual(rendered[:seen], batch.target[:seen])
            if critic:
                terms["adversarial"] = loss.adversarial.weight, critic.generator_loss(rendered, batch.skeleton)
        figures = {name: value.detach() for name, (_, value) in terms.items()}

        self.optimisers["network"].param_groups[0]["lr"] = settings.learning_rate * rate_factor(
            self.step, settings.steps
        )
        self.descend("network", torch.stack([weight * value for weight, value in terms.values()]).sum())
        if critic:
            with self.autocast():
                own_loss = critic.own_loss(rendered.detach(), batch.target, batch.skeleton)
            self.descend("discriminator", own_loss)
            figures["discriminator"] = own_loss.detach()

        # The decay starts low, so that a short run's average is not mostly its first weights.
        decay = min(settings.average_decay, self.step / (self.step + 9))
        get_ema_multi_avg_fn(decay)(list(self.average.parameters()), list(self.network.parameters()), self.step)
        self.step += 1
        return figures

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.world.device.type, torch.bfloat16, enabled=self.bfloat16)

    def descend(self, name: str, loss: Tensor) -> None:
        parameters = list(self.modules[name].parameters())
        self.optimisers[name].zero_grad()
        loss.backward(inputs=parameters)
        # The loss is averaged too, so that all processes stop together.
        shared_loss = loss.detach().clone()
        self.world.average([shared_loss, *(parameter.grad for parameter in parameters if parameter.grad is not None)])
        norm = nn.utils.clip_grad_norm_(parameters, self.settings.max_gradient_norm, foreach=True)
        if not torch.isfinite(shared_loss + norm):
            raise UserError(
                f"The {name}'s loss or gradient is not finite at step {self.step + 1}; that update was not applied. "
                "Lower learning_rate or set precision: float32, and train into another --out."
            )
        self.optimisers[name].step()
