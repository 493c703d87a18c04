"""The one error that users see without a traceback."""

from synthgen.configs.privacy import without_secrets


class UserError(Exception):
    """A mistake the user can correct. The message names the file or flag, and the fix, in a line or two."""

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))
