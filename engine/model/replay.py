"""CUDA graphs. These networks are so small that a GPU takes less time over them than Python does
to launch their kernels one by one."""

from collections import OrderedDict
from collections.abc import Callable
from threading import Lock
from typing import NamedTuple

import torch
from torch import Tensor

_MOST_SHAPES = 64


class _Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    output: Tensor


class Replayed:
    """`function`, recorded the second time that it meets inputs of a shape, and replayed after.

    What it launches must follow from those shapes alone.
    """

    def __init__(self, function: Callable[..., Tensor], device: torch.device) -> None:
        self._function, self._stream, self._lock = function, torch.cuda.Stream(device), Lock()
        self._recordings: OrderedDict[tuple[torch.Size, ...], _Recording | None] = OrderedDict()

    def _record(self, inputs: list[Tensor]) -> _Recording:
        graph = torch.cuda.CUDAGraph()
        pool = next((each.graph.pool() for each in self._recordings.values() if each), None)
        graph.capture_begin(pool, capture_error_mode="thread_local")
        try:
            return _Recording(graph, inputs, self._function(*inputs))
        finally:
            graph.capture_end()

    def _run(self, inputs: tuple[Tensor, ...]) -> Tensor:
        shapes, recordings = tuple(each.shape for each in inputs), self._recordings
        if shapes not in recordings:
            recordings[shapes] = None
            if len(recordings) > _MOST_SHAPES:
                recordings.popitem(last=False)
            return self._function(*inputs)
        recordings.move_to_end(shapes)
        kept = recordings[shapes] or self._record([each.clone() for each in inputs])
        recordings[shapes] = kept
        for place, each in zip(kept.inputs, inputs, strict=True):
            place.copy_(each)
        kept.graph.replay()
        return kept.output.clone()

    @torch.inference_mode()
    def __call__(self, *inputs: Tensor) -> Tensor:
        """Recording needs a stream of its own. It and the caller's take turns."""
        callers = torch.cuda.current_stream(self._stream.device)
        with self._lock, torch.cuda.stream(self._stream):
            self._stream.wait_stream(callers)
            output = self._run(inputs)
            callers.wait_stream(self._stream)
        return output
