"""The pair of encoders that puts texts and motions in one space, and its file."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, pad
from torch.nn.utils.rnn import pad_sequence

from engine.errors import FineMotionError
from engine.evaluation.config import EvaluatorConfig
from engine.files import check_version, write_bytes
from engine.humanml3d.dataset import Statistics, Text
from engine.humanml3d.features import PARTS, WIDTH
from engine.humanml3d.texts import words

VERSION = 1
STRIDE = 4  # frames to a step of the motion's GRU
_SEEN = PARTS["contacts"].start  # foot contacts are left out
_UNKNOWN = 0
_WORD_DROPOUT = 0.1
_BATCH = 128


def wording(text: Text, reads_steps: bool) -> list[str]:
    """All the words that an evaluator reads. None are cut."""
    return words(" ".join(step.text for step in text.steps) if reads_steps else text.caption)


class _Summary(nn.Module):
    """A bidirectional GRU's last states, projected. Two plain ones spare the slow packed form."""

    def __init__(self, hidden: int, width: int) -> None:
        super().__init__()
        self.onward, self.back = (nn.GRU(hidden, hidden, batch_first=True) for _ in range(2))
        self.out = nn.Sequential(
            nn.Linear(2 * hidden, hidden),
            nn.LayerNorm(hidden),
            nn.LeakyReLU(0.2),
            nn.Linear(hidden, width),
        )

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        rows, last = torch.arange(len(x), device=x.device), lengths - 1
        backwards = (last[:, None] - torch.arange(x.shape[1], device=x.device)).clamp(min=0)
        ends = self.onward(x)[0][rows, last], self.back(x[rows[:, None], backwards])[0][rows, last]
        return self.out(torch.cat(ends, dim=1))


class Evaluator(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(
        self, width: int, vocabulary: Sequence[str], reads_steps: bool, statistics: Statistics
    ) -> None:
        super().__init__()
        self.width, self.reads_steps = width, reads_steps
        self._ids = {word: n for n, word in enumerate(vocabulary, start=_UNKNOWN + 1)}
        self.register_buffer("mean", torch.tensor(statistics.mean))
        self.register_buffer("std", torch.tensor(statistics.std))
        hidden = 2 * width
        self.convolutions = nn.ModuleList(
            nn.Conv1d(inputs, hidden, 4, stride=2, padding=1) for inputs in (_SEEN, hidden)
        )
        self.words = nn.Embedding(len(vocabulary) + 1, hidden)
        nn.init.normal_(self.words.weight, std=0.1)
        self.motion, self.text = _Summary(hidden, width), _Summary(hidden, width)

    def encode_motions(self, motions: Sequence[np.ndarray]) -> Tensor:
        """[motions, width] from [frames, 263] features that are not normalised."""
        device = self.mean.device
        lengths = torch.tensor([max(len(each), STRIDE) for each in motions], device=device)
        rows = [torch.as_tensor(each, dtype=torch.float32) for each in motions]
        x = (pad_sequence(rows, batch_first=True).to(device) - self.mean) / self.std
        x = pad(x[..., :_SEEN].transpose(1, 2), (0, max(0, STRIDE - x.shape[1])))
        for convolution in self.convolutions:
            x = x * (torch.arange(x.shape[2], device=device) < lengths[:, None, None])
            x, lengths = leaky_relu(convolution(x), 0.2), lengths // 2
        return self.motion(x.transpose(1, 2), lengths)

    def encode_texts(self, texts: Sequence[Text]) -> Tensor:
        rows = [
            [self._ids.get(word, _UNKNOWN) for word in wording(text, self.reads_steps)]
            or [_UNKNOWN]
            for text in texts
        ]
        ids = pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
        if self.training:
            ids[torch.rand(ids.shape) < _WORD_DROPOUT] = _UNKNOWN
        lengths = torch.tensor([len(row) for row in rows], device=self.mean.device)
        return self.text(self.words(ids.to(self.mean.device)), lengths)

    def embed_motions(self, motions: Sequence[np.ndarray]) -> np.ndarray:
        return _in_batches(self.encode_motions, motions)

    def embed_texts(self, texts: Sequence[Text]) -> np.ndarray:
        if self.reads_steps and not all(text.steps for text in texts):
            raise FineMotionError("this evaluator reads step lists; give it some with --fine")
        return _in_batches(self.encode_texts, texts)

    def save(self, path: Path) -> None:
        about = {"width": self.width, "words": list(self._ids), "reads_steps": self.reads_steps}
        tensors = {name: tensor.cpu().clone() for name, tensor in self.state_dict().items()}
        write_bytes(path, save(tensors, {"version": str(VERSION), "evaluator": json.dumps(about)}))

    @classmethod
    def load(cls, path: Path) -> Evaluator:
        try:
            with safe_open(path, "pt") as file:
                header = file.metadata() or {}
                about = json.loads(header["evaluator"])
                check_version(int(header["version"]), VERSION, path)
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            blank = Statistics(np.zeros(WIDTH, np.float32), np.ones(WIDTH, np.float32))
            width = EvaluatorConfig(width=about["width"]).width
            evaluator = cls(width, about["words"], about["reads_steps"], blank)
            evaluator.load_state_dict(tensors)
        except OSError as error:
            raise FineMotionError(f"cannot read the evaluator {path}: {error}") from error
        except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise FineMotionError(
                f"{path} is damaged, or was not made by `finemotion evaluate train`"
            ) from error
        return evaluator.eval()


@torch.inference_mode()
def _in_batches[Item](
    encode: Callable[[Sequence[Item]], Tensor], items: Sequence[Item]
) -> np.ndarray:
    batches = (items[n : n + _BATCH] for n in range(0, len(items), _BATCH))
    return torch.cat([encode(batch) for batch in batches]).cpu().numpy()
