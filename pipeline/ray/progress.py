"""A bar on a terminal; elsewhere a plain line now and then."""

import threading
import time
from datetime import timedelta
from typing import TextIO

from rich import progress
from rich.console import Console

PLAIN_LINE_SECONDS = 15


class Progress:
    def __init__(self, total: int, stream: TextIO) -> None:
        self.total, self.done, self.stream = total, 0, stream
        self._made = 0  # since the clock started
        self._started: float | None = None
        self._closed = threading.Event()
        self._ticker = threading.Thread(target=self._tick, daemon=True)
        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.TextColumn("{task.description}"),
            console=Console(file=stream),
            refresh_per_second=2,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._bar.add_task("starting workers", total=total)

    def __enter__(self) -> "Progress":
        if self.stream.isatty():
            self._bar.start()
        else:
            self._ticker.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._closed.set()
        if self.stream.isatty():
            self._bar.stop()
        else:
            self._ticker.join()
            print(self.line(), file=self.stream, flush=True)

    def resume_at(self, done: int) -> None:
        self.done = done
        self._bar.update(self._task, completed=done)

    def advance(self, count: int) -> None:
        self.done += count
        if self._started is None:  # The first chunk's time is mostly start-up.
            self._started = time.monotonic()
        else:
            self._made += count
        self._bar.update(self._task, completed=self.done, description=self.line())

    def line(self) -> str:
        text = f"{self.done:,}/{self.total:,} samples ({self.done * 100 // self.total}%)"
        if self._started is None or not self._made:
            return text
        rate = self._made / (time.monotonic() - self._started)
        return f"{text}, {rate:,.1f} lines/s, {timedelta(seconds=round((self.total - self.done) / rate))} left"

    def _tick(self) -> None:
        """On a timer, so that a stalled job shows as one."""
        while not self._closed.wait(PLAIN_LINE_SECONDS):
            print(self.line(), file=self.stream, flush=True)
