"""A job that stops through no mistake of the user's."""


class JobError(Exception):
    """A full disk, a chunk that keeps failing, a lost cluster. Finished work is kept for the next run."""
