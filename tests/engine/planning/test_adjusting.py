import pytest

from engine import FineMotionError, Script, Step
from engine.planning.builtin import BuiltinPlanner

SCRIPT = Script("", (Step("kick left", "He slowly kicks with the left leg.", 2),))


@pytest.mark.parametrize(
    ("instruction", "text", "seconds"),
    [
        ("Use the other leg.", "He slowly kicks with the right leg.", 2),
        ("right leg, and faster", "He kicks with the right leg quickly.", 2),
        ("make it 1.5 seconds", "He slowly kicks with the left leg.", 1.5),
        ("do it twice", "He slowly kicks with the left leg 2 times.", 2),
        ("while waving", "He slowly kicks with the left leg while waving.", 2),
        ("make him jump to the right instead", "A person jumps to the right.", None),
    ],
)
def test_a_step_is_rewritten_by_rule(instruction, text, seconds):
    (step,) = BuiltinPlanner().rewrite(SCRIPT, 0, instruction)
    assert (step.text, step.seconds) == (text, seconds)


@pytest.mark.parametrize(
    "instruction", ["more dramatic", "", "left", "2 more seconds", "less fast"]
)
def test_an_instruction_that_changes_nothing_is_refused(instruction):
    with pytest.raises(FineMotionError, match="change"):
        BuiltinPlanner().rewrite(SCRIPT, 0, instruction)
