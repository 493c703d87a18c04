"""Whether this machine has a GPU, asked of the driver itself: ONNX Runtime lists CUDA even where there is none."""

import ctypes
import sys

from synthgen.configs.errors import UserError


def count_gpus() -> int:
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return 0
    count = ctypes.c_int()
    failed = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return 0 if failed else count.value


def require_cuda() -> None:
    if not count_gpus():
        raise UserError("--device cuda: no NVIDIA GPU is usable here. Check `nvidia-smi`, or use --device cpu.")
