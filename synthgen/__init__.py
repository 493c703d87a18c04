"""Labelled, photo-like handwritten text lines for training OCR."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from synthgen.models.renderer import Renderer

__all__ = ["Renderer"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `synthgen --help` loads neither OpenCV nor ONNX Runtime.
    if name == "Renderer":
        from synthgen.models.renderer import Renderer

        return Renderer
    raise AttributeError(f"module 'synthgen' has no attribute '{name}'")
