"""Writes the list of actions in docs/vocabulary.md: `python -m trainer.labels.manual`."""

from pathlib import Path

from engine.model.weights import SHIPPED, load_weights
from trainer.labels.vocabulary import ACTIONS

PAGE = Path(__file__).parents[2] / "docs" / "vocabulary.md"
_HEADER = "| action | seconds | what the body does |\n|---|---|---|\n"


def page() -> str:
    """The page as it stands, with its last table made from the shipped weights and the labels."""
    habits = load_weights(SHIPPED).config.vocabulary.habits
    rows = [
        f"| {name.replace('_', ' ')}{' (arms)' * action.arms}{' (carries)' * action.carries} "
        f"| {habits[name].seconds:g} "
        f"| {action.means} |\n"
        for name, action in ACTIONS.items()
        if name in habits
    ]
    return PAGE.read_text(encoding="utf-8").partition(_HEADER)[0] + _HEADER + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
