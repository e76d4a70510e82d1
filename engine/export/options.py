"""What can be chosen in an export. Quick to import."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from engine.errors import FineMotionError
from engine.json_fields import check_keys


@dataclass(frozen=True)
class Preset:
    """A program's conventions. A format that fixes its units and axes, as glTF does, keeps them."""

    title: str
    suffix: str  # the format that suits it best
    naming: str = "ours"  # a key of `engine.formats.bone_names.NAMINGS`
    units: str | None = None
    up: str | None = None
    root: str = ""  # a bone that is always there under the hips
    clock: str = "exact"  # see `engine.formats.fbx_keys`


PRESETS = {
    "standard": Preset("Standard", ".bvh", clock="both"),
    "blender": Preset("Blender", ".fbx", units="m", clock="blender"),
    "maya": Preset("Maya", ".fbx", units="cm"),
    "unity": Preset("Unity", ".fbx", "humanoid", units="m"),
    "unreal": Preset("Unreal", ".fbx", "unreal", units="cm", up="z", root="root"),
    "godot": Preset("Godot", ".glb", "humanoid", units="m", root="Root"),
    "mixamo": Preset("Mixamo", ".fbx", "mixamo", units="cm"),
}
UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}  # metres in each
UP_AXES = {"y": "Y up", "z": "Z up"}
ROOT_MOTIONS = {"keep": "On the hips", "in_place": "In place", "root_bone": "On a root bone"}


def _is(value: object, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


@dataclass(frozen=True)
class ExportOptions:
    """Plain values that JSON can hold. Those that a format has no use for are left out of it."""

    preset: str = "standard"
    fps: float | None = None  # None is the clip's own
    units: str | None = None  # None is the preset's, or else the format's
    up: str | None = None
    steps: tuple[int, int] | None = None  # the zero-based places of the first and the last
    root_motion: str = "keep"
    loop: bool = False
    mirror: bool = False
    t_pose: bool = False  # on an extra frame, before the motion
    mesh: bool = False  # the skinned mannequin; a character always brings its own

    def __post_init__(self) -> None:
        tables: dict[str, Mapping[str, object]] = {"preset": PRESETS, "root_motion": ROOT_MOTIONS}
        tables |= {"units": UNITS, "up": UP_AXES}
        for name, table in tables.items():
            if (value := getattr(self, name)) is not None or name not in ("units", "up"):
                check_keys([str(value)], list(table), name.replace("_", " "))
        for name in ("loop", "mirror", "t_pose", "mesh"):
            if not isinstance(getattr(self, name), bool):
                raise FineMotionError(f"{name} must be true or false")
        if self.fps is not None and not _is(self.fps, Real):
            raise FineMotionError("fps must be a number")
        if self.steps is not None:
            places = tuple(self.steps) if isinstance(self.steps, list | tuple) else ()
            if len(places) != 2 or not all(_is(place, Integral) for place in places):
                raise FineMotionError("steps must be the places of the first and the last step")
            if not 0 <= places[0] <= places[1]:
                raise FineMotionError(
                    "the range of steps must run forwards, from the first or later"
                )
            object.__setattr__(self, "steps", places)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> ExportOptions:
        """From names and values, such as `dataclasses.asdict` gives."""
        check_keys(list(values), [each.name for each in fields(cls)], "export option")
        return cls(**values)
