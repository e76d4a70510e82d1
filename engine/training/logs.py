"""A run's logs: a line of JSON at each checkpoint, and TensorBoard's curves."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

lazy from torch.utils.tensorboard import SummaryWriter

from engine.errors import FineMotionError

LOG, CURVES = "log.jsonl", "tensorboard"


class Logs:
    """Nothing is written until it is first used. Curves past `step` are dropped, as redone."""

    def __init__(self, folder: Path, step: int) -> None:
        self._folder, self._step = folder, step

    def __enter__(self) -> Logs:
        return self

    def __exit__(self, *_: object) -> None:
        if "_curves" in vars(self):
            self._curves.close()

    @cached_property
    def _curves(self) -> Any:
        try:
            return SummaryWriter(self._folder / CURVES, purge_step=self._step + 1)
        except OSError as error:
            raise FineMotionError(f"cannot write to {self._folder}: {error.strerror}") from error

    def plot(self, step: int, **values: float | None) -> None:
        for name, value in values.items():
            if value is not None:
                self._curves.add_scalar(name, value, step)

    def record(self, entry: dict[str, Any]) -> None:
        self.plot(entry["step"], val_loss=entry["val_loss"])
        self._curves.flush()
        with (self._folder / LOG).open("a", encoding="utf-8") as log:
            print(json.dumps(entry), file=log)
