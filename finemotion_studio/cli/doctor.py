"""`finemotion doctor`: what works on this machine, and what to do about what does not."""

import platform
from argparse import Namespace
from typing import Any
lazy from importlib.metadata import version

lazy from finemotion_studio import folders
lazy from finemotion_studio.doctor.running import examine


def _doctor(_: Namespace) -> int:
    system = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    print(f"{folders.NAME} {version('finemotion-studio')} ({system})")
    print(f"Settings: {folders.settings_file()}\nAutosaves: {folders.autosaves()}\n", flush=True)
    faults = 0
    for finding in examine():
        print(finding, flush=True)
        faults += finding.level == "fault"
    print(f"\n{faults or 'No'} fault{'s' * (faults != 1)} found.")
    return int(faults > 0)


def add_commands(commands: Any) -> None:
    summary = "check the device, OpenGL, the models and the planner"
    commands.add_parser("doctor", help=summary, description=summary).set_defaults(run=_doctor)
