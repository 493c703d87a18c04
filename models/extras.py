"""Training and evaluating need more than a plain install has."""

from importlib.util import find_spec

from synthgen.configs.errors import UserError

TRAINING_MODULES = ("torch", "safetensors", "timm", "torchmetrics", "tensorboard", "onnx")


def require_training_extra(command: str) -> None:
    if missing := [module for module in TRAINING_MODULES if find_spec(module) is None]:
        raise UserError(f"`synthgen {command}` needs {', '.join(missing)}. In the clone, run: pip install '.[train]'")
