"""Other people's programs reading our files. `.ci/run` installs them all and forbids skipping."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engine.motion import kinematics

_HERE = Path(__file__).parent
_VALIDATOR = Path(sys.prefix) / "node_modules" / "gltf-validator"
_UFBX_PYTHON = Path(sys.prefix) / "ufbx" / "bin" / "python"
_VALIDATE = """
const [validator, ...files] = process.argv.slice(1);
Promise.all(files.map(file => require(validator).validateBytes(require("fs").readFileSync(file))))
    .then(reports => console.log(JSON.stringify(reports.map(report => report.issues.messages))));
"""


def need(present, what):
    if not present:
        (pytest.fail if os.environ.get("FINEMOTION_NEEDS_READERS") else pytest.skip)(f"no {what}")


def _results(paths, suffix):
    return {Path(p).name: json.loads(Path(f"{p}.{suffix}").read_text()) for p in paths}


def blender(requests):
    """By file name. `halves` has the bones [bones, 3] on every half frame, in our space."""
    program = shutil.which("blender")
    need(program, "Blender")
    script = ["--python-exit-code", "1", "-P", _HERE / "blender_reader.py"]
    command = [program, "-b", "-t", "1", "--factory-startup", *script, "--", json.dumps(requests)]
    # Debian's Blender takes the first Python on the path for its own.
    subprocess.run(command, check=True, env=os.environ | {"PATH": os.defpath})
    return _results([request["path"] for request in requests], "blender")


def ufbx(paths):
    """The same, in metres and the file's axes."""
    need(_UFBX_PYTHON.exists(), "ufbx")
    subprocess.run([_UFBX_PYTHON, _HERE / "ufbx_reader.py", *paths], check=True)
    results = _results(paths, "ufbx")
    for found in results.values():
        names, local = found["names"], np.array(found["local"])
        parents = [names.index(name) if name else -1 for name in found["parents"]]
        offsets = local[..., :3] * found["unit"]
        world = kinematics.to_world(Rotation.from_quat(local[..., 3:]).as_matrix(), parents)
        root = offsets[:, next(parent for parent in parents if parent >= 0)]
        found["halves"] = kinematics.positions(root, world, parents, offsets)
    return results


def gltf_complaints(paths):
    """The errors and warnings of Khronos's validator, for each file."""
    need(shutil.which("node") and _VALIDATOR.exists(), "glTF validator")
    reports = json.loads(subprocess.check_output(["node", "-e", _VALIDATE, _VALIDATOR, *paths]))
    return [[message for message in report if message["severity"] < 2] for report in reports]
