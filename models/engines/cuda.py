"""Queries to the NVIDIA driver. ONNX Runtime lists CUDA even where there is no GPU."""

import ctypes
import sys

from synthgen.configs.errors import UserError

CUDA_13 = 13000  # as the driver reports it, from release 580
OLDEST_CARD = (7, 5)  # the lowest compute capability of CUDA 13
CAPABILITY_ATTRIBUTES = (75, 76)  # CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR
OTHER_RUNTIME = "set `engine: {runtime: torch}` with a PyTorch built for it, or use --device cpu."


def call_driver(function: str, *arguments: object) -> bool:
    """Whether the call succeeded."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return not (driver.cuInit(0) or getattr(driver, function)(*arguments))


def driver_integer(function: str, *arguments: int) -> int:
    """Zero if the driver does not answer."""
    value = ctypes.c_int()
    return value.value if call_driver(function, ctypes.byref(value), *arguments) else 0


def count_gpus() -> int:
    return driver_integer("cuDeviceGetCount")


def free_memory() -> int:
    """Bytes left on the card that this thread has used; zero if it has used none."""
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    return free.value if call_driver("cuMemGetInfo_v2", ctypes.byref(free), ctypes.byref(total)) else 0


def require_cuda() -> None:
    if not count_gpus():
        raise UserError("--device cuda: no NVIDIA GPU is usable here. Check `nvidia-smi`, or use --device cpu.")


def hardware_advice(error: str) -> str | None:
    """For a failure of ONNX Runtime that installing its libraries would not mend."""
    major, minor = (driver_integer("cuDeviceGetAttribute", attribute, 0) for attribute in CAPABILITY_ATTRIBUTES)
    if (0, 0) < (major, minor) < OLDEST_CARD or "no kernel image" in error:
        return f"It has no kernels for this card (compute capability {major}.{minor}): {OTHER_RUNTIME}"
    if 0 < (version := driver_integer("cuDriverGetVersion")) < CUDA_13:
        return (
            f"It needs CUDA 13, and this driver stops at {version // 1000}.{version % 1000 // 10}. "
            f"Update the NVIDIA driver to 580 or later, or {OTHER_RUNTIME}"
        )
    return None
