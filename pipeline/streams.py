"""Standard streams that tolerate a closed descriptor, a broken pipe and an ASCII locale."""

import codecs
import io
import os
import sys
from typing import Any, TextIO


class TolerantOutput(io.FileIO):
    """Once a write has failed, the rest is dropped. Losing a message, or a pipe's reader, does not stop a job."""

    def __init__(self, descriptor: int, holds_results: bool) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._holds_results, self._failed = holds_results, False

    def write(self, data: Any) -> int:
        if not self._failed:
            try:
                return super().write(data)
            except OSError as error:
                self._failed = True
                if self._holds_results and not isinstance(error, BrokenPipeError):
                    raise OSError(error.errno, error.strerror, "standard output") from None
        return len(data)


def open_output(descriptor: int, like: TextIO | None, holds_results: bool = False) -> TextIO:
    encoding = like.encoding if like and codecs.lookup(like.encoding).name != "ascii" else "utf-8"
    buffer = io.BufferedWriter(TolerantOutput(descriptor, holds_results))
    return io.TextIOWrapper(buffer, encoding, errors="backslashreplace", line_buffering=True)


def repair_standard_streams() -> None:
    # A closed descriptor would be given to the next file opened, and that file would then receive the output.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdout, sys.stderr = open_output(1, sys.stdout, holds_results=True), open_output(2, sys.stderr)
