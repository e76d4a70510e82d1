"""Steps that the model may not know how to do, and what it knows that is nearest."""

import numpy as np

from engine import repeats
from engine.direction.acts import Interpreter
from engine.model.language import Language
from engine.planning.english import english_share, is_foreign
from engine.script import Script

_NEAREST = 3
_SURE = 0.45
_LEARNT = 0.97  # as sure as it is of rare words that it was taught, such as "kathak"


def doubts(script: Script, language: Language) -> dict[int, str]:
    """A message for each such step, by zero-based place."""
    parts = [(n, part) for n, some in enumerate(repeats.expand(script.steps)) for part in some]
    interpreter, found = Interpreter(language), {}
    names = language.vocabulary.actions[1:]
    described = interpreter.described(script.description)
    for act in interpreter.acts([part for _, part in parts], described):
        for place, part in parts[act.places.start : act.places.stop]:
            reading, english = language.read(part.text), english_share(part.text)
            alone = len(act.places) == 1
            if english == 1 and not alone:  # the steps bear each other out
                continue
            foreign = is_foreign(part.text)
            # Two near twins, such as "walk" and "walk_fast", may share the vote between them.
            odds = np.sort(reading.actions[1:])[-2:].sum()
            if not act.label.action or odds < (_LEARNT if foreign else _SURE):
                order = (reading.likeness + reading.actions)[1:].argsort()[::-1][:_NEAREST]
                nearest = ", ".join(names[n].replace("_", " ") for n in order)
                hint = "it reads only English; " * foreign + f"nearest: {nearest}"
                found[place] = f"the model does not know step {place + 1} ({hint})"
    return found
