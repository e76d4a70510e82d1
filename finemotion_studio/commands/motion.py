"""The Motion and Take menus."""

from functools import partial
from pathlib import Path

from finemotion_studio.commands import Command, Menu
from finemotion_studio.controllers.generating import VARIATIONS, new_seed
from finemotion_studio.project import edits
from finemotion_studio.project.files import LARGEST_SEED
from finemotion_studio.project.state import Take
from finemotion_studio.views import dialogs
lazy from finemotion_studio.views.window import Window


def motion_menu(window: Window) -> Menu:
    session = window.session
    document, generating, settings = session.document, session.generating, session.settings

    def chosen() -> list[str]:
        return [step.id for step in document.plan.active if step.id in session.selection]

    def can_generate() -> bool:
        return bool(document.plan.description.strip() or document.plan.active)

    def generate(seed: int | None = None) -> None:
        """Plans first if the description is newer than the steps."""

        def make() -> None:
            generating.generate(document.state.seed if seed is None else seed)

        session.planning.plan(then=make) if document.plan.needs_planning else make()

    def set_seed() -> None:
        seed = dialogs.ask_number(
            window, "Seed", "Generate with the seed", document.state.seed, LARGEST_SEED
        )
        if seed is not None:
            generate(seed)

    def weights() -> None:
        folder = Path(settings.weights or ".").parent
        if path := dialogs.ask_open_path(
            window, "Choose weights", folder, {"Weights": (".safetensors",)}
        ):
            generating.load(path)

    def cancel() -> None:
        session.planning.cancel()
        generating.cancel()
        window.viewport.set_drawing(False)

    return [
        [
            Command("generate", "&Generate", "Ctrl+Return", generate, can_generate),
            Command(
                "another", "&Another take", "Ctrl+T", lambda: generate(new_seed()), can_generate
            ),
            Command("seed", "Generate with a s&eed…", "", set_seed, can_generate),
            Command(
                "regenerate",
                "&Regenerate selected",
                "Ctrl+R",
                lambda: generating.generate(new_seed(), chosen()),
                lambda: document.state.motion and (chosen() or document.state.is_stale),
            ),
            Command(
                "vary",
                "&Variations",
                "Ctrl+Shift+R",
                lambda: generating.vary(chosen() or None),
                lambda: document.plan.active,
            ),
            Command(
                "cancel",
                "&Cancel",
                "Esc",
                cancel,
                lambda: session.is_busy or generating.variations or window.viewport.routes.drawing,
            ),
        ],
        [
            Command(
                f"keep_{n + 1}",
                f"Keep variation &{n + 1}",
                str(n + 1),
                partial(generating.keep, n),
                lambda: generating.variations,
            )
            for n in range(VARIATIONS)
        ],
        [
            Command(
                "plan",
                "&Write steps",
                "Ctrl+P",
                session.planning.plan,
                lambda: document.plan.description.strip(),
            ),
            Command(
                "live",
                "&Live preview",
                "Ctrl+Shift+L",
                lambda: generating.set_live(not settings.live),
                checked=lambda: settings.live,
            ),
            Command(
                "loop",
                "Make a l&oop",
                "",
                lambda: session.edit(edits.looped, not document.plan.loop),
                checked=lambda: document.plan.loop,
            ),
        ],
        [
            Command("weights", "Choose weig&hts…", "", weights),
            Command(
                "shipped",
                "Use the shipped weights",
                "",
                lambda: generating.load(None),
                lambda: settings.weights,
            ),
        ],
    ]


def take_menu(window: Window) -> Menu:
    session, document = window.session, window.session.document

    def some() -> Take | None:
        return document.state.take(document.state.shown)

    def mark(star: bool = False, note: bool = False) -> None:
        if take := some():
            text = dialogs.ask_text(window, take.title, "Note", take.note) if note else take.note
            if text is not None:
                document.mark_take(take, take.starred != star, text)

    def go(by: int) -> None:
        takes = document.state.takes
        place = next((n for n, take in enumerate(takes) if take is some()), len(takes))
        document.show_take(takes[min(max(place + by, 0), len(takes) - 1)])

    def overlaid() -> bool:
        return session.overlay is not None

    def delete() -> None:
        if take := some():
            document.delete_take(take)

    return [
        [
            Command(
                "newer", "&Newer take", "Ctrl+PgUp", lambda: go(1), lambda: document.state.takes
            ),
            Command(
                "older", "&Older take", "Ctrl+PgDown", lambda: go(-1), lambda: document.state.takes
            ),
        ],
        [
            Command(
                "keep", "&Keep the draft", "K", mark, lambda: some() and not document.state.shown
            ),
            Command(
                "star",
                "&Star",
                "S",
                lambda: mark(star=True),
                some,
                lambda: getattr(some(), "starred", False),
            ),
            Command("note", "No&te…", "N", lambda: mark(note=True), some),
            Command(
                "overlay",
                "O&verlay on the others",
                "O",
                lambda: session.set_overlay(None if overlaid() else document.state.motion),
                some,
                overlaid,
            ),
        ],
        [Command("delete_take", "&Delete take", "Shift+Del", delete, some)],
    ]
