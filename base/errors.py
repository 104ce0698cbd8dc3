"""The one error that is the user's to mend."""


class InputError(Exception):
    """Bad input or set-up. The message names the cause and the cure, and is shown without a traceback."""
