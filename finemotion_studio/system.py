"""What a window needs of the system. Standard library only: start.py runs it before installing."""

import os
import sys

_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
# What Qt's wheels expect of a Linux system, and the Debian or Ubuntu package of each.
_LIBRARIES = {
    "dbus-1": "libdbus-1-3",
    "EGL": "libegl1",
    "fontconfig": "libfontconfig1",
    "GL": "libgl1",
    "glib-2.0": "libglib2.0-0",
    "xcb-cursor": "libxcb-cursor0",
    "xcb-icccm": "libxcb-icccm4",
    "xcb-keysyms": "libxcb-keysyms1",
    "xcb-shape": "libxcb-shape0",
    "xkbcommon-x11": "libxkbcommon-x11-0",
}


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, _DISPLAYS))


def missing_packages() -> "list[str]":  # noqa: UP037
    """By their names in Debian and Ubuntu. Windows and macOS need none."""
    from ctypes.util import find_library

    if sys.platform != "linux":
        return []
    return [package for name, package in _LIBRARIES.items() if not find_library(name)]
