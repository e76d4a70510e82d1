"""Who acts: where a subject's adjectives end, and how much of it each step repeats."""

import re

from engine.planning import words

_POSTURE = re.compile(
    r"(?:,| and)? \b(?:seated|sitting|standing|lying|laying|crouch(?:ing|ed)|kneeling|squatting"
    r"|reclin(?:ing|ed)|leaning|bent|bending|stooping|prone|supine|fallen|sleeping)"
    r"(?:[- ](?:down|over|up))?(?![\w-])(?:,| and)?",
    re.I,
)
_GARMENT = (
    r"(?:(?!(?:\w*[^\Wsu]s|and) )[\w-]+,? ){0,4}?(?:dress|gown|skirt|suit|(?:t-)?shirt|coat|jacket"
    r"|sweater|hoodie|uniform|robe|costume|clothes|jeans|trousers|pants|shorts|hat|cap|tie|scarf"
    r"|shoes|sneakers|boots|glasses)(?![\w-])"
)
_CLOTHES = re.compile(
    rf"\b({'|'.join(sorted(words.PEOPLE))}),? (?:in|wearing|dressed in) "
    rf"{_GARMENT}(?: and {_GARMENT})*,?(?= \w)",
    re.I,
)
_NOT_ADJECTIVES = words.DETERMINERS | words.PREPOSITIONS | words.PRONOUNS | words.BODY
_NOT_ADJECTIVES |= words.ACTION_NOUNS | (words.LINKS - {"and", "but"}) | {"before", "after"}


def adjectives_end(plain: list[str]) -> int:
    """The place of the noun in "a tall, thin man ...", or 0 if `plain` does not open like that."""
    if not plain or plain[0] not in ("a", "an", "the", "this"):
        return 0
    for at, word in enumerate(plain[1:10], 1):
        if word in words.PEOPLE or (word in words.ACTION_NOUNS and _qualifies(plain[at - 1])):
            return at
        verb = words.guess_verb(word)
        if verb and verb.form == "third":
            noun = plain[at - 1]
            is_noun = not words.is_familiar(noun) and plain[at - 2] not in ("and", "but")
            return at - 1 if is_noun and words.known_verb(word) else 0
        is_past_action = verb and verb.form == "past" and words.known_verb(word) and at > 1
        if word in _NOT_ADJECTIVES or (is_past_action and not _POSTURE.match(f" {word}")):
            break
    return 0


def _qualifies(word: str) -> bool:
    return word in ("quick", "slow", "high", "low", "big", "small", "long", "short", "wide")


def without_clothes(text: str) -> str:
    """Clothes say nothing about the motion: "a woman walks" from "a woman in a dress walks"."""
    return _CLOTHES.sub(r"\1", text)


def without_posture(subject: str) -> str:
    """As in "an old man" from "a seated old man"."""
    rest = " ".join(_POSTURE.sub(" ", f" {subject}").split())
    if rest != subject and (article := re.match(r"an? (?=(\w))", rest, re.I)):
        return ("an " if article[1].lower() in "aeiou" else "a ") + rest[article.end() :]
    return rest


def short(subject: str) -> str:
    """Who acts, without the pose they began in: "a man" from "a seated man with raised arms"."""
    tails = "|".join(sorted(words.PREPOSITIONS | {"who", "that"}))
    return without_posture(re.split(rf",? (?:{tails}) ", subject)[0])
