"""The ONNX Runtime engine."""

import contextlib
import re
import sys
from typing import Any

import numpy as np

from synthgen.configs.errors import UserError
from synthgen.models.engines.base import Engine
from synthgen.models.engines.runtime import onnxruntime
from synthgen.models.folder import GRAPH, HALF_GRAPH, ModelFolder
from synthgen.renderers.arrays import Ints

CUDA = "CUDAExecutionProvider"
CUDA_OPTIONS = {
    "cudnn_conv_algo_search": "HEURISTIC",  # an exhaustive search would repeat for every new batch shape
    "arena_extend_strategy": "kSameAsRequested",  # several actors share the GPU's memory
}
ADVICE = "Install its libraries with `pip install '.[cuda]'` in the clone, or use --device cpu."
# ONNX Runtime has no exception type for this.
OUT_OF_MEMORY = re.compile(r"failed to allocate|out of memory|alloc_failed|bad_alloc|available memory of", re.I)


class OnnxEngine(Engine):
    def __init__(
        self, model: ModelFolder, device: str = "cpu", *, batch_size: int = 1, half: bool = False, threads: int = 1
    ) -> None:
        super().__init__(model.height, batch_size)
        graph, options = model.read(HALF_GRAPH if half else GRAPH), session_options(threads)
        if device == "cuda":
            self.session = cuda_session(graph, options, half, model.height)
        else:
            self.session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def run(self, skeletons: Ints, styles: Ints) -> Ints:
        try:
            return self.session.run(None, {"skeleton": skeletons, "style": styles})[0]
        except Exception as error:
            if OUT_OF_MEMORY.search(str(error)):
                raise MemoryError(str(error)) from None
            raise


def session_options(threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # it would keep a plan for every width
    options.log_severity_level = 4  # errors arrive as exceptions
    return options


def cuda_session(graph: bytes, options: Any, half: bool, height: int) -> Any:
    """ONNX Runtime falls back to the CPU with a mere warning; this does not."""
    if CUDA not in onnxruntime.get_available_providers():
        raise UserError(f"This build of ONNX Runtime has no CUDA. {ADVICE}")
    providers = [(CUDA, {**CUDA_OPTIONS, "use_tf32": int(half)})]  # without `half`, float32 means float32
    try:
        with contextlib.redirect_stdout(sys.stderr):
            onnxruntime.preload_dlls()
            session = onnxruntime.InferenceSession(graph, options, providers, enable_fallback=False)
        # A missing cuDNN, or a card too old for this build's kernels, shows only when something runs.
        blank = np.zeros((1, height, height, 3), np.uint8)
        session.run(None, {"skeleton": blank[..., :1].copy(), "style": blank})
    except Exception as error:
        raise UserError(f"ONNX Runtime cannot use the GPU: {' '.join(str(error).split())[-300:]}\n{ADVICE}") from None
    if session.get_providers()[0] != CUDA:
        raise UserError(f"ONNX Runtime cannot use the GPU. {ADVICE}")
    return session
