"""Cutting a description into clauses, one an action, in the order they happen."""

import re
from dataclasses import dataclass, replace

from engine.planning import ellipsis, words
from engine.planning.amounts import take_seconds
from engine.planning.clause import Clause, parse_clause
from engine.planning.marks import LIST_MARKER
from engine.planning.subject import adjectives_end, without_clothes

_SENTENCE_END = re.compile(r"[.!?;\u2026\u3002]+(?:\s+|$)|(?<=[a-z]{2})\.(?=[a-z]{2})|-+>|\u2192")
_THEN = (
    r"then|after (?:that|this|which|doing so)(?! (?:kick|jump|step)\b)|afterwards?|next(?! to\b)"
    r"|finally|lastly|followed by|only to|subsequently|eventually"
)
_JOINT = re.compile(
    rf"((?:\s*(?:[,&\n]|(?<![\w-])(?:(?<!the )(?:{_THEN})|before that|before|prior to|after"
    r"|and(?! a half)|but)(?![\w-]))(?<!\d,(?=\d)))+\s*)",
    re.I,
)
_TOGETHER = re.compile(
    r"\b(at the same time|simultaneously|at once|meanwhile|all the while)\b", re.I
)
_LEADS_IN = re.compile(r"(while|whilst|as|when|with|from|for|using|in|on|once|without)\b", re.I)
_FIRST = re.compile(r"(at )?first|initially|now|to (start|begin)( with)?", re.I)
_AIRBORNE = re.compile(r"\b(jump|leap|hop|(back)?flip)", re.I)
_IN_THE_AIR = re.compile(
    r"^land(s|ing|ed)?\b|^(spin|turn|twist|kick).* (in the air|mid-?air)", re.I
)
_PAIRS = re.compile(
    r"(bobs?|bobbing) and weav|(toss\w*) and turn|(twists?|twisting) and shout|rock and roll", re.I
)


@dataclass
class _Piece:
    joint: str  # the words that join it to the piece before: "and then", "," ...
    text: str
    clause: Clause | None

    def says(self, pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})\b", self.joint, re.I))

    def absorb(self, other: _Piece) -> None:
        addition = other.joint.replace("\n", " ") + other.text
        self.text += addition
        if self.clause:
            self.clause = replace(self.clause, rest=(self.clause.rest + addition).strip())
        else:
            self.clause = parse_clause(self.text)


def split_actions(description: str) -> list[Clause | str]:
    """Each action as a clause, or as the user's bare words where no verb was found."""
    lines = [
        ". " + line[marker.end() :] if (marker := LIST_MARKER.match(line)) else line
        for line in description.splitlines()
    ]
    text = "\n".join(without_clothes(" ".join(line.split())) for line in lines)
    done: list[_Piece] = []
    for sentence in _SENTENCE_END.split(text):
        pieces = _pieces(sentence.strip(), done[-1] if done else None)
        if done and pieces and pieces[0].says("before that"):
            done[-1:-1] = pieces
        else:
            done += _in_time_order(pieces)
    return [piece.clause or piece.text for piece in done]


def _cut(sentence: str) -> list[str]:
    """Joints and texts in turn. There is no joint inside "a tall, thin man"."""
    parts, start = [""], 0
    for joint in _JOINT.finditer(sentence):
        text = sentence[start : joint.start()]
        noun = adjectives_end(words.plain_words(sentence[start : start + 200]))
        if len(text.split()) > noun or not noun:
            parts += [text, joint[0]]
            start = joint.end()
    return [*parts, sentence[start:]]


def _pieces(sentence: str, earlier: _Piece | None) -> list[_Piece]:
    parts = _cut(sentence)
    pieces: list[_Piece] = []
    pending = ""
    for joint, text in zip(parts[::2], parts[1::2], strict=True):
        if not any(map(str.isalnum, text)) or (text.lower() == "it" and "," in joint):
            pending += joint
            continue
        piece = _Piece(pending + joint, text.strip(), parse_clause(text))
        pending = ""
        last = pieces[-1] if pieces else earlier
        if last is None or (not pieces and not any(map(str.isalpha, text))):
            pieces += [piece] if any(map(str.isalpha, text)) else []
        elif not pieces and _TOGETHER.match(text):
            last.absorb(replace(piece, joint=", ", text=text[0].lower() + text[1:]))
        elif pieces and piece.clause and _is_opening(last, piece.clause):
            # "With both arms out, he spins": the opening phrase moves behind the verb.
            phrase = last.text[0].lower() + last.text[1:]
            if not _FIRST.fullmatch(phrase):
                piece.clause = replace(piece.clause, rest=f"{piece.clause.rest} {phrase}".strip())
            last.clause, last.text = piece.clause, piece.text
        elif pieces and last.clause is None and _is_subject(last.text):
            last.absorb(replace(piece, joint=" "))
        elif last.clause and _borrows(last.clause, piece, opens=not pieces):
            last.clause = ellipsis.with_side(last.clause, piece.text)
            carried = ellipsis.carry(last.clause, piece.text)
            if piece.says(f"but|{_THEN}"):  # "does not turn left but right"
                carried = replace(carried, negated=False)
            pieces.append(replace(piece, clause=carried))
        elif not pieces or _starts_action(last, piece):
            pieces.append(piece)
        else:
            last.absorb(piece)
    return pieces


def _is_subject(text: str) -> bool:
    plain = words.plain_words(text)
    return len(plain) <= 3 and plain[-1] in words.PEOPLE | words.PRONOUNS


def _is_opening(piece: _Piece, main: Clause) -> bool:
    if piece.clause:
        is_manner = re.match("using|holding|keeping|facing|carrying|starting", piece.text, re.I)
        return bool(is_manner and main.has_subject and not piece.joint)
    plain = words.plain_words(piece.text)
    return not piece.says("after") and bool(
        _LEADS_IN.match(piece.text)
        or _FIRST.fullmatch(piece.text)
        or all(map(words.is_adverb, plain))
    )


def _borrows(before: Clause, piece: _Piece, opens: bool) -> bool:
    if ellipsis.is_same_again(piece.text):
        return True
    if piece.clause and (piece.clause.has_subject or words.known_verb(piece.clause.verb.base)):
        return False
    if not ellipsis.is_fragment(piece.text) or _TOGETHER.search(piece.text):
        return False
    if piece.says(_THEN):
        verbs = map(words.known_verb, words.plain_words(piece.text))
        is_phrase = len(piece.text.split()) > 3 and re.match("(with|from|in) ", piece.text)
        return not any(verb and verb.form == "third" for verb in verbs) and not (
            is_phrase and not re.search(r"\b(left|right|other|opposite|circle)\b", piece.text)
        )
    return not opens and not piece.says("before|after") and ellipsis.is_contrast(before, piece.text)


def _starts_action(last: _Piece, piece: _Piece) -> bool:
    clause, before = piece.clause, last.clause
    if _AIRBORNE.search(last.text) and _IN_THE_AIR.search(piece.text):
        return False
    if piece.says(_THEN):
        return True
    if piece.says("after") and _waits(piece):
        return True
    if clause is None:
        return bool(_is_subject(piece.text) and "," in piece.joint)
    is_known = words.known_verb(clause.verb.base) is not None
    if piece.says("before|prior to|after"):
        return is_known or clause.has_subject or clause.verb.form == "gerund"
    together = _TOGETHER.search(re.split(words.OVERLAP, piece.text)[0])
    if together and not re.search(r"\b(both|arms|hands|legs|feet)\b", piece.text):
        return False
    if _PAIRS.match(f"{last.text.split()[-1]} and {piece.text}") or (
        together and together.start() == 0
    ):
        return False
    if clause.negated:  # "walks, never looking back" says how
        return clause.verb.form != "gerund" or clause.has_subject or piece.says("and|but")
    if before and before.negated and not clause.has_subject:
        # "does not jump, kick or sit" is all negated.
        is_listed = before.has_subject or " or " in piece.text
        return clause.verb.form != "base" or piece.says("but") or not is_listed
    if clause.rest.startswith("not "):
        return False
    if clause.subject and " " not in clause.subject and clause.subject.islower():
        return clause.subject in words.PEOPLE  # not "takes long, bouncy steps"
    if clause.has_subject or before is None:
        return True
    form, was = clause.verb.form, before.verb.form
    if last.says("before|prior to|after") and "," in piece.joint and form != "gerund":
        return is_known or form == "third"
    if form == "gerund":
        # "walks, swinging his arms" is one action; "walking and turning" is two.
        chained = was == "gerund" or re.match(r"(start|begin|keep)", before.verb.base)
        overlaps = re.search(words.OVERLAP, last.text)
        return bool(chained and not overlaps and (is_known or piece.says("and")))
    if form in ("past", "base") and form != was and re.search(r"\bwith\b", last.text):
        return False
    if re.search(r"\b(while|whilst|as) (he|she|they) ", last.text) and "," not in piece.joint:
        return False
    if is_known:
        return True
    # An unknown word is a verb if it has the form of the verb before it, unless it could
    # lengthen a list of things: "picks up the cups and plates".
    plain = words.plain_words(before.rest)
    if form == "third":
        listed = plain and re.search("[^s]s$", plain[-1]) and plain[-1] not in words.DIRECTIONS
        return not listed or len(piece.text.split()) > 1 or plain[-1] in ("times", "seconds")
    return form == was and (form == "past" or not set(plain) & words.DETERMINERS)


def _waits(piece: _Piece) -> bool:
    """Whether the piece after an "after" opens with a stretch of time: "after 2 seconds"."""
    seconds, rest = take_seconds(piece.text)
    return (seconds is not None and not piece.text.startswith(rest.split(" ")[0] or "\0")) or bool(
        re.match(r"a (\w+ )?(moment|pause|while|bit|beat|seconds)\b", piece.text)
    )


def _in_time_order(pieces: list[_Piece]) -> list[_Piece]:
    pieces = [part for piece in pieces for part in _without_missing_comma(piece)]
    ordered: list[_Piece] = []
    held: _Piece | None = None
    insert_at: int | None = None
    for place, piece in enumerate(pieces):
        # "A, and after B, C" opens a new statement; "A after B" looks back.
        followed = place + 1 < len(pieces) and pieces[place + 1].joint.strip() == ","
        opens = place == 0 or piece.says(f"and|but|{_THEN}") or ("," in piece.joint and followed)
        if piece.says("before that"):
            ordered.insert(max(len(ordered) - 1, 0), piece)
        elif piece.says("before|prior to") and opens and followed and held is None:
            held = piece
        elif re.search(r"\bafter\s*$", piece.joint, re.I) and not opens and not _waits(piece):
            insert_at = max(len(ordered) - 1, 0)
            ordered.insert(insert_at, piece)
        elif insert_at is not None and piece.joint.strip().lower() == "and" and _is_gerund(piece):
            insert_at += 1
            ordered.insert(insert_at, piece)
        else:
            insert_at = None
            if held and piece.says(_THEN):
                ordered.append(held)
                held = None
            ordered.append(piece)
    return [*ordered, held] if held else ordered


def _is_gerund(piece: _Piece) -> bool:
    return piece.clause is not None and piece.clause.verb.form == "gerund"


def _without_missing_comma(piece: _Piece) -> list[_Piece]:
    """Two pieces from "after bowing he sits", and from "after 2 seconds jumps"."""
    if not piece.says("before|after"):
        return [piece]
    if piece.says("after") and _waits(piece):
        span = re.match(
            r"(.*?(?:\d ?s|sec\w*|min\w*|moment|pause|while|bit|beat))\b(.*)", piece.text
        )
        if span and (wait := parse_clause(f"pauses for {span[1]}".replace(" for a pause", ""))):
            rest = span[2].strip(", ")
            after = [_Piece(",", rest, parse_clause(rest))] if rest else []
            return [replace(piece, clause=wait), *after]
    tokens = piece.text.split()
    for at in range(1, len(tokens) - 1):
        main = parse_clause(" ".join(tokens[at:]))
        head = parse_clause(" ".join(tokens[:at]))
        opener = tokens[at].lower() in words.PRONOUNS | {"a", "the"}
        if head and main and opener and main.has_subject and main.verb.form == "third":
            return [replace(piece, clause=head), _Piece(",", " ".join(tokens[at:]), main)]
    return [piece]
