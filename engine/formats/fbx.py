"""FBX scenes: an armature, its bind pose, a stack for each take, and perhaps a skin."""

from collections import Counter

import numpy as np

from engine.formats.fbx_binary import Node, fields, pack
from engine.formats.fbx_keys import ORDER, TICKS_PER_SECOND, Timing, euler_keys
from engine.formats.fbx_objects import (
    DOCUMENT,
    SCENE_ROOT,
    Objects,
    Row,
    double,
    integer,
    plain,
    properties,
    stored,
    time,
)
from engine.formats.fbx_skin import add_skin
from engine.formats.scene import Armature, Scene, Take
from engine.motion.rotations import euler_curves

# FbxTime::EMode, by frame rate. Any other rate is a custom one.
_TIME_MODES = {
    24 / 1.001: 13,
    24.0: 11,
    25.0: 10,
    30 / 1.001: 9,
    30.0: 6,
    48.0: 5,
    50.0: 4,
    60 / 1.001: 17,
    60.0: 3,
    72.0: 16,
    96.0: 15,
    100.0: 2,
    120.0: 1,
}
_CUSTOM_TIME_MODE = 14

_LINEAR_KEY = 0x104  # linear interpolation, automatic tangents
# Two slopes, two 16-bit tangent weights of a third (in 10,000ths), and no velocities.
_KEY_TANGENTS = np.array([0, 0, 3333 << 16 | 3333, 0], np.int32).view(np.float32)


def _add_bones(objects: Objects, armature: Armature) -> list[np.int64]:
    """Rest rotations are pre-rotations, so every bone's own angles are zero at rest."""
    orients = euler_curves(armature.rest_rotations[None], ORDER)[0]
    bones: list[np.int64] = []
    for bone, (name, parent) in enumerate(zip(armature.names, armature.parents, strict=True)):
        rows: list[Row] = [
            ("Lcl Translation", "Lcl Translation", "", "A", *armature.rest_offsets[bone]),
            ("Lcl Rotation", "Lcl Rotation", "", "A", 0.0, 0.0, 0.0),
            ("Lcl Scaling", "Lcl Scaling", "", "A", 1.0, 1.0, 1.0),
        ]
        if orients[bone].any():
            rows.append(("RotationActive", "bool", "", "", 1))
            rows.append(("PreRotation", "Vector3D", "Vector", "", *orients[bone]))
        uid = objects.add_model(name, "LimbNode", bones[parent] if bone else SCENE_ROOT, *rows)
        kind = objects.add("NodeAttribute", name, "LimbNode", fields(TypeFlags="Skeleton"))
        objects.connect(kind, uid)
        bones.append(uid)
    return bones


def _add_bind_pose(objects: Objects, matrices: dict[np.int64, np.ndarray]) -> None:
    pose = fields(Type="BindPose", Version=100, NbPoseNodes=len(matrices)) + [
        Node("PoseNode", children=fields(Node=uid, Matrix=stored(matrix)))
        for uid, matrix in matrices.items()
    ]
    objects.add("Pose", "Rest", "BindPose", pose)


def _add_curves(objects: Objects, name: str, ticks: np.ndarray, values: np.ndarray) -> np.int64:
    """Adds a curve for each axis of `values` [keys, 3], and gives the id of their group."""
    curves = dict(zip(("d|X", "d|Y", "d|Z"), values.T.astype(float), strict=True))
    defaults = properties(*((axis, "Number", "", "A", keys[0]) for axis, keys in curves.items()))
    group = objects.add("AnimationCurveNode", name, "", [defaults])
    for axis, keys in curves.items():
        curve = fields(
            Default=keys[0],
            KeyVer=4008,
            KeyTime=ticks,
            KeyValueFloat=keys.astype(np.float32),
            KeyAttrFlags=np.array([_LINEAR_KEY], np.int32),
            KeyAttrDataFloat=_KEY_TANGENTS,
            KeyAttrRefCount=np.array([len(ticks)], np.int32),
        )
        objects.connect(objects.add("AnimationCurve", "", "", curve), group, axis)
    return group


def _add_take(
    objects: Objects, armature: Armature, bones: list[np.int64], take: Take, timing: Timing
) -> None:
    settings = properties(
        time("LocalStart", 0),
        time("LocalStop", timing.stop),
        time("ReferenceStart", 0),
        time("ReferenceStop", timing.stop),
        *(
            time(f"Step {number}: {plain(name)}", round(start_s * TICKS_PER_SECOND), "U")
            for number, (name, start_s, _) in enumerate(take.markers(), 1)
        ),
    )
    stack = objects.add("AnimationStack", take.name, "", [settings])
    layer = objects.add("AnimationLayer", "BaseLayer", "", [])
    objects.connect(layer, stack)

    frames = np.arange(len(take.clip), dtype=float)
    turns = np.stack([armature.rest_rotations[b].T @ keys for b, keys in take.turns.items()], 1)
    angles = zip(take.turns, euler_keys(turns), strict=True)
    tracks = [(bone, "T", "Lcl Translation", (frames, keys)) for bone, keys in take.moves.items()]
    tracks += [(bone, "R", "Lcl Rotation", keys) for bone, keys in angles]
    for bone, name, animated, keys in tracks:
        group = _add_curves(objects, name, *timing.ticks(*keys))
        objects.connect(group, layer)
        objects.connect(group, bones[bone], animated)


def _global_settings(scene: Scene, fps: float, stop: int) -> Node:
    axes: list[Row] = []
    for name, ours in (("UpAxis", 1), ("FrontAxis", 2), ("CoordAxis", 0), ("OriginalUpAxis", 1)):
        axis = int(np.abs(scene.turn[:, ours]).argmax())
        axes += [integer(name, axis), integer(f"{name}Sign", round(scene.turn[axis, ours]))]
    settings = properties(
        *axes,
        double("UnitScaleFactor", 100 * scene.unit),  # centimetres in one unit
        double("OriginalUnitScaleFactor", 100 * scene.unit),
        ("TimeMode", "enum", "", "", _TIME_MODES.get(fps, _CUSTOM_TIME_MODE)),
        time("TimeSpanStart", 0),
        time("TimeSpanStop", stop),
        double("CustomFrameRate", fps),
    )
    return Node("GlobalSettings", children=[*fields(Version=1000), settings])


def _documents(take: str) -> Node:
    active = properties(
        ("SourceObject", "object", "", ""), ("ActiveAnimStackName", "KString", "", "", take)
    )
    document = Node("Document", [DOCUMENT, "", "Scene"], [active, *fields(RootNode=SCENE_ROOT)])
    return Node("Documents", children=[*fields(Count=1), document])


def _definitions(objects: list[Node]) -> Node:
    """Autodesk's reader loads only the kinds of object that are counted here."""
    counts = Counter(["GlobalSettings", *(node.name for node in objects)])
    kinds = [Node("ObjectType", [kind], fields(Count=count)) for kind, count in counts.items()]
    return Node("Definitions", children=fields(Version=100, Count=counts.total()) + kinds)


def _take_entry(name: str, stop: int) -> Node:
    """For the older list of animations, from which Autodesk's dialogs read names and spans."""
    span = [np.int64(0), np.int64(stop)]
    take = [*fields(FileName=f"{name}.tak"), Node("LocalTime", span), Node("ReferenceTime", span)]
    return Node("Take", [name], take)


def write(scene: Scene) -> bytes:
    """Binary FBX 7.4, with a key on every frame. The takes share one frame rate."""
    # 29.97 means 30 / 1.001, and keys must fall on the frames of the rate that the file names.
    fps = scene.takes[0].clip.fps
    fps = next((rate for rate in _TIME_MODES if abs(fps / rate - 1) < 5e-5), fps)
    objects, armature = Objects(), scene.armature
    bones = _add_bones(objects, armature)
    bound = dict(zip(bones, armature.rest_matrices(), strict=True))
    if scene.skin:
        bound[add_skin(objects, scene.skin, armature, bones)] = np.eye(4)
    _add_bind_pose(objects, bound)
    stops = {}
    for take in scene.takes:
        timing = Timing.of(len(take.clip), fps, scene.clock)
        _add_take(objects, armature, bones, take, timing)
        stops[plain(take.name)] = timing.stop
    first = next(iter(stops))
    sections = [
        _global_settings(scene, fps, max(stops.values())),
        _documents(first),
        Node("References", children=[]),
        _definitions(objects.nodes),
        Node("Objects", children=objects.nodes),
        Node("Connections", children=objects.connections),
        Node("Takes", children=[*fields(Current=first), *(_take_entry(*s) for s in stops.items())]),
    ]
    return pack(sections, creator="FineMotion Studio")
