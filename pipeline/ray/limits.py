"""Two limits of the machine that Ray fails on without naming them: open files and temporary space."""

import resource
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from synthgen.pipeline.errors import JobError

LEAST_OPEN_FILES = 128
OPEN_FILES_PER_WORKER = 8
USUAL_OPEN_FILES = 1024
AMPLE_OPEN_FILES = 65536
LEAST_TEMPORARY_BYTES = 4 << 20
LOG_TAIL_BYTES = 1 << 16
WATCH_SECONDS = 3


def temporary_root() -> Path:
    """Ray's socket paths are limited to about 100 characters."""
    return Path(tempfile.gettempdir() if len(tempfile.gettempdir()) < 24 else "/tmp")


def check_limits(workers: int) -> None:
    """Raises the soft limit on open files, which Ray's processes inherit. Ray can hang below these limits."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    ample = AMPLE_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, AMPLE_OPEN_FILES)
    if 0 <= soft < ample:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (ample, hard))
    if 0 <= _open_files_limit() < LEAST_OPEN_FILES + OPEN_FILES_PER_WORKER * workers:
        raise JobError(_too_few_files())
    if cause := _full_folder():
        raise JobError(cause)


def failure_cause(scratch: Path, message: str) -> str | None:
    """The limit that a failed job has met, if any. Ray's logs lie in `scratch`."""
    logs = [
        scratch / "ray.log",
        *scratch.glob("session_latest/logs/raylet.*"),
        *scratch.glob("session_latest/logs/gcs_server.*"),
    ]
    if "Too many open files" in message or any(b"Too many open files" in _tail(log) for log in logs):
        return _too_few_files()
    return _full_folder()


def with_likely_cause(scratch: Path, message: str) -> str:
    """The limit that was met, or else `message`. A process without descriptors logs nothing, hence the hint."""
    if cause := failure_cause(scratch, message):
        return cause
    limit = _open_files_limit()
    return f"{message} `ulimit -n` is only {limit}, which may be why." if 0 <= limit < USUAL_OPEN_FILES else message


@contextmanager
def watch_limits(scratch: Path) -> Iterator[None]:
    """Ray waits for ever for workers that a limit keeps from starting, so the block is interrupted with the cause."""
    done, causes = threading.Event(), []

    def watch() -> None:
        while not done.wait(WATCH_SECONDS):
            if cause := failure_cause(scratch, ""):
                causes.append(cause)
                signal.pthread_kill(main_thread, signal.SIGUSR1)
                return

    # Ray's blocking calls give way to a KeyboardInterrupt, but SIGINT is ignored in a shell's background jobs.
    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    main_thread, watcher = threading.get_ident(), threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        try:
            yield
        finally:
            done.set()
            watcher.join()
    except KeyboardInterrupt:
        if causes:
            raise JobError(causes[0]) from None
        raise
    finally:
        signal.signal(signal.SIGUSR1, before)


def _open_files_limit() -> int:
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]


def _too_few_files() -> str:
    limit = _open_files_limit()
    return f"Ray needs more open files than `ulimit -n` allows ({limit}). Raise it to {max(4096, 4 * limit)} or more."


def _full_folder() -> str | None:
    for folder in (temporary_root(), tempfile.gettempdir()):
        if (free := shutil.disk_usage(folder).free) < LEAST_TEMPORARY_BYTES:
            return f"The temporary folder {folder} is full ({free / 1e6:.1f} MB free). Free some space, or set TMPDIR."
    return None


def _tail(log: Path) -> bytes:
    with suppress(OSError), log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - LOG_TAIL_BYTES))
        return file.read()
    return b""
