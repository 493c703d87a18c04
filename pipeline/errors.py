"""A job that stops through no mistake of the user's."""

RESUME_ADVICE = "Finished work is kept: run the same command to go on."


class JobError(Exception):
    """A full disk, a chunk that keeps failing, a lost cluster. Finished work is kept for the next run."""
