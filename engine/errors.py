"""The one exception and the one warning that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class FineMotionError(Exception):
    """Bad input or a failed outside service. The message is one line that names the cause."""


class NotEnglish(UserWarning):
    """A step was performed although the model could not read it."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Start the message of any FineMotionError with `place`."""
    try:
        yield
    except FineMotionError as error:
        raise FineMotionError(f"{place}: {error}") from error
