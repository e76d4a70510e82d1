"""Things that the model knows, to complete a step that is being typed."""

import re
from collections.abc import Collection

from engine.planning.sides import swap_sides
from engine.planning.words import participle
from trainer.labels.vocabulary import ACTIONS

_MOST = 8
# What is kept in front of a suggestion: the subject, or all up to a second action.
_HEAD = re.compile(
    r"(?:.*\b(?:while|and) (?:s?he |they )?"
    r"|(?:s?he|they|someone|(?:a|an|the)(?: \w+){1,2}?) (?=\w*$|\w+s\b))?",
    re.I | re.S,
)


def suggestions(typed: str, actions: Collection[str]) -> list[str]:
    """Whole texts. Each typed word of the last action must begin a word of its name or meaning."""
    head = match[0] if (match := _HEAD.match(typed)) else ""
    words = re.findall(r"\w+", typed[len(head) :].lower())
    if sum(map(len, words)) < 2 or typed.rstrip().endswith("."):
        return []
    right = any("right".startswith(word) for word in words[1:] if len(word) > 1)
    found = []
    for name in (name for name in actions if name in ACTIONS):
        action = ACTIONS[name]
        phrase = swap_sides(action.phrase) if right else action.phrase
        own = re.findall(r"[a-z]+", f"{name} {phrase}".lower())
        if all(any(each.startswith(word) for each in own) for word in words):
            if head.lower().endswith("while "):
                phrase = participle(f"he {phrase}")
            leads = name.startswith(words[0]) or phrase.startswith(words[0])
            found.append((not leads, -action.share, f"{head or 'A person '}{phrase}"))
    return [
        text
        for *_, text in sorted(found, key=lambda each: each[:2])[:_MOST]
        if text != typed.strip()
    ]
