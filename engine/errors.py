"""The one exception that users are meant to read."""


class FineMotionError(Exception):
    """Bad input or a failed outside service. The message is one line that names the cause."""
