"""The pack for a fine-tune: the user's actions, among the known ones as the model does them."""

import numpy as np
import torch
from tqdm import tqdm

from engine.model.network import Network
from engine.model.text import Encode
from engine.model.vocabulary import Label
from engine.planning import manner
from engine.training.labels import Action, Description, Segment
from engine.training.pack import Pack
from trainer.finetuning import wording
from trainer.finetuning.lessons import Lesson
from trainer.finetuning.rehearsal import performed
from trainer.labels.phrases import make_descriptions, make_phrases
from trainer.labels.vocabulary import ACTIONS

_NEW_SHARE = 0.35  # of the steps that are stitched together


def _texts(lesson: Lesson) -> list[str]:
    return list(dict.fromkeys(wording.once(caption.text)[0] for caption in lesson.captions))


def _action(lesson: Lesson, share: float) -> Action:
    """The "slowly" of a caption is in its take already, and must not slow it again."""
    texts = _texts(lesson)
    graded = any(manner.tempo_in(text) != 1 or manner.size_in(text) != 1 for text in texts)
    return Action(texts[0], ongoing=lesson.ongoing, graded=graded, share=share, as_captured=True)


def make_pack(lessons: list[Lesson], network: Network, encode: Encode) -> Pack:
    known = {name: ACTIONS[name] for name in network.config.vocabulary.habits}
    share = sum(each.share for each in known.values()) * _NEW_SHARE / (1 - _NEW_SHARE)
    actions = known | {each.name: _action(each, share / len(lessons)) for each in lessons}

    own = [
        phrase
        for lesson in lessons
        for text in _texts(lesson)
        for phrase in wording.phrases_of(text, Label(lesson.name, "", ""))
    ]
    captions = [text for lesson in lessons for text in _texts(lesson)]
    others = wording.to_tell_apart(own, captions, make_phrases(known))
    phrases = list(dict.fromkeys(own + others))
    descriptions = [Description(text, each.name) for each in lessons for text in _texts(each)]
    descriptions += make_descriptions(own) + make_descriptions(others, each=1)
    texts = list(dict.fromkeys([each.text for each in phrases] + [d.text for d in descriptions]))
    encoded = dict(zip(texts, encode(texts), strict=True))

    takes = [(lesson.name, "", clip) for lesson in lessons for clip in lesson.clips]
    means = {phrase.label.action: encoded[phrase.text].mean for phrase in others}
    for seed, name in enumerate(tqdm(known, "Rehearsal", unit="action", disable=None)):
        if name != "hold":  # it has no motion of its own
            label = known[name].label(name, "left" * known[name].sided)
            clip = performed(network, label, torch.from_numpy(means[name]), seed)
            takes.append((name, label.side, clip))
    clips = {f"{name}/{number}": clip for number, (name, _, clip) in enumerate(takes)}
    return Pack(
        clips=clips,
        splits=dict.fromkeys(clips, "train"),
        actions=actions,
        segments=[
            Segment(key, 0.0, clip.seconds, name, side, 1, "body", 0.0, 0.0)
            for key, (name, side, clip) in zip(clips, takes, strict=True)
        ],
        phrases=phrases,
        phrase_means=np.stack([encoded[phrase.text].mean for phrase in phrases]),
        descriptions=descriptions,
        description_tokens=[encoded[each.text].tokens for each in descriptions],
    )
