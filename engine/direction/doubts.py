"""Steps that the model may not know how to do, and what it knows that is nearest."""

from engine import repeats
from engine.direction.acts import Interpreter
from engine.model.language import Language
from engine.script import Script

_NEAREST = 3
_SURE = 0.45


def doubts(script: Script, language: Language) -> dict[int, str]:
    """A message for each such step, by zero-based place."""
    parts = [(n, part) for n, some in enumerate(repeats.expand(script.steps)) for part in some]
    interpreter, found = Interpreter(language), {}
    described = interpreter.described(script.description)
    for act in interpreter.acts([part for _, part in parts], described):
        if len(act.places) > 1:  # the steps bear each other out
            continue
        place, part = parts[act.places.start]
        odds = language.read(part.text).actions
        likeliest = 1 + odds[1:].argsort()[: -_NEAREST - 1 : -1]
        # Two near twins, such as "walk" and "walk_fast", may share the vote between them.
        if not act.label.action or odds[likeliest[:2]].sum() < _SURE:
            nearest = ", ".join(language.vocabulary.actions[n].replace("_", " ") for n in likeliest)
            found[place] = f"the model does not know step {place + 1} (nearest: {nearest})"
    return found
