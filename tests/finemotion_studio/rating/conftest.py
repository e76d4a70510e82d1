import argparse

import pytest
from PySide6.QtCore import Qt
from shiboken6 import isValid

from finemotion_studio.cli import study
from finemotion_studio.rating.launch import open_panel
from finemotion_studio.viewer.renderer import renderer
from tests.finemotion_studio.rating.raters import press


@pytest.fixture
def command(capsys):
    """Runs `finemotion study`, and gives what it printed."""
    parser = argparse.ArgumentParser()
    study.add_commands(parser.add_subparsers())

    def command(*words):
        options = parser.parse_args(["study", *map(str, words)])
        assert not options.run(options)
        return capsys.readouterr().out

    return command


@pytest.fixture
def sit(qtbot, themed):
    """Opens the panel, gives a name and starts."""
    if not renderer():
        pytest.skip("rating needs OpenGL")
    opened = []

    def sit(path, name="A"):
        opened.append(panel := open_panel(path))
        qtbot.waitExposed(panel)
        panel.activateWindow()
        qtbot.waitUntil(panel.isActiveWindow)
        press(panel, name, Qt.Key.Key_Return)
        return panel

    yield sit
    for panel in filter(isValid, opened):
        panel.close()
