"""What every planner asks of a description."""

from engine.errors import FineMotionError
from engine.script import check_text


def check_description(description: str) -> str:
    """`description` without its outer white space, if there is something in it to plan."""
    check_text(description, "the description")
    if not any(character.isalpha() for character in description):
        raise FineMotionError('the description has no words; try "a person walks, then bows"')
    return description.encode(errors="replace").decode().strip()


def check_instruction(instruction: str) -> str:
    check_text(instruction, "the instruction")
    if not any(map(str.isalnum, instruction)):
        raise FineMotionError('say how the step should change, such as "use the other leg"')
    return " ".join(instruction.encode(errors="replace").decode().split())
