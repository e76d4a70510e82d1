"""Planner keys in the system keyring, each under the one server that it is for."""

from collections.abc import Iterator
from contextlib import contextmanager

lazy import keyring

from engine.errors import FineMotionError
from finemotion_studio.folders import NAME


@contextmanager
def _explained() -> Iterator[None]:
    """A keyring's own message is left out, as it might quote the key."""
    try:
        yield
    except Exception as error:
        raise FineMotionError(
            f"the system keyring cannot be used ({type(error).__name__}); set the key in "
            "OPENAI_API_KEY or FINEMOTION_PLANNER_KEY instead"
        ) from None


def stored(origin: str) -> str:
    with _explained():
        return keyring.get_password(NAME, origin) or ""


def store(origin: str, key: str) -> None:
    """An empty key removes the stored one."""
    with _explained():
        if key:
            keyring.set_password(NAME, origin, key)
        elif keyring.get_password(NAME, origin):
            keyring.delete_password(NAME, origin)
