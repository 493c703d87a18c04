"""Labelled, photo-like handwritten text lines for training OCR."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from synthgen.configs.errors import UserError
    from synthgen.dataset import LineDataset
    from synthgen.models.renderer import Renderer
    from synthgen.pipeline.generator import LineGenerator
    from synthgen.pipeline.sample import Sample

__version__ = "0.2.0"
__all__ = ["LineDataset", "LineGenerator", "Renderer", "Sample", "UserError"]
_MODULES = {
    "LineDataset": "synthgen.dataset",
    "Renderer": "synthgen.models.renderer",
    "LineGenerator": "synthgen.pipeline.generator",
    "Sample": "synthgen.pipeline.sample",
    "UserError": "synthgen.configs.errors",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `synthgen --help` loads neither OpenCV nor ONNX Runtime.
    if name in _MODULES:
        return getattr(import_module(_MODULES[name]), name)
    raise AttributeError(f"module 'synthgen' has no attribute '{name}'")
