"""CLIP ViT-B/32's text tower."""

from collections.abc import Callable, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor, nn

from engine.model.download import Progress, clip_weights
from engine.model.tokens import END, START, token_ids

WIDTH = 512
LAYERS = 12
_LONGEST = 75  # tokens, without the start and end
_TOKENS_A_BATCH = 512
_STORED_AS = {
    "layers.": "transformer.resblocks.",
    "self_attn": "attn",
    "linear1": "mlp.c_fc",
    "linear2": "mlp.c_proj",
    "norm1": "ln_1",
    "norm2": "ln_2",
}


@dataclass(frozen=True)
class Encoded:
    tokens: np.ndarray  # [tokens + ends, 512]; the last is the end token

    @property
    def mean(self) -> np.ndarray:
        """[512], the feature of a step."""
        return self.tokens.mean(axis=0)


Encode = Callable[[Sequence[str]], list[Encoded]]


def _quick_gelu(x: Tensor) -> Tensor:
    return x * torch.sigmoid(1.702 * x)


def token_rows(lengths: Tensor, chosen: Tensor) -> tuple[Tensor, Tensor]:
    """For texts of these `lengths` laid end to end, the row of each token of the `chosen` ones,
    [..., longest], and flags of which are not padding."""
    places = torch.arange(int(lengths[chosen].max()), device=lengths.device)
    real = places < lengths[chosen][..., None]
    return ((lengths.cumsum(0) - lengths)[chosen][..., None] + places) * real, real


class Tower(nn.Module):
    """The last `count` of CLIP's layers, and its final norm."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                WIDTH, 8, 4 * WIDTH, 0.0, _quick_gelu, batch_first=True, norm_first=True
            )
            for _ in range(count)
        )
        self.ln_final = nn.LayerNorm(WIDTH)

    def forward(self, states: Tensor, lengths: Tensor, stop_short: int = 0) -> Tensor:
        """`states` is [tokens, 512], texts end to end. Attention is causal, so padding is harmless.

        `stop_short` leaves out that many layers at the end, and with them the norm.
        """
        waiting, done, places = lengths.argsort(descending=True, stable=True), [], []
        budget = _TOKENS_A_BATCH * (1 if states.is_cpu else 64)
        while len(waiting):
            size = budget // int(lengths[waiting[0]])
            (rows, real), waiting = token_rows(lengths, waiting[:size]), waiting[size:]
            x = states[rows]
            mask = nn.Transformer.generate_square_subsequent_mask(x.shape[1], x.device)
            for layer in self.layers[: len(self.layers) - stop_short]:
                x = layer(x, mask, is_causal=True)
            done.append(x[real])
            places.append(rows[real])
        states = torch.cat(done)[torch.cat(places).argsort()]
        return states if stop_short else self.ln_final(states)


def _stored_name(name: str) -> str:
    for ours, theirs in _STORED_AS.items():
        name = name.replace(ours, theirs)
    return name


def _hollow_tower() -> Tower:
    """With no weights. Building it on the meta device would make torch import SymPy, slowly."""
    with torch.random.fork_rng(devices=[]):
        tower = Tower(1).to("meta")
    tower.layers.extend([deepcopy(tower.layers[0]) for _ in range(LAYERS - 1)])
    return tower


class TextEncoder:
    """Frozen."""

    def __init__(
        self, device: torch.device | str = "cpu", progress: Progress | None = None
    ) -> None:
        path = clip_weights(progress)
        tower = _hollow_tower()
        with safe_open(path, "pt", device="cpu") as file:
            weights = {name: file.get_tensor(_stored_name(name)) for name in tower.state_dict()}
            self._words = file.get_tensor("token_embedding.weight")
            self._places = file.get_tensor("positional_embedding")
        tower.load_state_dict(weights, assign=True)
        self._tower = tower.to(device).eval().requires_grad_(False)
        self._device = device

    def copy_on(self, device: torch.device) -> TextEncoder:
        moved = copy(self)
        moved._tower, moved._device = deepcopy(self._tower).to(device), device
        return moved

    @torch.no_grad()
    def _run(self, pieces: list[list[int]], stop_short: int = 0) -> list[Tensor]:
        lengths = [len(piece) + 2 for piece in pieces]
        ids = [token for piece in pieces for token in (START, *piece, END)]
        x = self._words[ids] + self._places[[n for length in lengths for n in range(length)]]
        x = self._tower(x.to(self._device), torch.tensor(lengths, device=self._device), stop_short)
        return list(x.cpu().split(lengths))

    def encode_all(self, texts: Sequence[str]) -> list[Encoded]:
        """A text longer than CLIP's context is encoded in even pieces, so none of it is lost."""
        ids = [np.array(token_ids(text), dtype=np.int64) for text in texts]
        pieces = [np.array_split(whole, max(1, -(-len(whole) // _LONGEST))) for whole in ids]
        done = iter(self._run([piece.tolist() for some in pieces for piece in some]) if ids else ())
        return [Encoded(torch.cat([next(done)[1:] for _ in some]).numpy()) for some in pieces]

    def states(self, texts: Sequence[str], stop_short: int) -> list[Tensor]:
        """[tokens, 512] for each text, from its start token to its end token, cut as CLIP cuts it.

        `last_layers(stop_short)` turns them into features, unless that is 0 and they already are.
        """
        return self._run([token_ids(text)[:_LONGEST] for text in texts], stop_short)

    def last_layers(self, count: int) -> Tower:
        """A copy that can be trained."""
        tower = deepcopy(self._tower)
        tower.layers = tower.layers[LAYERS - count :]
        return tower.requires_grad_(True)
