"""Parts of speech, for the `word/TAG` tokens of HumanML3D's text files.

TextBlob's lexicon needs no download, but knows one tag a word. Words are not lemmatised.
"""

from functools import cache

from textblob.en import parser

from engine.humanml3d.texts import words

_UNIVERSAL = {
    **{"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV", "WR": "ADV", "PR": "PRON"},
    **{"WP": "PRON", "IN": "ADP", "TO": "ADP", "RP": "ADP", "DT": "DET", "WD": "DET"},
    **{"PD": "DET", "CC": "CCONJ", "CD": "NUM", "MD": "AUX"},
}
_SUBJECTS = {"he", "she", "it", "person", "man", "woman", "figure", "someone", "who", "then"}
_OBJECT_OPENERS = {"his", "her", "their", "a", "the", "both"}
_AUXILIARIES = {"is", "are", "was", "were", "be", "being", "been"}


@cache
def _usual_tag(word: str) -> str:
    if word in _AUXILIARIES:
        return "AUX"
    return _UNIVERSAL.get(parser.find_tags([word])[0][1][:2], "X")


def tokens(text: str) -> str:
    """As in "he/PRON bends/VERB"."""
    found = words(text)
    tags = [_usual_tag(word) for word in found]
    for n, (before, word, after) in enumerate(
        zip(["", *found], found, [*found[1:], ""], strict=False)
    ):
        if word in ("left", "right"):
            tags[n] = "ADJ" if after and _usual_tag(after) == "NOUN" else "NOUN"
        elif tags[n] == "NOUN" and word.endswith("s"):
            # The lexicon takes "bends" and "steps" for plurals.
            joined = before == "and" and (after in _OBJECT_OPENERS or tags[n - 2] == "VERB")
            if before in _SUBJECTS or before.endswith("ly") or joined:
                tags[n] = "VERB"
    return " ".join(f"{word}/{tag}" for word, tag in zip(found, tags, strict=True))
