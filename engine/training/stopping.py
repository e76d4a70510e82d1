"""Ctrl-C that lets the step in hand finish, so that the checkpoint is one that resumes exactly."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event


@contextmanager
def asked_to_stop() -> Iterator[Callable[[], bool]]:
    stop, signals = Event(), (signal.SIGINT, signal.SIGTERM)
    earlier = [signal.signal(number, lambda *_: stop.set()) for number in signals]
    try:
        yield stop.is_set
    finally:
        for number, handler in zip(signals, earlier, strict=True):
            signal.signal(number, handler)
