#!/usr/bin/env python3
"""Set up whatever is missing, then run FineMotion Studio from this folder.

python3 start.py                  open the Studio
python3 start.py generate ...     any `finemotion` command
python3 start.py --test           run the tests
python3 start.py --setup          only install, with the development tools
"""

import os
import shutil
import subprocess
import sys
import venv
from ctypes.util import find_library
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# What Qt's wheels expect of a Linux system, and the Debian or Ubuntu package of each.
LIBRARIES = {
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


def install_system_libraries(testing):
    missing = [package for name, package in LIBRARIES.items() if not find_library(name)]
    if testing and not shutil.which("Xvfb"):
        missing += ["xvfb", "libgl1-mesa-dri"]
    if not missing:
        return
    print("The window needs these system packages:", *missing, flush=True)
    apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
    if not all(map(shutil.which, apt)):
        print("Install them, or your system's equivalents, if it does not open.", flush=True)
        return
    subprocess.call([*apt, "update", "-qq"])
    subprocess.call([*apt, "install", "-y", "-qq", *missing])


def install_project(testing):
    """Does nothing if this pyproject.toml has been installed already."""
    wanted = (ROOT / "pyproject.toml").read_bytes()
    stamps = [VENV / "installed-dev"] + [VENV / "installed"] * (not testing)
    if any(stamp.exists() and stamp.read_bytes() == wanted for stamp in stamps):
        return
    print(f"Installing into {VENV}. The first time takes a few minutes.", flush=True)
    if not PYTHON.with_name("pip" + PYTHON.suffix).exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    project = ".[dev]" if testing else ".[video]"
    if subprocess.call([PYTHON, "-m", "pip", "install", "--editable", project], cwd=ROOT):
        sys.exit("The install failed; pip's message is above. Run this again to retry.")
    stamps[-1].write_bytes(wanted)


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("FineMotion Studio needs Python 3.11 or newer.")
    mode = arguments[0] if arguments else ""
    testing = mode in ("--test", "--setup")
    if sys.platform == "linux" and (testing or not mode or Path(mode).suffix):
        install_system_libraries(testing)
    install_project(testing)
    if mode == "--setup":
        return 0
    if testing:
        os.chdir(ROOT)
    module = ["pytest", *arguments[1:]] if testing else ["finemotion_studio", *arguments]
    if os.name == "nt":
        return subprocess.call([PYTHON, "-m", *module])
    return os.execv(PYTHON, [PYTHON, "-m", *module])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
