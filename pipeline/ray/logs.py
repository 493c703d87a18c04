"""Sends Ray's output to a log file, and still tells the user of a crash."""

import logging
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from synthgen.pipeline.streams import open_output


@contextmanager
def redirect_output(log: Path) -> Iterator[TextIO]:
    """Yields the real stderr, where our own log still goes. Redirects descriptors, as Ray's C++ ignores log levels."""
    handlers: list[Any] = [
        handler for handler in logging.getLogger("synthgen").handlers if getattr(handler, "stream", None) is sys.stderr
    ]
    sys.stdout.flush()
    with log.open("wb") as file, os.fdopen(os.dup(1), "w") as stdout, os.fdopen(os.dup(2), "w") as saved:
        stderr = open_output(saved.fileno(), like=sys.stderr)
        for handler in handlers:
            handler.setStream(stderr)
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
        try:
            yield stderr
        finally:
            with suppress(OSError):
                sys.stdout.flush()
            stderr.flush()
            os.dup2(stdout.fileno(), 1)
            os.dup2(stderr.fileno(), 2)
            for handler in handlers:
                handler.setStream(sys.stderr)


@contextmanager
def print_on_crash(message: str) -> Iterator[None]:
    """Prints `message` if this process dies inside the block. Ray ends a driver outright when its node is gone."""
    watcher = subprocess.Popen(
        ["/bin/sh", "-c", 'read -r _ || printf "%s\\n" "$0" >&2', message], stdin=subprocess.PIPE
    )
    try:
        yield
    finally:
        watcher.communicate(b"\n")
