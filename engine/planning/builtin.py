"""The planner that needs no network. It cuts the user's words into steps and adds no detail."""

import re
from dataclasses import replace

from engine.errors import FineMotionError
from engine.planning import words
from engine.planning.adjusting import adjusted
from engine.planning.amounts import number, take_seconds, take_times
from engine.planning.clause import Clause, action_noun, parse_clause
from engine.planning.description import check_description, check_instruction
from engine.planning.marks import has_marks, parse_marks
from engine.planning.naming import name_of
from engine.planning.sequence import split_actions
from engine.planning.subject import short, without_posture
from engine.planning.words import known_verb
from engine.script import MOST_STEPS, Script, Step

# Seconds for one beat of an action that is counted within one step. Others get a step each time.
_BEAT_S = {"step": 0.6, "stride": 0.7, "pace": 0.6, "sidestep": 0.9, "clap": 0.45, "wave": 0.7}
_BEAT_S |= {"nod": 0.7, "shake": 0.5, "tap": 0.5, "knock": 0.4, "stomp": 0.6, "bounce": 0.6}
_BEAT_S |= {"jack": 1.1, "skip": 0.6, "flap": 0.8, "dribble": 0.6, "sway": 1.5, "twist": 1.4}
_BEAT_S |= {"march": 0.6, "hammer": 0.6, "circle": 1.2, "one-foot hop": 0.6}
_START_AND_STOP_S = 0.6
_EACH_SIDE = re.compile(r"\b(?:each|either) (?=(?:leg|foot|knee|arm|hand|fist|side)\b)", re.I)
_STEPS = re.compile(r"\b(?:step|stride|pace)s?\b", re.I)
_ANGLE = re.compile(r"\S+[ -]degree|(?:90|180|270|360|540|720) .*(?:jump|spin|turn)s?$", re.I)
_NAMES_A_WAY = (words.DIRECTIONS | words.PREPOSITIONS) - {"with", "without", "like", "of"}
_NAMES_A_WAY |= {"side", "sideward", "lateral", "aside", "upstairs", "downstairs", "closer"}


class BuiltinPlanner:
    name = "built-in planner"

    def plan(self, description: str) -> Script:
        description = check_description(description)
        if has_marks(description):
            heading, marked = parse_marks(description)
            return Script(heading, tuple(marked))
        actions = split_actions(description) or [description]
        subjects = [a.subject for a in actions if isinstance(a, Clause) and a.subject]
        subject = subjects[0] if subjects else "a person"
        steps: list[Step] = []
        for action in actions:
            if isinstance(action, str):
                seconds, text = take_seconds(action)
                steps.append(Step(name_of(text), _sentence(text or action), seconds))
                continue
            if steps:
                subject = without_posture(action.subject) or short(subject)
            else:
                subject = action.subject or subject
            done = _instead(action, subject) if action.negated else action
            for clause in _each_side(done) if done else []:
                steps += _steps(subject, clause, room=MOST_STEPS - len(steps))
                subject = short(subject)
        return Script(description, tuple(steps or _steps(subject, _still(subject), room=1)))

    def rewrite(self, script: Script, place: int, instruction: str) -> list[Step]:
        step, instruction = script.steps[place], check_instruction(instruction)
        if changed := adjusted(step, instruction):
            return [changed]
        action = re.sub(
            r"^(?:make (?:it|him|her|them)|change it to) | instead\W*$", "", instruction
        )
        if not any(
            isinstance(each, Clause) and known_verb(each.verb.base)
            for each in split_actions(action)
        ):
            raise FineMotionError(
                "the built-in planner can change a step's side, speed, size, count or length, add "
                '"while ...", or put another action in its place'
            )
        return list(self.plan(action).steps)


def _instead(negated: Clause, subject: str) -> Clause | None:
    """What a negated clause leaves: the walk of "does not wave while walking", or a timed wait."""
    _, *overlap = re.split(r"\b(?:while|whilst|when|as) ", negated.rest, maxsplit=1)
    if overlap and (clause := parse_clause(overlap[0])) and not clause.negated:
        return clause
    seconds = take_seconds(negated.rest)[0]
    return None if seconds is None else _still(subject, f" for {seconds:g} seconds")


def _still(subject: str, time: str = "") -> Clause:
    base = "stand" if without_posture(subject) == subject else "stay"
    return Clause("", "", base, words.Verb(base, "base"), f"still{time}", has_subject=False)


def _with_direction(clause: Clause) -> Clause:
    """Steps that name no direction go forward: "takes four steps" alone does not say "walks"."""
    main = re.split(f"{words.OVERLAP}|\\bwith(?:out)?\\b|, \\w+ing ", clause.rest)[0]
    noun = _STEPS.search(main)
    if clause.verb.base != "take" or not noun or set(words.plain_words(main)) & _NAMES_A_WAY:
        return clause
    return replace(clause, rest=f"{clause.rest[: noun.end()]} forward{clause.rest[noun.end() :]}")


def _each_side(clause: Clause) -> list[Clause]:
    if not _EACH_SIDE.search(clause.rest) or re.search(r"\b(in|at) each\b", clause.rest):
        return [clause]
    sides = ("the left ", "the right ")
    return [replace(clause, rest=_EACH_SIDE.sub(side, clause.rest)) for side in sides]


def _steps(subject: str, clause: Clause, room: int) -> list[Step]:
    seconds, rest = take_seconds(clause.rest)
    is_each = seconds is not None and re.search(r"\beach( time)?$", rest)
    clause = replace(clause, rest=rest[: is_each.start()].strip() if is_each else rest)
    count, single, beat_s = _count(clause)
    if count < 1 or (beat_s is None and count > room):
        raise FineMotionError(
            f'"{clause.predicate()[:60]}" asks for {count} steps; a script has 1 to {MOST_STEPS}'
        )
    if beat_s is not None:
        seconds = seconds or round(count * beat_s + _START_AND_STOP_S, 1)
        count, single = 1, clause
    elif seconds is not None and not is_each:
        seconds = round(seconds / count, 3)
    predicate = _with_direction(single).predicate()
    subjects = [subject] + [short(subject)] * (count - 1)
    return [Step(name_of(single), _sentence(f"{who} {predicate}"), seconds) for who in subjects]


def _count(clause: Clause) -> tuple[int, Clause, float | None]:
    """How often it is done, the clause for doing it once, and the beat if it stays one step."""
    if name_of(clause) == "repeat":  # engine.repeats reads its count
        return 1, clause, None
    # In "walks while clapping twice" the count is not the walk's.
    main, *overlap = re.split(f"(?={words.OVERLAP}|, \\w+ing )", clause.rest, maxsplit=1)
    times, main = take_times(main)
    action = clause.verb.base
    noun = action_noun(main, anywhere=True)
    counted = noun and noun["count"] and not _ANGLE.match(noun[0])
    if noun and counted and (amount := int(number(noun["count"]))) != 1:
        times = amount * (1 if times is None else times)
        action = noun["noun"].lower()
        one = f"{noun['kind']}{noun['noun']}"
        article = "an" if one[0].lower() in "aeiou" else "a"
        main = f"{main[: noun.start()]}{article} {one}{main[noun.end() :]}"
    if times is None:
        return 1, clause, None
    if "jumping jack" in f"{clause.word} {main}":
        action = "jack"
    elif action == "hop" and re.search(r"\bon .*\b(foot|leg)\b", main):
        action = "one-foot hop"
    single = replace(clause, rest=" ".join([main.strip(), *overlap]).strip())
    return times, single, _BEAT_S.get(action) if times > 1 else None


def _sentence(text: str) -> str:
    text = re.sub(r" (?=,)", "", " ".join(text.split())).strip(' ,:"')
    plain = words.plain_words(text)
    if plain and plain[0] in words.PEOPLE:
        text = f"a {text[0].lower()}{text[1:]}"
    return f"{text[:1].upper()}{text[1:]}."
