"""Progress on stderr for indexing and hashing. Quick work prints nothing."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

QUIET_SECONDS = 2.0
TERMINAL_SECONDS = 0.5  # between updates of one line
LOG_SECONDS = 10.0  # between lines

Item = TypeVar("Item")


@contextmanager
def progress(task: str, total: int | None = None, unit: str = "files") -> Iterator[Callable[[int], None]]:
    """Yields `advance(count)`. It reports on a timer, so one slow item shows too. The unit `bytes` is shown as MB."""
    done, finished, stream = 0, threading.Event(), sys.stderr

    def advance(count: int) -> None:
        nonlocal done
        done += count

    def report() -> None:
        if finished.wait(QUIET_SECONDS) or stream is None:
            return
        with suppress(OSError, ValueError):  # stderr is closed
            end, pause = ("\r", TERMINAL_SECONDS) if stream.isatty() else ("\n", LOG_SECONDS)
            while not finished.is_set():
                print(status(task, done, total, unit), end=end, file=stream, flush=True)
                finished.wait(pause)
            print(status(task, done, total, unit), file=stream, flush=True)

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield advance
    finally:
        finished.set()
        reporter.join()


def tracked(items: Iterable[Item], task: str, total: int | None = None, unit: str = "files") -> Iterator[Item]:
    """`progress` for a loop that advances by one."""
    with progress(task, total, unit) as advance:
        for item in items:
            yield item
            advance(1)


def status(task: str, done: int, total: int | None, unit: str) -> str:
    scale, unit = (1e6, "MB") if unit == "bytes" else (1, unit)
    return f"{task}: {done / scale:,.0f}{'' if total is None else f' of {total / scale:,.0f}'} {unit}"
