"""The parts of a study file as text and bytes. Readers raise one of `DAMAGE` on anything else."""

import json
import zlib
from dataclasses import asdict
from typing import Any
from uuid import uuid4

import numpy as np
from scipy.spatial.transform import Rotation

from engine.motion.clip import DEFAULT_FPS, Clip
from engine.motion.rotations import quaternions
from engine.motion.skeleton import NAMES
from engine.study.design import GROUPS, MOST_ITEMS, Answer, Design, Item, Prompt, Sample
from engine.study.questions import KINDS

DAMAGE = (ValueError, TypeError, LookupError, AttributeError, RecursionError, zlib.error)
LONGEST_MOTION_S = 120.0
_ONE = 32767  # a quaternion's parts are kept as 16-bit shares of this
_FRAME = np.dtype([("root", "<f4", 3), ("turns", "<i2", (len(NAMES), 4))])
_MOST_BYTES = round(LONGEST_MOTION_S * DEFAULT_FPS + 2) * _FRAME.itemsize


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)


def all_text(*values: object) -> bool:
    return all(isinstance(value, str) for value in values)


def _within(place: object, count: int) -> bool:
    return type(place) is int and 0 <= place < count


def design_to_json(design: Design) -> str:
    """No two calls give the same text, so that its checksum tells studies apart."""
    return json.dumps({"nonce": uuid4().hex, **asdict(design)})


def design_from_json(text: str) -> Design:
    fields = json.loads(text)
    prompts = tuple(Prompt(**{**row, "steps": tuple(row["steps"])}) for row in fields["prompts"])
    samples = tuple(Sample(**row) for row in fields["samples"])
    items = tuple(Item(row["kind"], tuple(row["samples"])) for row in fields["items"])
    require(all_text(fields["title"], fields["instructions"]), "its title is not text")
    require(0 < len(items) <= MOST_ITEMS, "it has no items, or too many")
    for prompt in prompts:
        words = all_text(prompt.name, prompt.description, *prompt.steps)
        require(words and prompt.group in ("", *GROUPS), "a prompt is malformed")
    for sample in samples:
        placed = _within(sample.prompt, len(prompts)) and _within(sample.method, len(samples))
        seeded = sample.seed is None or type(sample.seed) is int
        require(placed and seeded and all_text(sample.reply), "a sample is malformed")
    for item in items:
        shaped = item.kind in KINDS and len(item.samples) == 1 + (item.kind == "preference")
        placed = all(_within(place, len(samples)) for place in item.samples)
        require(shaped and placed, "an item is malformed")
    return Design(fields["title"], fields["instructions"], prompts, samples, items)


def answer_to_json(answer: Answer) -> str:
    return json.dumps({**asdict(answer), "faults": sorted(answer.faults)}, sort_keys=True)


def answer_from_json(text: str) -> Answer:
    fields: Any = json.loads(text)
    comment = fields["comment"].encode(errors="replace").decode()
    return Answer(fields["values"], frozenset(fields["faults"]), comment, bool(fields["skipped"]))


def motion_to_bytes(clip: Clip) -> bytes:
    """The clip is at 30 fps. Compression also gives each motion a checksum."""
    frames = np.zeros(len(clip), _FRAME)
    frames["root"], frames["turns"] = clip.root, np.round(quaternions(clip.local_rotations) * _ONE)
    return zlib.compress(frames.tobytes())


def motion_from_bytes(content: bytes) -> Clip:
    reader = zlib.decompressobj()
    frames = np.frombuffer(reader.decompress(content, _MOST_BYTES), _FRAME)
    require(reader.eof and len(frames) > 1, "a motion is cut short, or too long")
    require(np.abs(frames["root"]).max() < 1e6, "a motion holds impossible numbers")
    turns = Rotation.from_quat(frames["turns"].reshape(-1, 4) / _ONE).as_matrix()
    return Clip(frames["root"].astype(float), turns.reshape(len(frames), -1, 3, 3), DEFAULT_FPS)
