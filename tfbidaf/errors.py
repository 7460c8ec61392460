"""The one exception that users are meant to see."""


class TfbidafError(ValueError):
    """A fault that the user can mend. The message names the cause and the fix."""
