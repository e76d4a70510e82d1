"""The Edit and Step menus."""

from PySide6.QtWidgets import QApplication

from engine.controls import KeyPose
from engine.script import Step
from finemotion_studio.commands import Command, Menu
from finemotion_studio.project import clipboard, edits, splitting
from finemotion_studio.views import dialogs
from finemotion_studio.views.step_model import NAME, SECONDS, TEXT
lazy from finemotion_studio.views.planner_dialog import PlannerDialog
lazy from finemotion_studio.views.window import Window


def edit_menu(window: Window) -> Menu:
    session, document = window.session, window.session.document

    def some() -> list[int]:
        return session.places

    def copy() -> None:
        steps = [document.plan.steps[place] for place in some()]
        QApplication.clipboard().setText(clipboard.to_text(steps))
        session.copied_steps = steps

    def delete() -> None:
        first = some()[0]
        if session.edit(edits.deleted, some()):
            session.select([step.id for step in document.plan.steps[: first + 1][-1:]])

    def cut() -> None:
        copy()
        delete()

    def paste() -> None:
        """Text cannot hold poses and paths, so steps copied here are used as they were."""
        text = QApplication.clipboard().text()
        own = text and text == clipboard.to_text(session.copied_steps)
        steps = list(map(edits.copy_of, session.copied_steps)) if own else clipboard.from_text(text)
        session.edit(edits.spliced, *[session.insertion_place] * 2, steps)

    return [
        [
            Command("undo", "&Undo", "Ctrl+Z", document.undo, lambda: document.can_undo),
            Command(
                "redo", "&Redo", "Ctrl+Shift+Z Ctrl+Y", document.redo, lambda: document.can_redo
            ),
        ],
        [
            Command("cut", "Cu&t", "Ctrl+X", cut, some),
            Command("copy", "&Copy", "Ctrl+C", copy, some),
            Command("paste", "&Paste", "Ctrl+V", paste),
            Command(
                "duplicate",
                "D&uplicate",
                "Ctrl+D",
                lambda: session.edit(edits.duplicated, some()),
                some,
            ),
            Command("delete", "&Delete", "Del Backspace", delete, some),
        ],
        [
            Command(
                "all",
                "Select &all",
                "Ctrl+A",
                lambda: session.select([s.id for s in document.plan.steps]),
            ),
            Command("none", "Select &none", "Ctrl+Shift+A", lambda: session.select([]), some),
        ],
        [Command("planner", "Planner &settings…", "Ctrl+,", lambda: _planner_settings(window))],
    ]


def _planner_settings(window: Window) -> None:
    PlannerDialog(window, window.session).open()


def step_menu(window: Window) -> Menu:
    session, document, table = window.session, window.session.document, window.script.table

    def some() -> list[int]:
        return session.places

    def one() -> bool:
        return len(some()) == 1

    def add() -> None:
        place = session.insertion_place
        if session.edit(
            edits.spliced, place, place, [Step("stand still", "A person stands still.")]
        ):
            table.edit_cell(some()[0], TEXT)

    def split() -> None:
        """At the playhead, if that is paused within the step."""
        motion, place = document.state.motion, some()[0]
        first, last = (motion.frames_of if motion else {}).get(
            document.plan.steps[place].id, (0, 0)
        )
        inside = first < session.playback.frame < last and not session.playback.playing
        share = (session.playback.frame - first) / (last - first) if inside else 0.5
        walked = motion.root[first : last + 1, [0, 2]] if motion and last else None
        session.edit(splitting.split, place, walked, share)

    def rewrite() -> None:
        step = document.plan.steps[some()[0]]
        ask = "How should the step change? For example: other leg, slower, while waving, 3 seconds"
        if instruction := dialogs.ask_text(window, "Rewrite step", ask):
            session.planning.rewrite(step, instruction)

    def shift(by: int) -> None:
        session.edit(edits.moved, some(), max(0, some()[0] - 1) if by < 0 else some()[-1] + 2)

    def all_in(ids: frozenset[str]) -> bool:
        return bool(some()) and all(document.plan.steps[place].id in ids for place in some())

    def off() -> bool:
        return all_in(document.plan.off)

    def locked() -> bool:
        return all_in(document.plan.locked)

    return [
        [
            Command("add", "&Add step", "Ins Ctrl+Shift+N", add),
            Command("edit", "&Edit text", "F2", lambda: table.edit_cell(some()[0], TEXT), one),
            Command("rename", "Re&name", "Shift+F2", lambda: table.edit_cell(some()[0], NAME), one),
            Command(
                "retime",
                "Set se&conds",
                "Ctrl+F2",
                lambda: table.edit_cell(some()[0], SECONDS),
                one,
            ),
            Command("rewrite", "Re&write by instruction…", "Ctrl+Shift+P", rewrite, one),
        ],
        [
            Command("split", "&Split", "Ctrl+B", split, one),
            Command(
                "merge",
                "&Merge",
                "Ctrl+J",
                lambda: session.edit(splitting.merged, some()),
                lambda: len(some()) > 1,
            ),
            Command("up", "Move &up", "Alt+Up", lambda: shift(-1), some),
            Command("down", "Move &down", "Alt+Down", lambda: shift(1), some),
        ],
        [
            Command(
                "off",
                "Leave &out",
                "M",
                lambda: session.edit(edits.switched, some(), off()),
                some,
                off,
            ),
            Command(
                "lock",
                "&Lock",
                "Ctrl+L",
                lambda: session.lock(some(), not locked()),
                some,
                locked,
            ),
        ],
        *_directing(window),
    ]


def _directing(window: Window) -> Menu:
    session, viewport = window.session, window.viewport

    def can() -> bool:
        return bool(
            session.document.state.motion
            and session.current_step
            and not session.generating.variations
        )

    def with_current(**changes: object) -> None:
        if step := session.current_step:
            session.change_step(step.id, **changes)

    def target() -> None:
        if (step := session.current_step) and (route := dialogs.ask_target(window, step.route)):
            session.change_step(step.id, route=route)

    def has(control: str) -> bool:
        return bool(getattr(session.current_step, control, None))

    def copy_pose() -> None:
        session.copied_pose = session.pose_here()

    def pin(pose: KeyPose | None) -> None:
        session.playback.play(False)
        session.pin(pose)

    return [
        [
            Command(
                "draw",
                "Draw a &path or target",
                "P",
                lambda: viewport.set_drawing(not viewport.routes.drawing),
                can,
                lambda: viewport.routes.drawing,
            ),
            Command("target", "Type a &target…", "Shift+P", target, can),
            Command(
                "no_path",
                "Clear path",
                "Alt+P",
                lambda: with_current(route=None),
                lambda: has("route"),
            ),
        ],
        [
            Command("pin", "Pin or unpin this frame as a &key pose", "I", lambda: pin(None), can),
            Command("copy_pose", "Copy pose", "Ctrl+Shift+C", copy_pose, can),
            Command(
                "paste_pose",
                "Pin copied pose here",
                "Ctrl+Shift+V",
                lambda: pin(session.copied_pose),
                lambda: can() and session.copied_pose,
            ),
            Command(
                "no_poses",
                "Clear key poses",
                "Alt+I",
                lambda: with_current(poses=()),
                lambda: has("poses"),
            ),
        ],
    ]
