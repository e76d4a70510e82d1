"""The numbers that the network sees for each frame, declared once in `FIELDS`.

Everything turns with the body's heading, so pieces of motion join without being aligned. A bone is
given by where it points, not by its rotation against its parent, so errors do not add up along a
limb. Arms are relative to the chest, so they can be moved from one body to another.
"""

from dataclasses import dataclass

import numpy as np
from scipy.integrate import cumulative_trapezoid

from engine.motion import contacts, kinematics
from engine.motion.clip import Clip
from engine.motion.rotations import about_y, between, heading, unit
from engine.motion.skeleton import BONES, HIPS_HEIGHT, JOINT, MIRRORED, NAMES, PARENTS, SIDES
from engine.motion.solver import aim

FPS = 15.0
PARTS = ("path", "legs", "trunk", "LeftArm", "RightArm")  # what can be given as known, by frame


@dataclass(frozen=True)
class Field:
    name: str
    part: str
    width: int
    scale: float  # large for what the eye minds most; the model settles those first
    relative_to: str = ""  # for a direction: a joint, or "" for the heading


def _bone(
    joint: str, part: str, scale: float, roll: float = 0, relative_to: str = ""
) -> list[Field]:
    """Where the bone points and, unless it only swings, where its cross axis does."""
    rolls = [Field(f"{joint}.roll", part, 3, roll, relative_to)] if roll else []
    return [Field(joint, part, 3, scale, relative_to), *rolls]


def _side(side: str) -> list[Field]:
    arm = side + "Arm"
    return [
        *_bone(side + "Shoulder", arm, 1.5, 0, "Spine2"),
        *_bone(side + "Arm", arm, 2.5, 0.8, "Spine2"),
        *_bone(side + "ForeArm", arm, 2.2, 0, "Spine2"),
        *_bone(side + "Hand", arm, 0.8, 0, side + "ForeArm"),
        *_bone(side + "UpLeg", "legs", 4.0, 1.0),
        *_bone(side + "Leg", "legs", 4.0),
        *_bone(side + "Foot", "legs", 2.0, 1.0),
    ]


FIELDS = (
    Field("turn", "path", 1, 2.5),  # radians a second
    Field("velocity", "path", 2, 3.0),  # m/s, leftward and forward
    Field("height", "legs", 1, 14.0),
    Field("contacts", "legs", 4, 1.0),
    *_bone("Hips", "legs", 2.0, 2.0),
    *_bone("Spine", "trunk", 1.5, 1.0),
    *_bone("Spine1", "trunk", 1.5, 1.0),
    *_bone("Spine2", "trunk", 2.5, 2.0),
    *_bone("Neck", "trunk", 1.0, 0, "Spine2"),
    *_bone("Head", "trunk", 1.0, 1.0, "Spine2"),
    *(field for side in SIDES for field in _side(side)),
)
_DIRECTIONS = [field for field in FIELDS if field.name.partition(".")[0] in JOINT]
_WIDTHS = [field.width for field in FIELDS]
WIDTH = sum(_WIDTHS)
COLUMNS = {
    field.name: slice(int(stop) - field.width, int(stop))
    for field, stop in zip(FIELDS, np.cumsum(_WIDTHS), strict=True)
}
PART_OF_COLUMN = np.repeat([PARTS.index(field.part) for field in FIELDS], _WIDTHS)
RATES = np.equal(PART_OF_COLUMN, PARTS.index("path"))  # the columns that scale with playing speed
POSE = np.repeat([field.part != "path" and field.name != "contacts" for field in FIELDS], _WIDTHS)
SCALES = np.repeat([field.scale for field in FIELDS], _WIDTHS)
_BY_NAME = {field.name: field for field in FIELDS}


def _rest_axis(name: str) -> np.ndarray:
    """The direction, in its joint's own frame, that a field follows."""
    joint, _, roll = name.partition(".")
    if not roll:
        return unit(BONES[JOINT[joint]])
    return np.array([0.0, 0.0, 1.0] if "Arm" in joint else [1.0, 0.0, 0.0])


def _centre() -> np.ndarray:
    """Standing with the arms down, which the features put at zero."""
    centre = np.zeros(WIDTH)
    centre[COLUMNS["height"]], centre[COLUMNS["contacts"]] = HIPS_HEIGHT, 0.5
    for field in _DIRECTIONS:
        hangs = field.name.endswith("Arm")
        centre[COLUMNS[field.name]] = (0, -1, 0) if hangs else _rest_axis(field.name)
    return centre


def _mirroring() -> tuple[np.ndarray, np.ndarray]:
    order, signs = np.arange(WIDTH), np.ones(WIDTH, dtype=np.float32)
    signs[[COLUMNS["turn"].start, COLUMNS["velocity"].start]] = -1
    order[COLUMNS["contacts"]] = np.roll(order[COLUMNS["contacts"]], 2)
    for field in _DIRECTIONS:
        joint, dot, roll = field.name.partition(".")
        twin = COLUMNS[NAMES[MIRRORED[JOINT[joint]]] + dot + roll]
        order[COLUMNS[field.name]] = np.arange(twin.start, twin.stop)
        points_left = roll and _rest_axis(field.name)[0]  # and so it must in the mirror too
        signs[COLUMNS[field.name]] = (1, -1, -1) if points_left else (-1, 1, 1)
    return order, signs


_CENTRE = _centre()
_MIRROR_ORDER, _MIRROR_SIGNS = _mirroring()


def columns_of(*joints: str) -> np.ndarray:
    """[WIDTH] flags of the directions whose joints' names begin with one of `joints`."""
    return np.repeat([field.name.startswith(joints) for field in FIELDS], _WIDTHS)


def arm_columns(side: str) -> np.ndarray:
    """[WIDTH] flags of the "left" or "right" arm, or of both."""
    arms = [n for n, part in enumerate(PARTS) if part.endswith(f"{side.title()}Arm")]
    return np.isin(PART_OF_COLUMN, arms)


def overlaid_columns(side: str, head: bool) -> np.ndarray:
    """[WIDTH] flags of what an action takes over: the head, one arm, or both and the head."""
    return (columns_of("Neck", "Head") & (head or not side)) | (arm_columns(side) & (not head))


def mirror(features: np.ndarray) -> np.ndarray:
    """[..., WIDTH] features of the same motion with left and right exchanged."""
    return features[..., _MIRROR_ORDER] * _MIRROR_SIGNS


def encode(clip: Clip) -> np.ndarray:
    """[frames, WIDTH] features at the clip's own frame rate."""
    world = clip.world_rotations()
    radians = heading(world[:, 0], clip.fps)
    facing = about_y(radians)
    velocity = np.einsum("fi,fij->fj", np.gradient(clip.root, axis=0) * clip.fps, facing)
    values = [
        np.gradient(radians)[:, None] * clip.fps,
        velocity[:, [0, 2]],
        clip.root[:, [1]],
        contacts.planted(kinematics.positions(clip.root, world), clip.fps),
    ]
    for field in _DIRECTIONS:
        reference = world[:, JOINT[field.relative_to]] if field.relative_to else facing
        direction = world[:, JOINT[field.name.partition(".")[0]]] @ _rest_axis(field.name)
        values.append(np.einsum("fi,fij->fj", direction, reference))
    return ((np.hstack(values) - _CENTRE) * SCALES).astype(np.float32)


def decode(features: np.ndarray, fps: float) -> tuple[Clip, np.ndarray]:
    """A clip that starts at the origin facing +Z, and its [frames, 4] foot contacts."""
    values = features / SCALES + _CENTRE
    facing = about_y(cumulative_trapezoid(values[:, COLUMNS["turn"].start], dx=1 / fps, initial=0))
    velocity = np.einsum("fij,fj->fi", facing[:, :, [0, 2]], values[:, COLUMNS["velocity"]])
    root = cumulative_trapezoid(velocity, dx=1 / fps, axis=0, initial=0)
    root[:, [1]] = values[:, COLUMNS["height"]]

    world = np.empty((len(values), len(NAMES), 3, 3))

    def direction(name: str) -> np.ndarray:
        joint = _BY_NAME[name].relative_to
        reference = world[:, JOINT[joint]] if joint else facing
        return np.einsum("fij,fj->fi", reference, values[:, COLUMNS[name]])

    for joint, name in enumerate(NAMES):
        parent, roll = world[:, PARENTS[joint]], f"{name}.roll"
        if roll in COLUMNS:
            world[:, joint] = aim(BONES[joint], _rest_axis(roll), direction(name), direction(roll))
        elif name in COLUMNS:
            world[:, joint] = between(parent @ BONES[joint], direction(name)) @ parent
        else:
            world[:, joint] = parent
    return Clip(root, kinematics.to_local(world), fps), values[:, COLUMNS["contacts"]].clip(0, 1)
