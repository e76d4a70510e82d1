"""What raters are asked. The keys and values are stored in study files, so they never change."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["nominal", "ordinal", "interval"]


@dataclass(frozen=True)
class Question:
    key: str
    title: str
    wording: str
    choices: dict[float, str]  # each value with its label, in the order shown
    level: Level  # of measurement, for the agreement between raters


@dataclass(frozen=True)
class Kind:
    title: str
    instructions: str
    questions: tuple[Question, ...]


@dataclass(frozen=True)
class Fault:
    """One way for a text to be only partly aligned with its motion."""

    title: str
    meaning: str
    parent: str = ""


_HALVES = {half / 2: f"{half / 2:g}" for half in range(2, 11)}
_LEVELS = {1.0: "Best", 2.0: "Middling", 3.0: "Worst"}
PARTIAL = 1.0

TEXT = Question(
    "text",
    "Following the text",
    "Does the figure do what the text says? 1 is not at all, 5 is exactly.",
    _HALVES,
    "interval",
)
QUALITY = Question(
    "quality",
    "Motion quality",
    "Does it move like a real person? 1 is broken, 5 is lifelike.",
    _HALVES,
    "interval",
)
# The value is the share of the win that goes to the item's first sample.
PREFERENCE = Question(
    "preference",
    "Preference",
    "Which is the better performance of the text?",
    {1.0: "Left", 0.5: "No preference", 0.0: "Right"},
    "nominal",
)
ALIGNMENT = Question(
    "alignment",
    "Alignment",
    "How much of the steps matches the motion?",
    {0.0: "Zero", PARTIAL: "Partial", 2.0: "Perfect"},
    "ordinal",
)
DESCRIPTION = Question(
    "description",
    "Description level",
    "How good is the reply's description of the movement?",
    _LEVELS,
    "ordinal",
)
CODE = Question(
    "code",
    "Code level",
    "Does the pseudo-code say what the description says, with no spare words?",
    _LEVELS,
    "ordinal",
)

FAULTS = {
    "inversion": Fault("Inversion", "The text has the opposite side or direction."),
    "mismatch": Fault("Mismatch", "Part of the text tells of a different movement."),
    "redundancy": Fault("Redundancy", "The text has something that the figure never does."),
    "beginning": Fault("Beginning pose", "The figure does not start as written.", "redundancy"),
    "ending": Fault("Ending pose", "The figure does not finish as written.", "redundancy"),
    "deficiency": Fault("Deficiency", "The figure does something that the text leaves out."),
    "repetition": Fault(
        "Too few repetitions", "The figure repeats more often than written.", "deficiency"
    ),
}

KINDS = {
    "score": Kind(
        "Scores from 1 to 5",
        "Read the text, watch the figure, and give two scores from 1 to 5; halves are allowed. "
        "The first is for doing what the text says: the right actions, sides and order. The second "
        "is for the movement itself, whatever the text: mark it down for sliding feet, shaking, "
        "or poses that no body could hold.",
        (TEXT, QUALITY),
    ),
    "preference": Kind(
        "Side-by-side preference",
        "Two figures perform the same text together. Choose the one that does it better, weighing "
        "both what it does and how naturally it moves. The sides are drawn by chance each time.",
        (PREFERENCE,),
    ),
    "alignment": Kind(
        "Alignment audit",
        "Compare the steps with the motion. Choose Perfect if they agree throughout, Zero if they "
        "have nothing in common, and otherwise Partial. For Partial, tick all that is wrong:\n"
        + "\n".join(f"  • {fault.title}. {fault.meaning}" for fault in FAULTS.values()),
        (ALIGNMENT,),
    ),
    "levels": Kind(
        "Prompt levels",
        "A language model was asked to spell out a short caption step by step. Grade its reply "
        "from 1 (best) to 3 (worst). A good description keeps to the caption, goes in order of "
        "time and says where the body parts move. If the reply has pseudo-code, grade that too.",
        (DESCRIPTION, CODE),
    ),
}
MOTION_KINDS = ("score", "preference", "alignment")
