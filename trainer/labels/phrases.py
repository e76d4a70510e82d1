"""From the wording files to the texts that training sees: both sides, any subject, counts, pairs."""

import random
import re
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path

from engine.training.labels import Description, Phrase
from trainer.labels.vocabulary import ACTIONS

_WORDING = Path(__file__).with_name("wording")
_HELD_OUT_EVERY = 12
_OPPOSITES = {"left": "right", "right": "left", "clockwise": "counterclockwise"}
_SIDE_WORD = re.compile(r"\b(left|right|(?:counter-?|anti-?)?clockwise)(?=\b|ward|most)", re.I)
_SUBJECT = re.compile(r"^(he|(the|a) person) ", re.I)
_SUBJECTS = {
    False: ("He", "The man", "A man", "The person", "A person", "The figure", "Someone", "He then"),
    True: ("She", "She", "The woman", "A woman", "The character", "Next, she", "She then"),
}
_FEMININE = {"he": "she", "his": "her", "himself": "herself"}
_TIMES = {
    2: ("twice", "two times", "2 times", "twice in a row"),
    3: ("three times", "3 times", "three times in a row", "thrice"),
    4: ("four times", "4 times", "four times over"),
}
_AT_ONCE = (
    "{} while {}",
    "{} as {}",
    "{}, and at the same time {}",
    "While {}, {}",
    "{}. Meanwhile {}",
)


def read_wording() -> dict[str, list[str]]:
    """Each action's phrases from every file, in their left form."""
    wording: dict[str, list[str]] = {}
    for path in sorted(_WORDING.glob("*.toml")):
        for action, texts in tomllib.loads(path.read_text(encoding="utf-8")).items():
            wording.setdefault(action, []).extend(texts)
    return wording


def mirror(text: str) -> str:
    return _SIDE_WORD.sub(lambda word: _OPPOSITES.get(word[0].lower(), "clockwise"), text)


def _recast(text: str, rng: random.Random) -> str:
    """The same sentence about somebody else. CLIP ignores case, so none is kept."""
    feminine = rng.random() < 0.5
    text = _SUBJECT.sub(rng.choice(_SUBJECTS[feminine]) + " ", text)
    if feminine:
        text = re.sub(r"\b(he|his|himself)\b", lambda m: _FEMININE[m[0].lower()], text, flags=re.I)
    return text.rstrip(".") + "." * (rng.random() < 0.75)


def _both_sides(phrase: Phrase, sided: bool, rng: random.Random) -> Iterator[Phrase]:
    sided = sided and bool(_SIDE_WORD.search(phrase.text))
    for side, text in (("left", phrase.text), ("right", mirror(phrase.text))):
        yield Phrase(
            _recast(text, rng), phrase.body, phrase.arms, side * sided, phrase.count, phrase.split
        )


def _clauses(texts: list[str]) -> list[str]:
    """The short sentences among `texts`, as 'he ...' with no full stop."""
    short = [text.rstrip(".") for text in texts if len(text.split()) <= 12 and _SUBJECT.match(text)]
    return [_SUBJECT.sub("he ", text) for text in short if "." not in text]


def _participle(clause: str) -> str:
    """'he waves his hand' gives 'waving his hand'."""
    _, verb, *rest = clause.split()
    if not verb.endswith("s") or verb in ("is", "has"):
        return clause
    stem = re.sub(r"(?<=ch|sh|ss)es$|(?<=o)es$|e?s$", "", verb)
    doubled = not verb.endswith("es") and re.fullmatch(r"[^aeiou]*u?[aeiou][bdgmnpt]", stem)
    return " ".join([stem + stem[-1] * bool(doubled) + "ing", *rest])


def _at_once(body: str, arms: str, rng: random.Random) -> str:
    first, second = rng.sample([body, arms], 2)
    if rng.random() < 0.5:
        return first + rng.choice((" while ", " while ", ", ")) + _participle(second)
    return rng.choice(_AT_ONCE).format(first, second)


def _with_pose(body: str, arms: list[str], rng: random.Random) -> Iterator[str]:
    """'he walks with both arms overhead', from terse phrases that begin with the body part."""
    poses = [text for text in arms if re.match(r"(both |left |one )?(arm|hand)s? ", text.lower())]
    if poses := [text for text in poses if len(text.split()) < 8]:
        yield f"{body} with {rng.choice(('', 'his ', 'the ')) + rng.choice(poses).lower()}".replace(
            "his both", "both"
        ).replace("the both", "both")


def make_phrases(known: Collection[str]) -> list[Phrase]:
    """Step texts for the `known` actions. One phrase in twelve is held out for validation."""
    rng = random.Random(0)
    phrases: list[Phrase] = []
    taught: dict[str, list[str]] = {}
    for name, texts in read_wording().items():
        if name not in known:
            continue
        action = ACTIONS[name]
        body, arms = ("", name) if action.arms else (name, "")
        for place, text in enumerate(texts, start=1):
            split = "train" if place % _HELD_OUT_EVERY else "val"
            phrases += _both_sides(Phrase(text, body, arms, "", 1, split), action.sided, rng)
            if split == "train":
                taught.setdefault(name, []).append(text)
        for count, words in _TIMES.items() if action.counted else ():
            for text in rng.choices([t for t in taught[name] if len(t.split()) <= 10], k=25):
                counted = Phrase(
                    f"{text.rstrip('.')} {rng.choice(words)}", body, arms, "", count, "train"
                )
                phrases += _both_sides(counted, action.sided, rng)

    for body in (name for name in taught if ACTIONS[name].carries):
        for arms in (name for name in taught if ACTIONS[name].arms):
            for _ in range(6):
                clause, other = (
                    rng.choice(_clauses(taught[body])),
                    rng.choice(_clauses(taught[arms])),
                )
                for text in (_at_once(clause, other, rng), *_with_pose(clause, taught[arms], rng)):
                    pair = Phrase(text, body, arms, "", 1, "train")
                    phrases += _both_sides(pair, ACTIONS[arms].sided, rng)
    return list(dict.fromkeys(phrases))


def make_descriptions(phrases: list[Phrase], each: int = 6) -> list[Description]:
    """A few short sentences an action that name no side, to stand in for a coarse description."""
    by_action: dict[str, list[Description]] = {}
    for phrase in phrases:
        plain = phrase.count == 1 and not (phrase.body and phrase.arms) and not phrase.side
        if plain and phrase.split == "train" and 3 <= len(phrase.text.split()) <= 9:
            action = phrase.body or phrase.arms
            by_action.setdefault(action, []).append(Description(phrase.text, action))
    rng = random.Random(0)
    return [d for same in by_action.values() for d in rng.sample(same, min(each, len(same)))]
