"""How the network is run."""

from typing import Literal

from pydantic import Field

from synthgen.configs.base import Settings


class EngineSettings(Settings):
    runtime: Literal["onnx", "torch"] = "onnx"

    # These apply on a GPU alone. A CPU renders one line at a time in float32, which keeps it in cache and exact.
    batch_size: int = Field(64, ge=1, le=4096)  # the most lines in a batch
    half: bool = True
    compile: bool = True  # torch.compile, for the torch runtime
    actors_per_gpu: int = Field(2, ge=1, le=16)
