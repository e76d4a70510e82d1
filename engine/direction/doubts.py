"""Steps that the model may not know how to do, and what it knows that is nearest."""

import numpy as np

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
        reading, names = language.read(part.text), language.vocabulary.actions[1:]
        # Two near twins, such as "walk" and "walk_fast", may share the vote between them.
        if not act.label.action or np.sort(reading.actions[1:])[-2:].sum() < _SURE:
            order = (reading.likeness + reading.actions)[1:].argsort()[::-1][:_NEAREST]
            nearest = ", ".join(names[n].replace("_", " ") for n in order)
            found[place] = f"the model does not know step {place + 1} (nearest: {nearest})"
    return found
