"""A step's label, of one to three words: "kick left"."""

import re
from itertools import takewhile

from engine.planning import words
from engine.planning.clause import Clause, action_noun, parse_clause
from engine.planning.sides import first_side

_HELPERS = re.compile("begin|start|continue|proceed|keep|try|attempt|appear|seem|pretend|resume|be")
_LIGHT = re.compile("do|take|make|perform|throw|give")
_PARTICLES = (words.DIRECTIONS - {"straight", "diagonally"}) | {"around", "over", "still"}


def name_of(clause: Clause | str) -> str:
    if isinstance(clause, str):
        plain = [word for word in words.plain_words(clause) if word not in words.DETERMINERS]
        return " ".join(filter(None, plain[:3]))[:40] or "move"
    rest = re.split(
        rf"{words.OVERLAP}|,| and (?!forth|down)| (?!jumping)\w+ing (?=\w)(?<!thing )", clause.rest
    )[0].strip()
    head = clause.verb.base
    if _HELPERS.fullmatch(head):
        main = parse_clause(re.sub(r"^(to be|to|by|off) ", "", rest))
        if main and words.known_verb(main.verb.base):
            return name_of(main)
    if head == "repeat" or (head == "do" and re.match(r"(it|that|this|the same)\b", rest)):
        return "repeat"
    if "jumping jack" in f"{clause.word} {rest}".lower():
        return "jumping jacks"
    plain = words.plain_words(rest)
    direct = list(takewhile(lambda word: word not in words.PREPOSITIONS, plain))
    if _LIGHT.fullmatch(head) and (noun := action_noun(rest)):
        head = noun["noun"].lower()
    elif head in ("do", "perform", "make", "play", "be"):
        return " ".join([word for word in direct if word not in words.DETERMINERS][-2:]) or head
    # "raises the left arm" acts on the arm; "kicks with the left leg" only uses the leg.
    part = next((word for word in direct if word in words.BODY), None)
    if pair := re.search(r"\b(back and forth|up and down|side to side)\b", rest):
        return " ".join(filter(None, (head, part or ("sideways" if "side" in pair[0] else ""))))
    if part:
        return " ".join(filter(None, (head, first_side(" ".join(direct)), part)))
    ways = [word for word in plain[:4] if word in _PARTICLES]
    if level := next((word for word in ways if word in ("up", "down")), None):
        return f"{head} {level}"
    way = ways[0] if ways else None
    return " ".join(filter(None, (head, first_side(rest) or way)))
