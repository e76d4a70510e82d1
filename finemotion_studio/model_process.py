"""The model in a process of its own.

Importing torch and sampling would otherwise hold up the window, and a crash in a driver would take
unsaved work with it.
"""

import gc
import logging
import os
import signal
import warnings
import zlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from multiprocessing import get_context, parent_process
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread
from typing import Any

from engine.errors import FineMotionError, NotEnglish
from finemotion_studio.project.state import Motion, Plan
lazy from engine import Generator, Script, Step
lazy from engine.model.weights import SHIPPED


class Cancelled(Exception):
    """A newer request has taken this one's place."""


@dataclass(frozen=True)
class Model:
    name: str  # of the file, with a checksum: weights of one name may differ
    device: str
    actions: tuple[str, ...]


class _Notices(logging.Handler):
    """Passes on the generator's word that it has left a failed GPU for the CPU."""

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection

    def emit(self, record: logging.LogRecord) -> None:
        self._connection.send(("fell back", record.getMessage()))


class _Service:
    """What the process does."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def _check(self) -> None:
        if self._connection.poll():
            raise Cancelled

    def load(self, path: Path | None) -> Model:
        gc.disable()  # torch's many objects live to the end

        try:
            generator = Generator.load(
                None, path, lambda *n: self._connection.send(("progress", n))
            )
        finally:
            gc.freeze()
            gc.enable()
        if generator.vocabulary.habits:  # a studio model's first run is slow, and a paper one's all
            generator.generate(Script("", (Step("", "He stands.", 0.5),)))
        generator.sampling = replace(generator.sampling, between_passes=self._check)
        path = path or SHIPPED
        name = f"{path.stem} {zlib.crc32(path.read_bytes()):08x}"
        self._generator = generator
        self._model = Model(name, str(generator.device), generator.vocabulary.actions[1:])
        return self._model

    def doubts(self, plan: Plan) -> dict[str, str]:
        """By step id."""
        found = self._generator.doubts(plan.script())
        return {plan.active[place].id: message for place, message in found.items()}

    def make(self, plan: Plan, seed: int, base: Motion | None, redo: Collection[str]) -> Motion:
        """From `base`, with new motion for edited steps and the ids in `redo`; or all new."""
        if base is None or plan.loop:
            clip = self._generator.generate(plan.script(), seed, plan.loop)
        else:
            places, locked = (
                {n for n, step in enumerate(plan.active) if step.id in ids}
                for ids in (redo, plan.locked)
            )
            clip = self._generator.regenerate(base.clip, plan.script(), places, seed, locked)
        return Motion.of(clip, plan, seed, self._model.name)


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(0)


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()
    # Threads that spin while they wait would take the processor from the window.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    warnings.simplefilter("ignore", NotEnglish)  # the window marks such steps
    logging.getLogger("finemotion").addHandler(_Notices(connection))
    service = _Service(connection)
    while True:
        try:
            request = connection.recv()
        except EOFError, ConnectionError:
            os._exit(0)
        if request is None:  # it was sent to interrupt the last call
            continue
        name, arguments = request
        try:
            connection.send(("done", getattr(service, name)(*arguments)))
        except (FineMotionError, Cancelled) as error:
            connection.send(("raise", type(error)(*error.args)))
        except Exception as error:
            connection.send(
                ("raise", FineMotionError(f"unexpected {type(error).__name__}: {error}"))
            )


class ModelProcess:
    """Calls wait for their answer, so make them from one background thread."""

    def __init__(self) -> None:
        self.progress: Callable[[float, float], None] = lambda *_: None
        self.fell_back: Callable[[str], None] = lambda _: None
        self._process: Any = None
        self._loaded: tuple[Path | None, Model] | None = None

    def _start(self) -> None:
        context = get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def load(self, path: Path | None) -> Model:
        """Quick if these weights are loaded. After a failure, the next call tries again."""
        if not (self._process and self._process.is_alive()):
            self._loaded = None
            self._start()
        if not self._loaded or self._loaded[0] != path:
            self._loaded = path, self.call("load", path)
        return self._loaded[1]

    def call(self, name: str, *arguments: object, cancelled: Callable[[], bool] = bool) -> Any:
        interrupted = False
        try:
            self._connection.send((name, arguments))
            while True:
                if not interrupted and (interrupted := cancelled()):
                    self._connection.send(None)
                if self._connection.poll(0.01):
                    kind, value = self._connection.recv()
                    if kind == "done":
                        return value
                    if kind == "raise":
                        raise value
                    if kind == "progress":
                        self.progress(*value)
                    else:
                        self._on_the_cpu(value)
        except (EOFError, OSError) as error:
            self.close()
            raise FineMotionError(
                "the model stopped unexpectedly; generate to restart it"
            ) from error

    def _on_the_cpu(self, message: str) -> None:
        if self._loaded:
            self._loaded = self._loaded[0], replace(self._loaded[1], device="cpu")
        self.fell_back(message)

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
