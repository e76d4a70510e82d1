"""Batches made ahead in other processes, since a GPU uses them faster than one core makes them."""

import signal
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from torch.utils.data import DataLoader, Dataset

Make = Callable[[int, np.random.Generator], Any]  # from a size, a batch


class Order(NamedTuple):
    size: int
    seed: tuple[int, ...]


class _Filled(Dataset[Any]):
    def __init__(self, make: Make) -> None:
        self._make = make

    def __getitem__(self, order: Order) -> tuple[int, Any]:
        rng = np.random.default_rng(order.seed)
        return int(rng.integers(2**62)), self._make(order.size, rng)


def _leave_stopping_to_the_run(_: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def fed(make: Make, orders: Iterable[Order], workers: int) -> Iterator[tuple[int, Any]]:
    """For each order, a seed for its noise and its batch, whatever the number of `workers`.

    They end when the iterator is dropped.
    """
    loader = DataLoader(
        _Filled(make),
        batch_size=None,
        sampler=orders,
        num_workers=workers,
        worker_init_fn=_leave_stopping_to_the_run,
    )
    return iter(loader)
