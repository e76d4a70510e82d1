"""One clause: who acts, the verb, and the rest."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile

from engine.planning import words
from engine.planning.amounts import COUNT
from engine.planning.subject import adjectives_end
from engine.planning.words import Verb, guess_verb, is_adverb, known_verb, plain_words

_NOT_IN_SUBJECT = words.PREPOSITIONS | words.BODY | words.DIRECTIONS
_ACTION_NOUN = re.compile(
    rf"(?:(?P<count>{COUNT}|an?|another) |(?=(?:left|right|front|side|high|low) ))"
    rf"(?P<kind>(?:[\w-]+,? ){{0,3}}?)(?P<noun>{'|'.join(sorted(words.ACTION_NOUNS))})(?:e?s)?\b",
    re.I,
)
_NEGATION = re.compile(
    r"\b(?:(?:do|does|did|is|are|was|were|will|would|can|could|should|must)(?: not| never"
    r"|n['\u2019]?t)|(?:can|won)['\u2019]?t|cannot|never|neither|(?:is )?no longer)"
    r"(?: ever| even)? ",
    re.I,
)
_SPLIT_VERB = re.compile(r"side step(s|ped|ping)?|tip toe(s|d|ing)?")


@dataclass(frozen=True)
class Clause:
    """As in "an old man | slowly | walks | to the left". A pronoun leaves `subject` empty."""

    subject: str
    adverbs: str
    word: str  # the verb as it was written
    verb: Verb
    rest: str
    has_subject: bool
    describes: bool = False  # the verb is not the main one: "a man standing on one leg waves"
    negated: bool = False  # "does not jump"; the other fields hold "jump"

    def predicate(self) -> str:
        """All but the subject, in the present tense where the verb is known."""
        word = self.word
        if self.describes:
            pass
        elif known_verb(self.verb.base) or self.verb.form == "base":
            word = words.third_person(self.verb.base)
        elif self.verb.form == "gerund":
            word = f"is {word}"
        return " ".join(filter(None, (self.adverbs, word, self.rest)))


def action_noun(text: str, anywhere: bool = False) -> re.Match[str] | None:
    """An action named by a noun, "two left punches", at the start of `text` or anywhere in it."""
    starts = [word.start() for word in re.finditer(r"\S+", text)] if anywhere else [0]
    for start in starts:
        match = _ACTION_NOUN.match(text, start)
        if not match or set(plain_words(match["kind"])) & (
            words.PEOPLE | words.PREPOSITIONS | words.LINKS | {"times", "seconds"}
        ):
            continue
        # In "a zombie jumps" and "left leg kicks" the last word is a verb.
        plural = not match[0].lower().endswith(match["noun"].lower())
        if plural and (match["count"] or "").lower() in ("a", "an", "another", "one"):
            continue
        if not set(plain_words(match["kind"])) & words.BODY or match["count"]:
            return match
    return None


def parse_clause(text: str) -> Clause | None:
    """None when `text` does not open with a subject, a verb or the name of an action."""
    return _negated(text) or _affirmed(text)


def _negated(text: str) -> Clause | None:
    """The clause, if its main verb is negated: not in "walks and the arms do not swing"."""
    negation = _NEGATION.search(text)
    if not negation:
        return None
    who = _affirmed(f"{text[: negation.start()]} stands")
    action = _affirmed(text[negation.end() :])
    if not who or not action or who.word != "stands" or who.rest:
        return None
    going_on = _affirmed(action.rest) if action.verb.base in ("stop", "quit") else None
    if going_on and going_on.verb.form == "gerund":  # "never stops walking"
        return replace(going_on, subject=who.subject, has_subject=who.has_subject)
    return replace(action, subject=who.subject, has_subject=who.has_subject, negated=True)


def _affirmed(text: str) -> Clause | None:
    tokens, plain = text.split(), plain_words(text)
    while plain and plain[0] in words.LINKS:
        tokens, plain = tokens[1:], plain[1:]
    if not tokens:
        return None
    if noun := action_noun(" ".join(tokens)):
        word = "take" if noun["noun"].lower() in ("step", "stride", "pace") else "do"
        rest = " ".join([plain[0], *tokens[1:]] if noun["count"] else ["a", *tokens])
        return Clause("", "", word, Verb(word, "third"), rest, has_subject=False)
    end = _subject_end(plain)
    at = end + (bool(end) and plain[end : end + 1] == ["who"])  # "a person who jumps"
    while at < len(plain) and (is_adverb(plain[at]) or plain[at] in words.LINKS):
        at += 1
    adverbs = " ".join(word for word in plain[end:at] if is_adverb(word))
    if end and _SPLIT_VERB.fullmatch(" ".join(plain[at : at + 2])):
        for row in (tokens, plain):
            row[at : at + 2] = ["".join(row[at : at + 2])]
    verb = guess_verb(plain[at]) if at < len(plain) else None
    if verb is None or (not end and _is_noun_here(plain[at:])):
        return None
    after = plain[at + 1 : at + 4]
    # An unknown first word is a command only if what follows it reads as English.
    is_guess = not end and verb.form == "base" and not known_verb(verb.base)
    if is_guess and after and not any(map(words.is_familiar, after)):
        return None
    describes = bool(end) and verb.form == "gerund" and _has_main_verb(plain[at:])
    between = list(takewhile(lambda word: is_adverb(word) or word in words.LINKS, after))
    following = guess_verb(after[len(between)]) if len(after) > len(between) else None
    if verb.base == "be" and following and following.form == "gerund":
        at, verb = at + 1 + len(between), following
        adverbs = " ".join([*adverbs.split(), *filter(is_adverb, between)])
    subject = "" if plain[0] in words.PRONOUNS else " ".join(tokens[:end])
    comma = "," if tokens[at].endswith(",") else ""
    rest = f"{comma} {' '.join(tokens[at + 1 :])}".strip()
    return Clause(subject, adverbs, plain[at], verb, rest, end > 0, describes)


def _has_main_verb(plain: list[str]) -> bool:
    for at, word in enumerate(plain[2:14], 2):
        if re.fullmatch(words.OVERLAP, word):
            break
        verb = known_verb(word)
        if verb and verb.form == "third" and not action_noun(" ".join(plain[at - 1 : at + 1])):
            return True
    return False


def _is_noun_here(plain: list[str]) -> bool:
    """The words "back" and "head" are verbs only in "back away", "head left" and the like."""
    if plain[0] == "back":
        return plain[1:2] not in (["away"], ["off"])
    return plain[0] == "head" and not set(plain[1:2]) & {"left", "right", "towards", "toward"}


def _subject_end(plain: list[str]) -> int:
    if plain[0] in words.PRONOUNS:
        return 1
    has_article = plain[0] in ("a", "an", "the", "this")
    noun = adjectives_end(plain)
    for at, word in enumerate(plain[: max(5, noun + 1)]):
        if not at and known_verb(word):
            return 0
        if word in _NOT_IN_SUBJECT:
            plain = plain[:at]
            break
        is_last_noun = not set(plain[at + 1 : at + 2]) & words.PEOPLE
        if word in words.PEOPLE and is_last_noun and (has_article or at < 2):
            # "a man in a hurry runs": the subject goes on up to a verb in the present tense.
            if set(plain[at + 1 : at + 2]) & (words.PREPOSITIONS | {"who", "that"}):
                for later in range(at + 3, min(len(plain), at + (20 if "who" in plain else 12))):
                    verb = known_verb(plain[later])
                    if verb and verb.form == "third":
                        return later
            return at + 1
    if noun > 1 and noun < len(plain):
        return noun + 1
    if has_article or not (plain and words.is_familiar(plain[0])):
        for at in range(2 if has_article else 1, min(len(plain), 5 if has_article else 2)):
            verb = (guess_verb if has_article else known_verb)(plain[at])
            if verb and (verb.form == "third" or (has_article and verb.form != "base")):
                return at - 1 if is_adverb(plain[at - 1]) else at
    return 0
