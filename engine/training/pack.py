"""The training pack: motion, labels and text features in one compressed file with no pickles.

Training needs nothing else, not even CLIP.
"""

import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from engine.errors import FineMotionError
from engine.files import check_version, write_bytes
from engine.model.vocabulary import Label
from engine.motion.clip import Clip
from engine.motion.skeleton import NAMES
from engine.training.labels import Action, Description, Phrase, Segment

VERSION = 3
_STEPS_A_RADIAN = 256
_STEPS_A_METRE = 1000
_STEPS_A_TEXT_UNIT = 16


@dataclass(frozen=True, eq=False)
class Pack:
    clips: dict[str, Clip]  # by take, each at its own frame rate
    splits: dict[str, str]  # by take
    actions: dict[str, Action]
    segments: list[Segment]
    phrases: list[Phrase]
    phrase_means: np.ndarray  # [phrases, 512]
    descriptions: list[Description]
    description_tokens: list[np.ndarray]  # each [tokens, 512]


def _split(rows: np.ndarray, lengths: Sequence[int]) -> list[np.ndarray]:
    return np.split(rows, np.cumsum(lengths))[:-1]


def _whole(values: np.ndarray, steps_a_unit: int) -> np.ndarray:
    return np.round(values * steps_a_unit).astype(np.int32)


def _channels(clip: Clip) -> np.ndarray:
    turns = Rotation.from_matrix(clip.local_rotations, assume_valid=True).as_rotvec()
    angles = _whole(turns.reshape(len(clip), -1), _STEPS_A_RADIAN)
    return np.hstack([_whole(clip.root, _STEPS_A_METRE), angles])


def _clip(channels: np.ndarray, fps: float) -> Clip:
    turns = channels[:, 3:].reshape(len(channels), len(NAMES), 3) / _STEPS_A_RADIAN
    return Clip(channels[:, :3] / _STEPS_A_METRE, Rotation.from_rotvec(turns).as_matrix(), fps)


def save_pack(pack: Pack, path: Path) -> None:
    index = {
        "version": VERSION,
        "takes": [(key, pack.splits[key], c.fps, len(c)) for key, c in pack.clips.items()],
        "actions": {name: asdict(action) for name, action in pack.actions.items()},
        "segments": [astuple(segment) for segment in pack.segments],
        "phrases": [astuple(phrase) for phrase in pack.phrases],
        "descriptions": [astuple(description) for description in pack.descriptions],
        "description_lengths": [len(tokens) for tokens in pack.description_tokens],
    }
    channels = np.concatenate([_channels(clip) for clip in pack.clips.values()])
    text = np.concatenate([pack.phrase_means, *pack.description_tokens])
    content = io.BytesIO()
    np.savez_compressed(
        content,
        index=np.frombuffer(json.dumps(index).encode(), dtype=np.uint8),
        # Changes from frame to frame, a channel at a time, compress best.
        motion=np.ascontiguousarray(np.diff(channels, axis=0, prepend=0).T, dtype=np.int32),
        text=_whole(text, _STEPS_A_TEXT_UNIT).astype(np.int16),
    )
    write_bytes(path, content.getvalue())


def load_pack(path: Path) -> Pack:
    try:
        with np.load(path) as file:
            index = json.loads(file["index"].tobytes())
            check_version(index["version"], VERSION, path)
            channels = file["motion"].cumsum(axis=1, dtype=np.int32).T
            encoded = file["text"].astype(np.float32) / _STEPS_A_TEXT_UNIT
    except OSError as error:
        raise FineMotionError(f"cannot read the pack {path}: {error.strerror}") from error
    except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise FineMotionError(f"{path} is damaged, or was not made by `finemotion data`") from error
    keys, splits, rates, lengths = zip(*index["takes"], strict=True)
    means, *tokens = _split(encoded, [len(index["phrases"]), *index["description_lengths"]])
    clips = map(_clip, _split(channels, lengths), rates, strict=True)
    return Pack(
        clips=dict(zip(keys, clips, strict=True)),
        splits=dict(zip(keys, splits, strict=True)),
        actions={name: Action(**entry) for name, entry in index["actions"].items()},
        segments=[Segment(*row) for row in index["segments"]],
        phrases=[Phrase(text, Label(*label), *rest) for text, label, *rest in index["phrases"]],
        phrase_means=means,
        descriptions=[Description(*row) for row in index["descriptions"]],
        description_tokens=tokens,
    )
