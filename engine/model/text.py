"""CLIP ViT-B/32's text tower, frozen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from safetensors import safe_open

from engine.model.download import Progress, clip_weights

WIDTH = 512
_CONTEXT = 77
_TOKENS_A_BATCH = 2048


@dataclass(frozen=True)
class Encoded:
    tokens: np.ndarray  # [tokens + ends, 512]; the last is the end token

    @property
    def mean(self) -> np.ndarray:
        """[512], the feature of a step."""
        return self.tokens.mean(axis=0)


Encode = Callable[[Sequence[str]], list[Encoded]]


class TextEncoder:
    def __init__(self, device: torch.device, progress: Progress | None = None) -> None:
        path = clip_weights(progress)
        import open_clip  # slow, and absent from machines that only train on a pack

        with torch.device("meta"):
            tower = open_clip.transformer.TextTransformer(act_layer=open_clip.transformer.QuickGELU)
        with safe_open(path, "pt", device="cpu") as file:
            weights = {name: file.get_tensor(name) for name in tower.state_dict()}
        tower.load_state_dict(weights, assign=True)
        tower.attn_mask = torch.full((_CONTEXT, _CONTEXT), -torch.inf).triu(1)
        self._tower = tower.to(device).eval()
        self._tokenizer = open_clip.SimpleTokenizer()
        self._device = device

    @torch.inference_mode()
    def _run(self, pieces: list[list[int]]) -> np.ndarray:
        """[pieces, longest + 1, 512]. Attention is causal, so padding changes nothing before it."""
        length = max(map(len, pieces)) + 2
        start, end = self._tokenizer.sot_token_id, self._tokenizer.eot_token_id
        rows = [[start, *piece, *[end] * (length - 1 - len(piece))] for piece in pieces]
        tower = self._tower
        x = tower.token_embedding(torch.tensor(rows, device=self._device))
        x = x + tower.positional_embedding[:length]
        x = tower.transformer(x, attn_mask=tower.attn_mask[:length, :length])
        return tower.ln_final(x[:, 1:]).cpu().numpy()

    def encode_all(self, texts: Sequence[str]) -> list[Encoded]:
        """A text longer than CLIP's context is encoded in even pieces, so none of it is lost."""
        ids = [np.array(self._tokenizer.encode(text), dtype=np.int64) for text in texts]
        pieces = [
            (index, piece.tolist())
            for index, whole in enumerate(ids)
            for piece in np.array_split(whole, max(1, -(-len(whole) // (_CONTEXT - 2))))
        ]
        waiting = sorted(range(len(pieces)), key=lambda n: -len(pieces[n][1]))
        done = {}
        while waiting:
            size = _TOKENS_A_BATCH // (len(pieces[waiting[0]][1]) + 2)
            batch, waiting = waiting[:size], waiting[size:]
            for n, tokens in zip(batch, self._run([pieces[n][1] for n in batch]), strict=True):
                done[n] = tokens[: len(pieces[n][1]) + 1]
        parts: list[list[np.ndarray]] = [[] for _ in texts]
        for n, (index, _) in enumerate(pieces):
            parts[index].append(done[n])
        return [Encoded(np.concatenate(part)) for part in parts]
