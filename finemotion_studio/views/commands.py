"""What the user can do, as rows of one table. Menus, buttons and shortcuts all come from it."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engine.script import Step
from finemotion_studio.views import dialogs
from finemotion_studio.views.step_table import TEXT

if TYPE_CHECKING:
    from finemotion_studio.views.window import Window


class Command(NamedTuple):
    name: str
    title: str
    shortcut: str
    run: Callable[[], object]
    enabled: Callable[[], object] = lambda: True


def _file(window: "Window") -> list[Command]:
    document, controller = window.document, window.controller

    last = {"motion": Path("motion.bvh"), "steps": Path("steps.json")}

    def export() -> None:
        from engine.formats import FORMATS

        kinds = {suffix: entry.title for suffix, entry in FORMATS.items()}
        if path := dialogs.ask_save_path(window, "Export motion", last["motion"], kinds):
            last["motion"] = path
            controller.export(path)

    def save() -> None:
        if path := dialogs.ask_save_path(
            window, "Save steps", last["steps"], {".json": "Step file"}
        ):
            last["steps"] = path
            controller.save_steps(path)

    return [
        Command("export", "Export…", "Ctrl+E", export, lambda: document.state.clip),
        Command("save", "Save steps…", "Ctrl+S", save, lambda: document.state.steps),
        Command("quit", "Quit", "Ctrl+Q", window.close),
    ]


def _edit(window: "Window") -> list[Command]:
    document, table = window.document, window.table

    def add() -> None:
        place = max(table.selected(), default=len(document.state.steps) - 1) + 1
        document.insert(place, Step("", "A person stands still."))
        table.setCurrentIndex(table.steps.index(place, TEXT))
        table.edit(table.currentIndex())

    def shift(name: str, title: str, shortcut: str, by: int) -> Command:
        def possible() -> bool:
            rows = table.selected()
            return len(rows) == 1 and 0 <= rows[0] + by < len(document.state.steps)

        def run() -> None:
            table.move_step(table.selected()[0], table.selected()[0] + by)

        return Command(name, title, shortcut, run, possible)

    return [
        Command("undo", "Undo", "Ctrl+Z", document.undo, lambda: document.can_undo),
        Command("redo", "Redo", "Ctrl+Shift+Z", document.redo, lambda: document.can_redo),
        Command("add", "Add step", "Ins", add),
        Command(
            "delete", "Delete", "Del", lambda: document.delete(table.selected()), table.selected
        ),
        shift("up", "Move up", "Alt+Up", -1),
        shift("down", "Move down", "Alt+Down", 1),
    ]


def _motion(window: "Window") -> list[Command]:
    document, controller, table = window.document, window.controller, window.table

    def can_plan() -> bool:
        return not controller.worker.busy and bool(document.description.strip())

    def can_generate() -> bool:
        return can_plan() or (not controller.worker.busy and bool(document.state.steps))

    def can_redo() -> bool:
        return can_generate() and bool(
            document.state.clip and (table.selected() or document.is_stale)
        )

    def generate() -> None:
        controller.generate(window.seed.value())

    def another() -> None:
        window.seed.setValue(random.randint(1, window.seed.maximum()))
        generate()

    def redo() -> None:
        controller.regenerate(table.selected())

    return [
        Command("plan", "Write steps", "Ctrl+P", controller.plan, can_plan),
        Command("generate", "Generate", "Ctrl+Return", generate, can_generate),
        Command("another", "Another take", "Ctrl+T", another, can_generate),
        Command("regenerate", "Regenerate selected", "Ctrl+R", redo, can_redo),
        Command(
            "play", "Play or pause", "Ctrl+K", window.player.toggle, lambda: document.state.clip
        ),
    ]


def menus(window: "Window") -> dict[str, list[Command]]:
    return {"&File": _file(window), "&Edit": _edit(window), "&Motion": _motion(window)}
