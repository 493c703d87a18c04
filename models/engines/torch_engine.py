"""The PyTorch engine."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from synthgen.configs.errors import UserError
from synthgen.models.engines.base import Engine
from synthgen.models.network.pixels import OnPixels
from synthgen.renderers.arrays import Ints


class TorchEngine(Engine):
    """Takes `network` over, and moves it to the device. `backend` is torch.compile's; None runs it uncompiled."""

    def __init__(
        self,
        network: nn.Module,
        height: int,
        device: str = "cpu",
        *,
        batch_size: int = 1,
        half: bool = False,
        backend: str | None = None,
    ) -> None:
        super().__init__(height, batch_size)
        if device == "cuda" and not torch.cuda.is_available():
            raise UserError("This PyTorch cannot use the GPU. Install a CUDA build of it, or use --device cpu.")
        self.device, self.compiled = device, backend is not None
        dtype = torch.float16 if half else torch.float32
        module = OnPixels(network, dtype).eval().requires_grad_(False)
        module.to(device, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.forward: Callable[[Tensor, Tensor], Tensor] = module
        if backend:
            self.forward = torch.compile(module, backend=backend)

    def run(self, skeletons: Ints, styles: Ints) -> Ints:
        try:
            inputs = [torch.from_numpy(batch).to(self.device) for batch in (skeletons, styles)]
            for batch in inputs if self.compiled else ():
                for axis in (0, 2):  # one compilation for all batch sizes and widths
                    torch._dynamo.maybe_mark_dynamic(batch, axis)
            with torch.no_grad():
                return self.forward(*inputs).contiguous().cpu().numpy()
        except torch.OutOfMemoryError as error:
            raise MemoryError(str(error)) from None
