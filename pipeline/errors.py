"""Failures of a job that are not the user's mistake."""

from collections.abc import Iterator
from contextlib import contextmanager

from synthgen.configs.errors import UserError

RESUME_ADVICE = "Finished work is kept: run the same command to go on."


class JobError(Exception):
    """A full disk, a chunk that keeps failing, a lost cluster. Finished work is kept for the next run."""


@contextmanager
def error_context(action: str) -> Iterator[None]:
    """Turns an unexpected error into a one-line JobError, which Ray can pickle and return to the driver."""
    try:
        yield
    except (UserError, JobError):
        raise
    except Exception as error:
        cause = " ".join([f"{type(error).__name__}: {error}", *getattr(error, "__notes__", ())])
        raise JobError(f"{action} failed: {cause}") from error
