#!/usr/bin/env python3
"""Set up whatever is missing, then run FineMotion Studio from this folder.

python3 start.py                  open the Studio
python3 start.py generate ...     any `finemotion` command
python3 start.py --test           run the tests
python3 start.py --setup          only install, with the development tools
"""

import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

from finemotion_studio.system import missing_packages

OLDEST = (3, 15)
ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install_system_libraries(testing):
    missing = missing_packages()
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


def is_usable():
    """Whether the environment is whole, and of a Python that is new enough."""
    check = [PYTHON, "-c", f"import sys, pip; sys.exit(sys.version_info < {OLDEST})"]
    return PYTHON.exists() and not subprocess.call(check, stderr=subprocess.DEVNULL)


def install_project(testing):
    """Does nothing if this pyproject.toml has been installed already."""
    wanted = (ROOT / "pyproject.toml").read_bytes()
    stamps = [VENV / "installed-dev"] + [VENV / "installed"] * (not testing)
    if any(stamp.exists() and stamp.read_bytes() == wanted for stamp in stamps):
        return
    print(f"Installing into {VENV}. The first time takes a few minutes.", flush=True)
    if not is_usable():
        venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
    project = ".[dev]" if testing else ".[video]"
    if subprocess.call([PYTHON, "-m", "pip", "install", "--editable", project], cwd=ROOT):
        sys.exit("The install failed; pip's message is above. Run this again to retry.")
    stamps[-1].write_bytes(wanted)


def main(arguments):
    if sys.version_info < OLDEST:
        sys.exit("FineMotion Studio needs Python {}.{} or newer.".format(*OLDEST))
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
    # -P: an `engine` or `assets` of the user's, in the working folder, must not hide ours.
    command = [PYTHON, "-P", "-m", *module]
    if os.name == "nt":
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the command's to handle
        return subprocess.call(command)
    return os.execv(PYTHON, command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("The install was interrupted. Run this again to finish it.")
