"""The one error that users see without a traceback."""


class UserError(Exception):
    """A mistake the user can mend. The message names the file or flag, and the fix, in a line or two."""
