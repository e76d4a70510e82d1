"""A step's key poses and route, as JSON."""

from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from engine.controls import MOST_POINTS, KeyPose, Route, check_pose_count
from engine.errors import FineMotionError, located
from engine.json_fields import check_keys, text_field
from engine.script import Step
lazy from engine.formats import load

CONTROL_KEYS = ("path", "facing", "poses")


def controls_to_json(step: Step) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if step.route:
        fields |= {"path": step.route.points, "facing": step.route.facing}
    if step.poses:
        fields["poses"] = [asdict(pose) for pose in step.poses]
    return fields


def route_from_json(fields: dict[str, Any]) -> Route | None:
    if fields.get("path") not in (None, []):
        if isinstance(fields["path"], list) and len(fields["path"]) > MOST_POINTS:
            raise FineMotionError(f"its path has more points than the limit of {MOST_POINTS}")
        return Route(fields["path"], fields.get("facing"))
    if fields.get("facing") is not None:
        raise FineMotionError('"facing" needs a "path" to arrive by')
    return None


def poses_from_json(fields: dict[str, Any], folder: Path | None) -> tuple[KeyPose, ...]:
    """A pose is given by its numbers, or as a frame of a BVH file in `folder`."""
    items = fields.get("poses") or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise FineMotionError('"poses" must be a list such as [{"file": "pose.bvh", "frame": 0}]')
    check_pose_count(len(items))  # before any of their files is read
    if not items:
        return ()

    poses, clip_of = [], cache(load)
    for place, item in enumerate(items, 1):
        with located(f"pose {place}"):
            from_file = folder is not None and "rotations" not in item
            check_keys(
                list(item), ("at", *(("file", "frame") if from_file else ("height", "rotations")))
            )
            at = item.get("at", 1.0)
            if folder is None or not from_file:
                poses.append(KeyPose(at, item.get("height"), item.get("rotations")))
            elif name := text_field(item, "file"):
                if min(name) < " " or len(name.splitlines()) > 1:
                    raise FineMotionError(f"{name[:80]!r} is no file's name; write \\ as /")
                poses.append(clip_of(folder / name).key_pose(item.get("frame", 0), at))
            else:
                raise FineMotionError('it needs a "file"')
    return tuple(poses)
