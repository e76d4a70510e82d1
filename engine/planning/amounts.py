"""Numbers, times and counts as people write them."""

import re

from engine.errors import FineMotionError

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL.split())}
_WORDS |= {word: 20 + 10 * place for place, word in enumerate(_TENS.split())}
_WORDS |= {"once": 1, "twice": 2, "thrice": 3, "couple": 2, "pair": 2}
_WORDS |= {"few": 3, "several": 3, "multiple": 3, "dozen": 12}
_FPS = 30  # the default output rate; importing it from engine.motion would load scipy
_UNIT_S = {"ms": 0.001, "milli": 0.001, "s": 1.0, "m": 60.0, "h": 3600.0, "f": 1 / _FPS}

WHOLE = (
    rf"(?:\d{{1,9}}|(?:a|one) hundred|(?:{'|'.join(_TENS.split())})"
    rf"(?:[- ](?:{'|'.join(_SMALL.split()[1:10])}))?|{'|'.join(reversed(_SMALL.split()))})"
)
# "two or three" and "2-3" count as their first number.
_OR_MORE = rf"(?:(?: or | to | ?- ?){WHOLE})?"
COUNT = rf"(?:{WHOLE}{_OR_MORE}|(?:a )?(?:couple|pair)(?: of)?|(?:a )?few|a dozen|several|multiple)"
TIMES = re.compile(
    rf"(?:,? |^)(?:(?:for )?(?:a total of |about |another )?(?P<count>{COUNT}) (?:more |separate )?"
    r"(?:times?|reps|repetitions)(?: more| over| in a row| in total)?"
    r"|(?P<word>twice|thrice|(?<!at )once)(?: more| over| in a row)?"
    r"|\(?(?P<sign>[x\u00d7] ?\d{1,9}|\d{1,9} ?[x\u00d7])\)?)(?![\w-])",
    re.I,
)
_AMOUNT = (
    r"(?:\d*[.,]\d+|\d+/[1-9]\d?|half an?|a half|a quarter of an?|an?"
    rf"|(?:a )?couple(?: of)?|{WHOLE}{_OR_MORE})(?: and a half)?"
)
_UNIT = r"(?:milliseconds?|seconds?|secs?|minutes?|mins?|hours?|frames?|(?<=[\d ])(?:ms|s))"
_SPAN = rf"({_AMOUNT})[ -]?(?:more |full |whole )?({_UNIT})\b( and a half)?"
_TIME = re.compile(
    r"\(?(?<![\w.])(?P<lead>(?:for|in|over|during|lasting|within) )?"
    r"(?:about |around |roughly |approximately |exactly |another |just )?"
    r"(?P<minus>(?<![\w-])[-\u2212\u2013]|(?<=for )- |minus |negative )?"
    rf"(?P<spans>{_SPAN}(?:(?: and)? {_SPAN})?)(?: or so| long)?\)?",
    re.I,
)
# `_TIME` would pass over these, or take "1,000" for one.
_UNREADABLE_TIME = re.compile(
    r"(?<![\w.,])(?:\d{10,}|[\d.]+e[+-]?\d+|[1-9]\d{0,2}(?:,\d{3})+|nan|inf(?:init[ey])?"
    rf"|thousand|[mb]illion) ?{_UNIT}\b",
    re.I,
)
# "a second kick" and "for a second time" hold no time.
_ENDS_PHRASE = re.compile(r"\s*($|[,.;:!]|(and|then|before|while|with|on|in|at|he|she)\b)", re.I)


def lowered(matched: str) -> str:
    """In lower case as `re.I` sees it, which takes both Turkish i's for i and a long s for s."""
    return matched.translate(str.maketrans("\u0130\u0131\u017f", "iis")).lower()


def number(words: str) -> float:
    """The value of a phrase that `WHOLE`, `COUNT` or a time's amount matched."""
    words = lowered(words)
    if words.endswith(" and a half"):
        return number(words.removesuffix(" and a half")) + 0.5
    if fraction := re.fullmatch(r"(\d+)/(\d+)", words):
        return float(fraction[1]) / float(fraction[2])
    words = re.split(r" or | to ", words)[0]
    if digits := re.search(r"\d*[.,]?\d+", words):
        return float(digits[0].replace(",", "."))
    for word, value in (("half", 0.5), ("quarter", 0.25), ("hundred", 100)):
        if word in words:
            return value
    values = [_WORDS[word] for word in re.split("[- ]", words) if word in _WORDS] or [1]
    return sum(values[:2]) if values[0] >= 20 else values[0]


def take_seconds(text: str) -> tuple[float | None, str]:
    """The one time that `text` states, and the text without it. Several times give None."""
    if odd := _UNREADABLE_TIME.search(text):
        raise FineMotionError(
            f'"{odd[0][-60:]}" is no time that a step can last; write it as 2.5 s'
        )
    found = [match for match in _TIME.finditer(text) if _is_time(match)]
    if negative := next((match for match in found if match["minus"]), None):
        said = negative["minus"] + negative["spans"]
        raise FineMotionError(f'"{said[:60]}" is a negative time; a step must last longer than 0')
    if len(found) != 1 or re.search(r"\b(every|per) $", text[: found[0].start()], re.I):
        return None, text
    seconds = 0.0
    for amount, unit, half in re.findall(_SPAN, found[0]["spans"], re.I):
        scale = next(value for start, value in _UNIT_S.items() if lowered(unit).startswith(start))
        seconds += (number(amount) + (0.5 if half else 0)) * scale
    return round(seconds, 9), _without(text, found[0])


def _is_time(match: re.Match[str]) -> bool:
    spans = lowered(match["spans"])
    if "frame" in spans:  # "hangs two frames" holds no time
        return spans[0].isdigit() or (match["lead"] or "").lower() in ("for ", "lasting ")
    if spans == "a second":
        return bool(_ENDS_PHRASE.match(match.string, match.end()))
    return not re.fullmatch("an? (second|s)|as|ams", spans)


def take_times(text: str) -> tuple[int | None, str]:
    """How many times `text` says to do something ("twice", "3 times"), and the text without it."""
    match = TIMES.search(text)
    if not match:
        return None, text
    return int(number(match["count"] or match["word"] or match["sign"])), _without(text, match)


def _without(text: str, match: re.Match[str]) -> str:
    rest = " ".join(f"{text[: match.start()]} {text[match.end() :]}".split())
    return re.sub(r" (?=[,.])", "", rest).strip(" ,")
