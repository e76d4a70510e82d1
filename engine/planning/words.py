"""The English that the built-in planner knows: verbs with their forms, and small word classes."""

import re
from typing import Literal, NamedTuple

Form = Literal["base", "third", "past", "gerund"]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Verbs that also name one performance of themselves: "a kick", "two jumps".
ACTION_NOUNS = _words(
    """backflip block bow cartwheel clap crouch curtsey curtsy dodge flip handstand hook hop jab
    jump kick leap lunge nod pirouette pivot punch roll roundhouse salute shrug sidestep somersault
    spin squat step stomp stride swing throw turn twirl twist uppercut wave burpee push-up pushup
    sit-up situp jack pace walk run jog"""
)
_VERBS = (ACTION_NOUNS - {"jack"}) | _words(
    """act adjust advance aim answer appear applaud approach arch argue ascend attempt avoid back
    backpedal balance be beckon begin bend bob bounce box breakdance bring brush bump carry catch
    celebrate change chase check cheer chop circle clasp clean climb close collapse come continue
    cook cover crawl creep cross cry curl cut dance dash descend dig dip dive do drag draw dribble
    drink drive drop duck eat end exercise extend face fall fidget fight finish fire flail flap
    flex fold follow freeze gallop gesture get give glance go grab halt hammer hang have head hit
    hobble hold hug hurry idle jog juggle keep kneel knock land laugh lay lean leave let lie lift
    limp look lose lower make march mime mix mop move open paint pause perform pick pitch place
    play point pose pour practice pray prepare press pretend proceed pull pump punt push put putt
    raise reach read recover redo regain relax release remain repeat rest resume retreat return
    reverse rise rock rotate rub run rush scratch scrub seem serve set shadowbox shake shift shiver
    shoot shove shuffle sink sip sit skate skip slap slide slip slow smile sneak speed spread
    spring sprint stagger stand start stay stir stoop stop strafe straighten stretch strike stroll
    strut stumble sway sweep swim swipe switch swivel take talk tap tilt tiptoe toss touch trip
    trot trudge try type use veer waddle wait wake walk waltz wander wash wiggle wipe wobble write
    yawn yell zigzag"""
)
_PAST = dict(
    pair.split(":")
    for pair in _words(
        """was:be were:be began:begin bent:bend brought:bring caught:catch came:come crept:creep
        dug:dig did:do drew:draw drank:drink drove:drive ate:eat fell:fall fought:fight
        froze:freeze got:get gave:give went:go had:have held:hold kept:keep knelt:kneel laid:lay
        leant:lean leapt:leap lost:lose made:make rose:rise ran:run shook:shake shot:shoot
        sank:sink sat:sit slid:slide snuck:sneak spun:spin sprang:spring stood:stand strode:stride
        struck:strike swept:sweep swam:swim swung:swing took:take threw:throw woke:wake
        wrote:write"""
    )
)
PRONOUNS = _words("he she they i we you someone somebody")
PEOPLE = _words(
    "person man woman figure character human guy girl boy lady individual child kid subject"
)
DETERMINERS = _words("a an the this that his her their its my your some another both each one")
PREPOSITIONS = _words(
    """about above across against along around at behind below beside between by for from in into
    like near of off on onto out over past through to toward towards under using with without"""
)
DIRECTIONS = _words(
    """left right forward forwards backward backwards back sideways up down upward upwards downward
    downwards clockwise counterclockwise counter-clockwise anticlockwise anti-clockwise leftward
    rightward ahead diagonally straight forth away"""
)
BODY = _words(
    """arm arms hand hands fist fists leg legs foot feet knee knees elbow elbows shoulder shoulders
    hip hips wrist wrists ankle ankles toe toes heel heels finger fingers palm palms thigh thighs
    head neck chest torso body waist eyes forearm forearms"""
)
LINKS = _words("and then also now first initially just later soon but or so suddenly")
OVERLAP = r"\b(?:while|whilst|as|when|until|meanwhile)\b"
_NOT_VERBS = (DETERMINERS | PREPOSITIONS | DIRECTIONS | BODY | PRONOUNS | PEOPLE | LINKS) | _words(
    """as times seconds minutes degrees stairs upstairs downstairs sides
    something nothing anything everything during
    thing always perhaps sometimes afterwards themselves ceiling ring string wing wings others
    outstretched crossed tired scared excited injured again while whilst it them"""
)


class Verb(NamedTuple):
    base: str
    form: Form


def third_person(base: str) -> str:
    if base in ("be", "have"):
        return {"be": "is", "have": "has"}[base]
    if re.search("[^aeiou]y$", base):
        return base[:-1] + "ies"
    return base + ("es" if re.search("(s|x|z|ch|sh|[dg]o)$", base) else "s")


def _all_forms() -> dict[str, Verb]:
    """Spellings that English does not use, such as "walkking", do no harm here."""
    forms: dict[str, Verb] = {}
    # Sorted so that "putting" ends up with "put", not "putt".
    for base in sorted(_VERBS, key=lambda verb: (-len(verb), verb)):
        for stem in (base, base.removesuffix("e"), base + base[-1]):
            forms[stem + "ing"] = Verb(base, "gerund")
            forms[stem + "ed"] = Verb(base, "past")
        forms[base.removesuffix("y") + "ied"] = Verb(base, "past")
        forms[third_person(base)] = Verb(base, "third")
    forms |= {past: Verb(base, "past") for past, base in _PAST.items()}
    forms |= {base: Verb(base, "base") for base in _VERBS}
    del forms["bed"]
    return forms | {"lying": Verb("lie", "gerund"), "are": Verb("be", "third")}


_FORMS = _all_forms()


def known_verb(word: str) -> Verb | None:
    return _FORMS.get(word)


def guess_verb(word: str) -> Verb | None:
    """A known verb, or any other word that could be one, judged by its ending."""
    if word in _FORMS:
        return _FORMS[word]
    if word in _NOT_VERBS or is_adverb(word) or not re.fullmatch("[a-z][a-z-]{2,}", word):
        return None
    if word.endswith("ing") and len(word) > 5:
        return Verb(word, "gerund")
    if word.endswith("ed") and len(word) > 4:
        return Verb(word, "past")
    if re.search("[^su]s$", word):
        return Verb(re.sub("(?<=ch|sh|ss)es$|s$", "", re.sub("ies$", "y", word)), "third")
    return Verb(word, "base")


def is_familiar(word: str) -> bool:
    return word in _NOT_VERBS or word in _FORMS or is_adverb(word) or word[:1].isdigit()


def is_adverb(word: str) -> bool:
    plain = ("faster", "slower", "fast", "very", "almost")
    return (word.endswith("ly") and len(word) > 4) or word in plain


def plain_words(text: str) -> list[str]:
    """One entry for each of `text.split()`, in lower case and without its punctuation."""
    return [word.strip(",.:;!?()[]\"'").lower() for word in text.split()]


def participle(clause: str) -> str:
    """'he waves his hand' gives 'waving his hand'."""
    _, verb, *rest = clause.split()
    if not verb.endswith("s") or verb in ("is", "has"):
        return clause
    stem = re.sub(r"e?s$", "", re.sub(r"ies$", "ys", verb))
    doubled = not verb.endswith("es") and re.fullmatch(r"[^aeiou]*u?[aeiou][bdgmnpt]", stem)
    return " ".join([stem + stem[-1] * bool(doubled) + "ing", *rest])
