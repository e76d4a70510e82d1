"""The planner's settings."""

from collections.abc import Callable
from urllib.parse import urlsplit

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLineEdit, QPushButton, QWidget

from engine.errors import FineMotionError
from engine.planning import DEFAULT_MODEL, choose_planner
from engine.planning.gpt import GptPlanner
from engine.planning.server import OPENAI_URL, origin_of
from finemotion_studio import keys
from finemotion_studio.session import Session
from finemotion_studio.views import theme
from finemotion_studio.views.dialogs import ok_or_cancel
from finemotion_studio.views.labels import plain_label, sentence
from finemotion_studio.worker import Worker

_KINDS = {
    "auto": "GPT if a key or base URL is set",
    "builtin": "Built in, with no network",
    "gpt": "GPT",
}
_ABOUT = (
    "A key typed here goes into the system keyring, for this server alone. One in OPENAI_API_KEY "
    "or FINEMOTION_PLANNER_KEY comes first. GPT is sent your descriptions and steps."
)


class PlannerDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("Planner settings")
        self.setMinimumWidth(480)
        self._settings, self.worker = session.settings, Worker(self)
        self.kind = QComboBox()
        for kind, title in _KINDS.items():
            self.kind.addItem(title, kind)
        self.kind.setCurrentIndex(max(0, self.kind.findData(self._settings.planner)))
        self.model = QLineEdit(self._settings.planner_model, placeholderText=DEFAULT_MODEL)
        self.url = QLineEdit(self._settings.base_url, placeholderText=OPENAI_URL)
        self.key = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.key.setPlaceholderText(
            "Leave empty to keep the stored one" * self._settings.key_stored
        )
        self.test, self.forget = (
            QPushButton(t, autoDefault=False) for t in ("&Test the connection", "&Forget the key")
        )
        self.forget.setEnabled(self._settings.key_stored)
        self.outcome = plain_label()
        self.outcome.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.outcome.setAlignment(Qt.AlignmentFlag.AlignTop)
        form = QFormLayout(self)
        for title, field in (
            ("&Planner", self.kind),
            ("&Model", self.model),
            ("Base &URL", self.url),
            ("&Key", self.key),
        ):
            form.addRow(title, field)
        form.addRow(plain_label(_ABOUT, f"color: {theme.DIM}"))
        form.addRow(self.forget, self.test)
        form.addRow(self.outcome)
        form.addRow(ok_or_cancel(self))
        self.finished.connect(lambda: self.worker.close(0))
        self.test.clicked.connect(self._test)
        self.forget.clicked.connect(self._forget)

    def _say(self, message: str, colour: str = theme.WARNING) -> None:
        self.outcome.setStyleSheet(f"color: {colour}")
        self.outcome.setText(sentence(message))

    def _ask(self, job: Callable[[str], str], then: Callable[[], None] = lambda: None) -> None:
        """`job` is given the server's origin. A keyring or a server may be slow to answer."""
        url = self.url.text().strip()

        def checked() -> str:
            origin = origin_of(url)
            if "@" in urlsplit(url).netloc or urlsplit(url).query:
                raise FineMotionError(
                    "the base URL is saved as plain text, so it cannot hold a password or a query"
                )
            return job(origin)

        def done(said: str) -> None:
            self._say(said, "#7cc66a")
            then()

        self._say("Waiting…", theme.DIM)
        self.worker.submit(checked, done, self._say)

    def _test(self) -> None:
        model, url, typed = (field.text().strip() for field in (self.model, self.url, self.key))
        stored = self._settings.key_stored

        def job(origin: str) -> str:
            planner = choose_planner(
                "gpt", model, url, lambda _: typed or (keys.stored(origin) if stored else "")
            )
            assert isinstance(planner, GptPlanner)
            planner.check()
            return f"Connected: {planner.name} answered."

        self._ask(job)

    def _forget(self) -> None:
        def job(origin: str) -> str:
            keys.store(origin, "")
            return f"No key is stored for {origin}."

        self._ask(job)

    def accept(self) -> None:
        typed = self.key.text().strip()

        def job(origin: str) -> str:
            if typed:
                keys.store(origin, typed)
            return ""

        def save() -> None:
            settings = self._settings
            settings.planner, settings.planner_model = self.kind.currentData(), model
            settings.base_url, settings.key_stored = url, settings.key_stored or bool(typed)
            self.key.clear()
            QDialog.accept(self)

        model, url = self.model.text().strip(), self.url.text().strip()
        self._ask(job, save)
