"""Correcting which of a character's bones follows each of our joints."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLabel,
    QVBoxLayout,
    QWidget,
)

from engine.motion.skeleton import NAMES, SIDES, side_of
from finemotion_studio.session import Session
from finemotion_studio.views import theme
from finemotion_studio.views.labels import plain_label, sentence


class BonesDialog(QDialog):
    """Each change shows in the viewport at once, and is remembered for that file."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("Bones")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._bones = (
            session,
            session.casting.character.bone_names if session.casting.character else (),
        )
        self.boxes = {name: QComboBox() for name in NAMES}
        self.problem = plain_label(style=f"color: {theme.WARNING}")
        grid = QGridLayout()
        for column, side in enumerate(("", *SIDES)):
            for row, name in enumerate(name for name in NAMES if side_of(name) == side):
                box = self.boxes[name]
                box.setAccessibleName(name)
                box.addItems(["(none)", *self._bones])
                box.setMinimumContentsLength(14)
                box.setSizeAdjustPolicy(
                    QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
                )
                box.activated.connect(self._remap)
                grid.addWidget(QLabel(name), row, 2 * column)
                grid.addWidget(box, row, 2 * column + 1)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        automatic = buttons.addButton("&Automatic", QDialogButtonBox.ButtonRole.ResetRole)
        automatic.clicked.connect(lambda: session.casting.map_bones(None))
        layout = QVBoxLayout(self)
        layout.addLayout(grid)
        layout.addWidget(self.problem)
        layout.addWidget(buttons)
        session.looked.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        character = self._session.casting.character
        if not character or character.bone_names != self._bones:
            self.reject()
            return
        self.problem.setText(sentence(character.problem or ""))
        for name, box in self.boxes.items():
            bone = character.mapping.get(name)
            box.setCurrentIndex(1 + self._bones.index(bone) if bone in self._bones else 0)

    def _remap(self) -> None:
        chosen = {name: b.currentText() * bool(b.currentIndex()) for name, b in self.boxes.items()}
        self._session.casting.map_bones(chosen)
