"""Other ways to say a caption, and the known wording that it has to be told apart from."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from engine.model.vocabulary import Label
from engine.planning import words
from engine.planning.amounts import take_seconds, take_times
from engine.planning.builtin import BuiltinPlanner
from engine.planning.clause import parse_clause
from engine.planning.sides import swap_sides
from engine.training.labels import Phrase

_NO_ACTION = Label("", "", "")
_ANYBODY = re.compile(
    rf"^(?:{'|'.join(words.PRONOUNS)}|(?:(?:a|the|this) )?(?:{'|'.join(words.PEOPLE)})) "
)
_DOES = re.compile(r"^(?:does|performs) (?:an? |the )?")
_SUBJECTS = ("He", "She", "A person", "The man", "A woman", "Someone", "The character then")
_DOING = ("does a {}", "does the {}", "performs a {}", "does {}", "is doing the {}")
_FEWEST_AN_ACTION = 6  # known phrases
_NEAREST = 60  # known phrases for each caption


def once(caption: str) -> tuple[str, int]:
    """The caption without its time and count, as the reader will get it, and that count."""
    times, text = take_times(take_seconds(caption)[1])
    return (text, times or 1) if any(map(str.isalpha, text)) else (caption, 1)


def gist(text: str) -> str:
    """What is done. "A person" is left out, but not "a zombie", which says how."""
    return _ANYBODY.sub("", " ".join(text.lower().replace("_", " ").split()).strip(" .!"))


def _sayings(caption: str) -> Iterator[str]:
    """The caption, and the same with other subjects and in other forms."""
    done = gist(caption)
    yield from (caption, done, f"{done}.")
    clause = parse_clause(done)
    if clause and clause.has_subject:
        return
    is_verb = clause and (clause.verb.form != "base" or words.known_verb(clause.verb.base))
    predicates = [clause.predicate()] if clause and is_verb else []
    if clause and is_verb and clause.verb.form != "gerund":
        going_on = words.participle(f"he {predicates[0]}").removeprefix("he ")
        yield from (going_on, f"A person is {going_on}.")
        yield " ".join(filter(None, (clause.adverbs, clause.verb.base, clause.rest)))
    if _DOES.match(done) or not (clause and clause.verb.form == "third"):
        yield (name := re.sub("^(an?|the) ", "", _DOES.sub("", done)))
        predicates += [form.format(name) for form in _DOING]
    rng = Random(done)
    for predicate in predicates:
        subjects = rng.sample(_SUBJECTS, max(2, len(_SUBJECTS) // len(predicates)))
        yield from (f"{subject} {predicate}." for subject in subjects)


def planned(description: str) -> list[str]:
    return [once(step.text)[0] for step in BuiltinPlanner().plan(description).steps]


def phrases_of(caption: str, label: Label) -> Iterator[Phrase]:
    """Step texts for a caption: as typed into a step, and as the planner would write them.

    The planner cuts "walks and then salutes" in two. Such parts become the small steps of the
    action, but only by half, so that "walks" alone is still a walk.
    """
    for text in _sayings(caption):
        yield Phrase(text, label, "train")
        steps = planned(text)
        if len(steps) == 1:
            yield Phrase(steps[0], label, "train")
        elif len(planned(caption)) > 1:
            phases = ["opening", *["middle"] * (len(steps) - 2), "closing"]
            for step, phase in zip(steps, phases, strict=True):
                yield from (Phrase(step, label, "train", phase), Phrase(step, _NO_ACTION, "train"))


def _stems(text: str) -> set[str]:
    return {word[:4] for word in re.findall(r"\w+", gist(text))}


def to_tell_apart(own: Sequence[Phrase], captions: list[str], known: list[Phrase]) -> list[Phrase]:
    """Some of the `known` phrases: a few of every action, and those most like the captions.

    Encoding them all would take minutes. One that says just what a caption does is given up.
    """
    taken = {gist(phrase.text) for phrase in own if phrase.phase == "whole" and phrase.label.action}
    known = [p for p in known if p.split == "train" and gist(p.text) not in taken]
    by_action, rng = defaultdict(list), Random(0)
    for phrase in known:
        by_action[phrase.label.action].append(phrase)
    chosen = [
        phrase
        for same in by_action.values()
        for phrase in rng.sample(same, min(len(same), _FEWEST_AN_ACTION + len(same) // 40))
    ]
    stems = [_stems(phrase.text) for phrase in known]
    counts = Counter(stem for some in stems for stem in some)
    rarity = {stem: count**-0.25 for stem, count in counts.items()}
    for caption in captions:
        wanted = _stems(caption)
        likeness = [sum(map(rarity.__getitem__, s & wanted)) / (1 + len(s)) ** 0.5 for s in stems]
        order = sorted(range(len(known)), key=likeness.__getitem__, reverse=True)
        chosen += [known[n] for n in order[:_NEAREST]]
    # A take shows one side only, so the other side's words must not ask for it.
    others = [swap_sides(phrase.text) for phrase in own if phrase.phase == "whole"]
    chosen += [Phrase(text, _NO_ACTION, "train") for text in others if gist(text) not in taken]
    return chosen
