"""From the wording files to the texts that training sees: both sides, any subject, and pairs.

Each text's random choices are seeded by the text, so an edit to one phrase changes no other.
"""

import re
import tomllib
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from random import Random

from engine.model.vocabulary import Label
from engine.planning.sides import swap_sides
from engine.planning.words import known_verb, participle
from engine.training.labels import Description, Phrase
from trainer.labels.vocabulary import ACTIONS

UNKNOWN = "unknown"  # the key of texts that name no action
_WORDING = Path(__file__).with_name("wording")
_HELD_OUT_ONE_IN = 20
_SUGGESTED = tuple(action.phrase + end for action in ACTIONS.values() for end in ("", "."))
_PAIRS_AN_ACTION = 8  # times a weight that grows with its share
_SUBJECT = re.compile(r"^(he|(the|a) person) ", re.I)
_SUBJECTS = {
    False: ("He", "He", "The man", "A man", "The person", "A person", "Someone", "He then"),
    True: (
        "She",
        "She",
        "She",
        "The woman",
        "A person",
        "The character",
        "Next, she",
        "The figure",
    ),
}
_PEOPLE = (
    *("A girl", "A boy", "The child", "A dancer", "A boxer", "The athlete", "A teacher", "My hero"),
    *("A knight", "A wizard", "The doctor", "A police officer", "The player", "A guy", "A lady"),
    *("A woman in a blue coat", "A man with a hat", "A tall, slim woman", "The young actor"),
    *("A girl wearing a long skirt", "A big bearded man", "The villain", "A waiter", "The avatar"),
)
_CHARACTERS = (
    *("A robot", "A zombie", "A drunk man", "An old man", "An elderly woman", "A soldier"),
    *("A monkey", "A ninja", "A sad girl", "An angry man", "A happy child", "A ballerina"),
)
_WAYS = ("to", "over to", "toward", "up to", "past", "away from")
_PLACES = (
    *(
        "a chair",
        "the bench",
        "the sofa",
        "the bed",
        "the door",
        "the window",
        "the piano",
        "a car",
    ),
    *(
        "the ball",
        "the stairs",
        "a ladder",
        "the phone",
        "the table",
        "a box",
        "the dog",
        "a friend",
    ),
    *(
        "the object",
        "the drums",
        "the pool",
        "the dance floor",
        "the kitchen",
        "the target",
        "a seat",
    ),
)
_FEMININE = {"he": "she", "his": "her", "himself": "herself"}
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
    for name, entry in ACTIONS.items():  # the Studio suggests these
        wording[name] += [entry.phrase, f"He {entry.phrase}."]
    return wording


def read_scripts() -> Iterator[tuple[str, Label, str]]:
    """The text, label and phase of every step of the detailed scripts, in its left form."""
    for path in sorted(_WORDING.glob("scripts/*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.strip() and not line.startswith("#"):
                heading, text = line.split("|")
                names, phase = heading.split()
                first, _, arms = names.partition("+")
                yield text.strip(), Label(first, arms, "") if arms else _label(first), phase


def _label(name: str) -> Label:
    return Label("", "", "") if name == UNKNOWN else ACTIONS[name].label(name)


def _split(text: str) -> str:
    """Bare labels are never held out: nothing else would teach them."""
    return (
        "val"
        if len(text.split()) > 3
        and not text.endswith(_SUGGESTED)
        and zlib.crc32(text.encode()) % _HELD_OUT_ONE_IN == 0
        else "train"
    )


def _recast(text: str, label: Label) -> str:
    """The same sentence about somebody else. CLIP ignores case, so none is kept."""
    rng = Random(text)
    feminine = rng.random() < 0.5
    subject, who = rng.choice(_SUBJECTS[feminine]), Random(text + "who")
    if who.random() < 0.25:
        # "A zombie walks" names a manner of walking, but "a zombie jumps" is just a jump.
        plain = label.action in ACTIONS and not ACTIONS[label.action].ongoing
        subject = who.choice(_PEOPLE + _CHARACTERS * plain)
    text = _SUBJECT.sub(subject + " ", text)
    if feminine:
        text = re.sub(r"\b(he|his|himself)\b", lambda m: _FEMININE[m[0].lower()], text, flags=re.I)
    return text.rstrip(".") + "." * (rng.random() < 0.75)


def _as_they(text: str) -> str:
    """Chat models often call one person "they"."""

    def plural(match: re.Match[str]) -> str:
        verb = known_verb(match[2])
        return f"they {match[1]}{'are' if match[2] == 'is' else verb.base if verb else match[2]}"

    text = re.sub(r"\b(?:he|the person) ((?:then |\w+ly )?)(\w+)", plural, text, flags=re.I)
    return re.sub(r"\bhis\b", "their", text, flags=re.I)


def _both_sides(
    text: str, label: Label, split: str = "train", phase: str = "whole"
) -> Iterator[Phrase]:
    forms = {"left": text, "right": swap_sides(text)}
    if forms["right"] == text or not any(ACTIONS[name].sided for name in label[:2] if name):
        forms = {"": Random(text).choice(list(forms.values()))}
    for side, form in forms.items():
        yield Phrase(_recast(form, label), label._replace(side=side), split, phase)


def _clauses(texts: list[str]) -> list[str]:
    """The short sentences among `texts`, as 'he ...' with no full stop."""
    short = [text.rstrip(".") for text in texts if len(text.split()) <= 9 and _SUBJECT.match(text)]
    return [_SUBJECT.sub("he ", text) for text in short if not {".", ","} & set(text)]


def _at_once(body: list[str], arms: list[str], rng: Random) -> Iterator[str]:
    """Two actions in one sentence, and 'he walks with both arms overhead' from a bare label."""
    clause = rng.choice(_clauses(body))
    first, second = rng.sample([clause, rng.choice(_clauses(arms))], 2)
    if rng.random() < 0.6:
        yield first + rng.choice((" while ", " while ", " while ", ", ")) + participle(second)
    else:
        yield rng.choice(_AT_ONCE).format(first, second)
    poses = [
        t.lower()
        for t in arms
        if re.fullmatch(r"(both |left |one )?(arm|hand)s?( \w+){1,5}", t.lower())
    ]
    if poses and rng.random() < 0.6:
        pose = rng.choice(poses)
        owner = "" if pose.startswith(("both", "one")) else rng.choice(("his ", ""))
        yield f"{clause} with {owner}{pose}"


def _somewhere(name: str, texts: list[str]) -> Iterator[str]:
    """Where somebody goes says nothing of what is done there: "limps to a chair" is a limp."""
    action, rng = ACTIONS[name], Random(name)
    if action.ongoing and (action.travels or action.plain) and not action.sided:
        short = [clause for clause in _clauses(texts) if len(clause.split()) <= 4]
        for clause in rng.choices(short, k=round(6 + 8 * action.share)) if short else ():
            yield f"{clause} {rng.choice(_WAYS)} {rng.choice(_PLACES)}"


def _held_out(body: str, arms: str) -> bool:
    return bool(body) and arms in ACTIONS[body].held_out.split()


def make_phrases(known: Collection[str]) -> list[Phrase]:
    """Step texts for the `known` actions. Some wording is held out for validation."""
    wording = {name: texts for name, texts in read_wording().items() if name in {*known, UNKNOWN}}
    phrases: list[Phrase] = []
    for name, texts in wording.items():
        phrases += [p for text in texts for p in _both_sides(text, _label(name), _split(text))]
    for text, label, phase in read_scripts():
        if all(name in known for name in label[:2] if name) and not _held_out(*label[:2]):
            said = _as_they(text) if Random(text).random() < 0.12 else text
            phrases += _both_sides(said, label, _split(text), phase)

    taught = {name: [t for t in wording[name] if _split(t) == "train"] for name in known}
    for name, texts in taught.items():
        phrases += [p for text in _somewhere(name, texts) for p in _both_sides(text, _label(name))]
    for arms in (name for name in taught if ACTIONS[name].arms):
        bodies, rng = [name for name in taught if ACTIONS[name].may_carry(arms)], Random(arms)
        shares = [ACTIONS[name].share for name in bodies]
        count = round(_PAIRS_AN_ACTION * (4 + ACTIONS[arms].share * 2)) * bool(bodies)
        for body in rng.choices(bodies, shares, k=count) if count else ():
            for text in _at_once(taught[body], taught[arms], rng):
                phrases += _both_sides(text, Label(body, arms, ""))
    return list(dict.fromkeys(phrases))


def make_descriptions(phrases: list[Phrase], each: int = 4) -> list[Description]:
    """A few short sentences an action that name no side, to stand in for a coarse description."""
    by_action: dict[str, list[Description]] = {}
    for phrase in phrases:
        body, arms, side, _ = phrase.label
        plain = bool(body) != bool(arms) and not side and phrase.phase == "whole"
        if plain and phrase.split == "train" and 3 <= len(phrase.text.split()) <= 9:
            by_action.setdefault(body or arms, []).append(Description(phrase.text, body or arms))
    return [
        d
        for name, same in by_action.items()
        for d in Random(name).sample(same, min(each, len(same)))
    ]
