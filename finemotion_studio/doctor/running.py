"""Each check runs in a child process, which a broken driver or library may crash or hang."""

import json
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import NamedTuple

from finemotion_studio.doctor.finding import REINSTALL, Finding, first_line
from finemotion_studio.system import missing_packages

MOST_SECONDS = 120.0  # a first import of torch from a slow disk takes a good part of this
_MARK = "findings: "  # libraries may print too


class Check(NamedTuple):
    subject: str
    module: str  # its `check()` yields findings
    remedy: str  # if it fails, crashes or hangs


def _window_remedy() -> str:
    if missing := missing_packages():
        return f"Install these system packages (Debian's names): {' '.join(missing)}."
    return (
        "Check that the display can be reached, and update the graphics driver. "
        "`finemotion generate` needs neither."
    )


def checks() -> list[Check]:
    remedies = {
        "Device": "Update the GPU's driver or install PyTorch again; until then use --device cpu.",
        "OpenGL": _window_remedy(),
        "Models": REINSTALL,
        "Planner": "Unlock the system keyring if it asks; otherwise install the program again.",
    }
    return [Check(each, f"{__package__}.{each.lower()}", how) for each, how in remedies.items()]


def run(check: Check, most_seconds: float = MOST_SECONDS) -> list[Finding]:
    # -P: an `engine` or `assets` of the user's, in the working folder, must not hide ours.
    command = [sys.executable, "-P", "-m", __name__, *check]
    try:
        child = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=most_seconds
        )
    except subprocess.TimeoutExpired:
        problem = f"the check did not end within {most_seconds:g} seconds"
    else:
        _, mark, rest = child.stdout.decode(errors="replace").rpartition(_MARK)
        if mark:
            return [Finding(*each) for each in json.loads(rest.partition("\n")[0])]
        said = child.stderr.decode(errors="replace").strip().splitlines()
        problem = f"the check crashed with status {child.returncode}"
        if said:
            problem = (
                said[-1].removeprefix("finemotion: ").removesuffix("; run `finemotion doctor`")
            )
    return [Finding("fault", check.subject, problem, check.remedy)]


def examine() -> Iterator[Finding]:
    with ThreadPoolExecutor() as pool:
        for findings in pool.map(run, checks()):
            yield from findings


def _answer(check: Check) -> None:
    """In the child."""
    findings = []
    try:
        for finding in import_module(check.module).check():
            findings.append(finding)
    except Exception as error:
        problem = f"{type(error).__name__}: {first_line(error)}"
        findings.append(Finding("fault", check.subject, problem, check.remedy))
    print(_MARK + json.dumps(findings), flush=True)


if __name__ == "__main__":
    _answer(Check(*sys.argv[1:]))
