"""Step lists in the paper's form, written from the caption alone and with no language model."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path

from engine.errors import FineMotionError
from engine.humanml3d.texts import Texts
from engine.planning import BuiltinPlanner
from engine.planning.chat import Reply
from engine.script import Step
from trainer.expanding import building
from trainer.expanding.prompts import marked_line

WRITER = "the built-in planner and a table of body-part sentences"


@cache
def _rules() -> dict[str, list[tuple[re.Pattern[str], str]]]:
    table = tomllib.loads((files("assets") / "step_details.toml").read_text(encoding="utf-8"))
    return {
        kind: [(re.compile(rf"\b(?:{rule['words']})", re.I), rule["text"]) for rule in rules]
        for kind, rules in table.items()
    }


def _sentence(kind: str, clause: str) -> str:
    text = next((text for words, text in _rules()[kind] if words.search(clause)), "")
    named = re.search(r"\b(left|right)\b", clause.lower())
    side = named[1] if named else "right"
    return text.format(side=side, other="left" if side == "right" else "right")


def steps_for(caption: str) -> tuple[Step, ...]:
    """A beginning pose; each action, followed by what the body does in it; and an end pose."""
    try:
        actions = BuiltinPlanner().plan(caption).steps
    except FineMotionError:
        actions = (Step("", caption),)
    steps = [Step("beginning pose", _sentence("beginning", actions[0].text))]
    for action, after in zip(actions, [*actions[1:], None], strict=True):
        steps.append(Step(action.name, action.text))
        repeated = after and after.name == action.name
        if not repeated and (detail := _sentence("detail", action.text)):
            steps.append(Step(action.name, detail))
    return (*steps, Step("end pose", _sentence("end", actions[-1].text)))


def write_step_lists(coarse: Texts, folder: Path) -> None:
    """In FineHumanML3D's layout, checked and mirrored as a language model's replies are."""
    replies = {
        caption: Reply(marked_line([(s.name, s.text) for s in steps_for(caption)]), "", False, None)
        for caption in building.captions_to_ask(coarse)
    }
    building.write_texts(building.build(coarse, replies, marked=True).texts, folder)
