"""Many clips from one generator, faster than one after another."""

from collections.abc import Callable, Sequence
from collections.abc import Generator as Yielding
from concurrent.futures import ThreadPoolExecutor

import torch

from engine.generator import Generator
from engine.script import Script

_READ_AHEAD = 64  # jobs
# One clip's clean-up then runs beside another's sampling. More would only wait for the interpreter.
_MOST_WORKERS = 2


def each_made[Job, Result](
    generator: Generator,
    jobs: Sequence[Job],
    script_of: Callable[[Job], Script | None],
    make: Callable[[Job], Result],
) -> Yielding[Result]:
    """The results of `make`, in order. The scripts that are known beforehand are read together."""
    threads = torch.get_num_threads()
    workers = min(_MOST_WORKERS, threads, len(jobs)) if generator.device.type == "cpu" else 1
    pool = ThreadPoolExecutor(workers, "shot", torch.set_num_threads, (threads // workers,))
    try:
        for first in range(0, len(jobs), _READ_AHEAD):
            some = jobs[first : first + _READ_AHEAD]
            generator.read_ahead([script for job in some if (script := script_of(job))])
            yield from pool.map(make, some)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
