"""The project file: a zip of JSON and raw numbers. Autosave keeps the same entries in a folder."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from engine.errors import FineMotionError
from engine.files import check_version, write_bytes
from engine.script import MOST_STEPS, Script, Step, check_text
from engine.step_files import step_from_json, step_to_json
from finemotion_studio.project.state import CHANNELS, Motion, Plan, State, Take

SUFFIX = ".finemotion"
VERSION = 1
MOST_BYTES = 4_000_000_000
LARGEST_SEED = 999_999
_MAIN = "project.json"
Seen = dict[str, tuple[object, Step]]


def _json(value: object) -> bytes:
    return json.dumps(value).encode()


def _plan_to_json(plan: Plan) -> dict[str, Any]:
    steps = [
        {"id": s.id, "on": s.id not in plan.off, "locked": s.id in plan.locked, **step_to_json(s)}
        for s in plan.steps
    ]
    keys = ("description", "loop", "author", "planned_from")
    return {**{key: getattr(plan, key) for key in keys}, "steps": steps}


def _about(motion: Motion) -> bytes:
    plan = _plan_to_json(motion.plan)
    return _json({"plan": plan, "edges": motion.edges, "seed": motion.seed, "model": motion.model})


def _entries(state: State) -> dict[str, Callable[[], bytes]]:
    """Each entry's content, the main one last. All the others never change."""
    entries: dict[str, Callable[[], bytes]] = {}
    for take in state.takes:
        entries[f"{take.motion.id}.json"] = partial(_about, take.motion)
        entries[f"{take.motion.id}.f32"] = take.motion.channels.tobytes
    keys = ("number", "starred", "note", "based_on")
    main = {
        "version": VERSION,
        "plan": _plan_to_json(state.plan),
        "takes": [{"id": t.motion.id, **{k: getattr(t, k) for k in keys}} for t in state.takes],
        "shown": state.shown,
        "seed": state.seed,
    }
    return entries | {_MAIN: partial(_json, main)}


def _field[Value](fields: Any, key: str, kind: type[Value]) -> Value:
    if type(value := fields[key]) is not kind:
        raise ValueError(f"{key} has the wrong type")
    if isinstance(value, str):
        check_text(value, key)
    return value


def _id(fields: Any) -> str:
    if not re.fullmatch("[0-9a-f]{32}", fields["id"]):
        raise ValueError("an id is malformed")
    return fields["id"]


def _step(row: Any, seen: Seen) -> Step:
    """Most takes share most of their steps, so each is read only once."""
    fields = {key: value for key, value in row.items() if key not in ("id", "on", "locked")}
    if seen.get(row["id"], [None])[0] != fields:
        seen[row["id"]] = fields, replace(step_from_json(fields, None), id=_id(row))
    return seen[row["id"]][1]


def _plan(fields: Any, seen: Seen) -> Plan:
    rows = _field(fields, "steps", list)[: MOST_STEPS + 1]
    steps = tuple(_step(row, seen) for row in rows)
    if len({step.id for step in steps}) < len(steps):
        raise ValueError("two steps share an id")
    if steps:
        Script("", steps)  # checks the limits
    return Plan(
        _field(fields, "description", str),
        steps,
        frozenset(row["id"] for row in rows if not _field(row, "on", bool)),
        frozenset(row["id"] for row in rows if _field(row, "locked", bool)),
        _field(fields, "loop", bool),
        _field(fields, "author", str),
        _field(fields, "planned_from", str),
    )


def _take(fields: Any, read: Callable[[str], bytes], seen: Seen) -> Take:
    about = json.loads(read(f"{_id(fields)}.json"))
    channels = np.frombuffer(read(f"{fields['id']}.f32"), "<f4").reshape(-1, CHANNELS)
    plan, edges = _plan(about["plan"], seen), tuple(_field(about, "edges", list))
    fits = len(edges) == len(plan.active) + 1 > 1 and (edges[0], edges[-1]) == (
        0,
        len(channels) - 1,
    )
    if not fits or not all(type(a) is type(b) is int and a < b for a, b in pairwise(edges)):
        raise ValueError("a take's steps do not fit its motion")
    turns = channels[:, 3:].reshape(len(channels), -1, 4)
    sizes = np.einsum("fjq,fjq->fj", turns, turns)
    if not (np.abs(channels[:, :3]).max() < 1e6 and 0.98 < sizes.min() <= sizes.max() < 1.02):
        raise ValueError("a take's motion holds impossible numbers")
    seed, model = _field(about, "seed", int), _field(about, "model", str)
    return Take(
        Motion(plan, channels, edges, seed, model, fields["id"]),
        _field(fields, "number", int),
        _field(fields, "starred", bool),
        _field(fields, "note", str),
        _field(fields, "based_on", int),
    )


@contextmanager
def _undamaged(name: Path | str) -> Iterator[None]:
    try:
        yield
    except (LookupError, FileNotFoundError) as error:
        raise FineMotionError(f"{name} is damaged: a part of it is missing") from error
    except (FineMotionError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise FineMotionError(f"{name} is damaged: {str(error)[:120]}") from error


def _state(read: Callable[[str], bytes], name: Path | str) -> State:
    with _undamaged(name):
        main = json.loads(read(_MAIN))
        version = _field(main, "version", int)
    check_version(version, VERSION, name)
    with _undamaged(name):
        seen: Seen = {}
        takes = tuple(_take(fields, read, seen) for fields in _field(main, "takes", list))
        if len({take.number for take in takes}) < len(takes):
            raise ValueError("two takes share a number")
        if not 0 <= (seed := _field(main, "seed", int)) <= LARGEST_SEED:
            raise ValueError("the seed is out of range")
        return State(_plan(main["plan"], seen), takes, _field(main, "shown", int), seed)


def save_project(state: State, path: Path) -> None:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, make in _entries(state).items():
            # Motion hardly shrinks, and would take far longer to save.
            method = zipfile.ZIP_DEFLATED if name.endswith(".json") else zipfile.ZIP_STORED
            archive.writestr(name, make(), method)
    write_bytes(path, content.getvalue())


def load_project(path: Path) -> State:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
                raise FineMotionError(
                    f"{path} holds more than the limit of {MOST_BYTES / 1e9:g} GB"
                )
            return _state(archive.read, path)
    except OSError as error:
        raise FineMotionError(f"cannot read {path}: {error.strerror or 'it is damaged'}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise FineMotionError(f"{path} is damaged, or is not a FineMotion project") from error


def save_folder(state: State, folder: Path) -> None:
    """Writes only what is new. At every moment the folder holds a whole project."""
    entries = _entries(state)
    there = {path.name for pattern in ("*.json", "*.f32") for path in folder.glob(pattern)}
    for name, make in entries.items():
        if name == _MAIN or name not in there:
            write_bytes(folder / name, make())
    for name in there - entries.keys():
        (folder / name).unlink(missing_ok=True)


def load_folder(folder: Path) -> State | None:
    """None if nothing was saved in it."""
    if not (folder / _MAIN).exists():
        return None
    return _state(lambda name: (folder / name).read_bytes(), f"the autosave in {folder}")
