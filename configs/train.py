"""How a model is trained. The defaults are the `lite` preset."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from synthgen.configs.base import Device, Settings, Share, UserPath, load_settings, merged, read_yaml
from synthgen.configs.errors import UserError
from synthgen.configs.evaluate import MeasureSettings
from synthgen.configs.network import NETWORK_PRESETS, NetworkSettings
from synthgen.configs.styles import StyleSettings

PRESET_FOLDER = Path(__file__).parent / "presets"


class DataSettings(Settings):
    # A crop's width, in heights.
    aspect: Annotated[int, Field(ge=1, le=16)] = 3
    # Styles made by Single Crop. The others are an intact window of the same line, shifted.
    shuffled: Share = 0.25
    # Crops whose ink is zoomed, layered, recoloured and laid on relit paper.
    recomposed: Share = 0.5
    # Whether a small source is drawn more often than its size alone would have it.
    balance_sources: bool = True


class ValidationSettings(Settings):
    by: Literal["page", "line"] = "page"
    share: Annotated[float, Field(gt=0, lt=1)] = 0.1
    every: PositiveInt = 250
    crops: PositiveInt = 32


class PerceptualSettings(Settings):
    weight: NonNegativeFloat = 0.0
    backbone: Literal["vgg16", "vgg19"] = "vgg16"
    # A safetensors file of timm's weights for that backbone, in place of the download.
    weights: UserPath | None = None
    stages: Annotated[int, Field(ge=1, le=5)] = 5
    # The share of the steps that pass before this loss joins in, and the share of each batch that it sees.
    start: Share = 0.0
    batch_share: Annotated[float, Field(gt=0, le=1)] = 1.0


class AdversarialSettings(Settings):
    weight: NonNegativeFloat = 0.0
    width: PositiveInt = 64
    layers: Annotated[int, Field(ge=1, le=4)] = 3
    learning_rate: PositiveFloat = 2e-4
    start: Share = 0.0


class LossSettings(Settings):
    """The weights of Eq. 11, and one more for L1 on the differences between neighbouring pixels."""

    content: PositiveFloat = 1.0
    edges: NonNegativeFloat = 1.0
    perceptual: PerceptualSettings = PerceptualSettings()
    adversarial: AdversarialSettings = AdversarialSettings()


class TrainSettings(StyleSettings):
    preset: Literal["lite", "paper"] = "lite"
    out: UserPath | None = None
    init: Literal["shipped"] | UserPath | None = None
    network: NetworkSettings = NetworkSettings()
    data: DataSettings = DataSettings()
    validation: ValidationSettings = ValidationSettings()
    loss: LossSettings = LossSettings()
    # If given, the finished model is evaluated on the held-out lines, as in the paper.
    evaluation: MeasureSettings | None = None

    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    steps: PositiveInt = 3000
    # Over all processes together.
    batch_size: PositiveInt = 4
    learning_rate: PositiveFloat = 5e-3
    betas: tuple[Annotated[float, Field(ge=0, lt=1)], Annotated[float, Field(ge=0, lt=1)]] = (0.9, 0.99)
    max_gradient_norm: PositiveFloat = 1.0
    average_decay: Annotated[float, Field(ge=0, lt=1)] = 0.99
    # `auto` is bfloat16 on a GPU that has it, else float32.
    precision: Literal["auto", "float32", "bfloat16"] = "auto"

    device: Device = "auto"
    # Saves memory: a process adds up its gradients over parts of this size. By default 4 on the CPU and all on a GPU.
    crops_at_once: PositiveInt | None = None
    # Loader processes for each training process. By default up to 8 beside a GPU, and none on the CPU.
    workers: NonNegativeInt | None = None
    log_every: PositiveInt = 50
    checkpoint_seconds: NonNegativeFloat = 60

    @property
    def run_folder(self) -> Path:
        return self.out or Path("runs", self.preset).absolute()


def load_train_settings(config: Path | None = None, **flags: Any) -> TrainSettings:
    """Flags override the config, which overrides the preset that either of them names."""
    own = read_yaml(config) if config else {}
    preset = load_settings(TrainSettings, [config], **flags).preset
    fine_tuning = preset == "lite" and (flags.get("init") or own.get("init"))
    layers = [PRESET_FOLDER / f"{preset}.yaml", PRESET_FOLDER / "fine-tune.yaml" if fine_tuning else None, config]
    network = merged(NETWORK_PRESETS[preset].model_dump(), own.get("network", {}))
    settings = load_settings(TrainSettings, layers, network=network, **flags)
    if not settings.styles:
        raise UserError("Give --styles: photos of handwriting, as line images, whole pages or an SCUT-HCCDoc release.")
    return settings
