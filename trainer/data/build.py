"""Build the training pack from a data folder."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from engine.errors import FineMotionError
from engine.model.text import Encode
from engine.training.labels import Description, Segment
from engine.training.pack import Pack
from trainer.data.catalogue import read_takes
from trainer.data.takes import Prepared, faults, prepare
from trainer.labels.labeller import label
from trainer.labels.phrases import make_descriptions, make_phrases
from trainer.labels.segment import corrected
from trainer.labels.vocabulary import ACTIONS

_MOST_CAPTIONS = 1200  # each keeps all its tokens' features, which is bulky
_LONGEST_CAPTION = 12  # words


def _measured(kept: list[Prepared], given: list[Segment]) -> list[Segment]:
    """The `given` labels of each take that has any, and newly measured ones for the others."""
    by_take = defaultdict(list)
    for segment in given:
        by_take[segment.take].append(segment)
    progress = tqdm(kept, "Labels", unit="take", disable=None)
    return [segment for each in progress for segment in by_take[each.take.key] or label(each)]


def _captions(kept: list[Prepared], segments: list[Segment]) -> list[Description]:
    """Short captions of labelled takes. Those that name a side are left out: many have it wrong."""
    labelled = {segment.take for segment in segments}
    captions = [
        Description(caption.text, "", each.take.key, caption.start_s, caption.end_s)
        for each in kept
        for caption in each.take.captions
        if each.take.key in labelled and 0 < len(caption.text.split()) <= _LONGEST_CAPTION
        if "left" not in caption.text and "right" not in caption.text
    ]
    return random.Random(0).sample(captions, min(len(captions), _MOST_CAPTIONS))


def assemble(kept: list[Prepared], segments: list[Segment], encode: Encode) -> Pack:
    splits = {each.take.key: each.take.split for each in kept}
    seconds = {each.take.key: each.clip.seconds for each in kept}
    segments = [segment for segment in segments if segment.take in splits]
    for segment in segments:
        if max(segment.start_s, segment.end_s) > seconds[segment.take] + 0.5:
            raise FineMotionError(f"a {segment.action} label runs past the end of {segment.take}")
    taught = {segment.action for segment in segments if splits[segment.take] == "train"}
    if not taught:
        raise FineMotionError("no action was found in any take of the train split")
    actions = {name: action for name, action in ACTIONS.items() if name in taught | {"hold"}}
    phrases = make_phrases(actions)
    descriptions = make_descriptions(phrases) + _captions(kept, segments)
    encoded = encode([each.text for each in phrases] + [each.text for each in descriptions])
    return Pack(
        clips={each.take.key: each.clip for each in kept},
        splits=splits,
        actions=actions,
        segments=[segment for segment in segments if segment.action in actions],
        phrases=phrases,
        phrase_means=np.stack([each.mean for each in encoded[: len(phrases)]]),
        descriptions=descriptions,
        description_tokens=[each.tokens for each in encoded[len(phrases) :]],
    )


def _report(kept: list[Prepared], dropped: dict[str, str], pack: Pack) -> Iterator[str]:
    hours = sum(each.clip.seconds for each in kept) / 3600
    yield f"Kept {len(kept)} takes ({hours:.1f} h) and dropped {len(dropped)}."
    for reason in Counter(dropped.values()):
        yield f"  {reason}: {', '.join(key for key in dropped if dropped[key] == reason)}"
    seconds: defaultdict[str, float] = defaultdict(float)
    for each in kept:
        for reason, frames in faults(each.clip).items():
            seconds[reason] += frames.sum() / each.clip.fps
    yield "Left unlabelled in kept takes: " + ", ".join(
        f"{s:.0f} s {r}" for r, s in seconds.items()
    )
    yield f"{len(pack.segments)} segments of {len(pack.actions)} actions."
    yield f"{len(pack.phrases)} step texts and {len(pack.descriptions)} descriptions."
    if absent := [name for name in ACTIONS if name not in pack.actions]:
        yield f"No training take shows: {', '.join(absent)}"


class Built(NamedTuple):
    pack: Pack
    measured: list[Segment]  # before the reviews
    report: list[str]


def build_pack(
    folder: Path, measured: list[Segment], reviews: list[Segment], encode: Encode
) -> Built:
    kept, dropped = prepare(folder, tqdm(read_takes(folder), "Motion", unit="take", disable=None))
    if not kept:
        first = next((f": {key}: {reason}" for key, reason in dropped.items()), "")
        raise FineMotionError(f"no take of {folder} is usable{first}")
    measured = _measured(kept, measured)
    pack = assemble(kept, corrected(measured, reviews), encode)
    return Built(pack, measured, list(_report(kept, dropped, pack)))
