"""FBX scenes: our skeleton, its bind pose and one take. Centimetres, Y up."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from engine.formats.fbx_binary import Node, Value, fields, pack
from engine.motion.clip import Clip
from engine.motion.rotations import euler_curves
from engine.motion.skeleton import HIPS_HEIGHT, JOINT, NAMES, OFFSETS, PARENTS, TIPS

_CENTIMETRES = 100.0
_TICKS_PER_SECOND = 46_186_158_000
_TAKE = "Motion"
_ORDER = "xyz"  # FBX's default, so no importer has to honour a RotationOrder
_SCENE_ROOT = np.int64(0)
_DOCUMENT = np.int64(1_000_000)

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

# Where an object's class differs from the name of its node.
_CLASSES = {
    "AnimationStack": "AnimStack",
    "AnimationLayer": "AnimLayer",
    "AnimationCurveNode": "AnimCurveNode",
    "AnimationCurve": "AnimCurve",
}


@dataclass
class _Scene:
    """Objects are a flat list with ids. Connections make the hierarchy."""

    objects: list[Node] = field(default_factory=list)
    connections: list[Node] = field(default_factory=list)

    def add(self, kind: str, name: str, subtype: str, children: list[Node]) -> np.int64:
        uid = _DOCUMENT + 1 + len(self.objects)
        label = f"{name}\x00\x01{_CLASSES.get(kind, kind)}"
        self.objects.append(Node(kind, [uid, label, subtype], children))
        return uid

    def connect(self, child: np.int64, parent: np.int64, to_property: str = "") -> None:
        link: list[Value] = (
            ["OP", child, parent, to_property] if to_property else ["OO", child, parent]
        )
        self.connections.append(Node("C", link))


def _properties(*rows: tuple[Value, ...]) -> Node:
    """Each row is a name, two type names, flags ("A" for animatable) and the value."""
    return Node("Properties70", children=[Node("P", row) for row in rows])


def _integer(name: str, value: int) -> tuple[Value, ...]:
    return name, "int", "Integer", "", value


def _double(name: str, value: float) -> tuple[Value, ...]:
    return name, "double", "Number", "", float(value)


def _time(name: str, ticks: int) -> tuple[Value, ...]:
    return name, "KTime", "Time", "", np.int64(ticks)


def _add_bone(scene: _Scene, name: str, parent: np.int64, offset_cm: np.ndarray) -> np.int64:
    transform = _properties(
        ("InheritType", "enum", "", "", 1),
        _integer("DefaultAttributeIndex", 0),
        ("Lcl Translation", "Lcl Translation", "", "A", *offset_cm),
        ("Lcl Rotation", "Lcl Rotation", "", "A", 0.0, 0.0, 0.0),
        ("Lcl Scaling", "Lcl Scaling", "", "A", 1.0, 1.0, 1.0),
    )
    body = [*fields(Version=232), transform, *fields(Shading=True, Culling="CullingOff")]
    bone = scene.add("Model", name, "LimbNode", body)
    scene.connect(bone, parent)
    scene.connect(scene.add("NodeAttribute", name, "LimbNode", fields(TypeFlags="Skeleton")), bone)
    return bone


def _add_skeleton(scene: _Scene) -> list[np.int64]:
    """Adds the joints, their tips and the bind pose, and gives the ids of the 22 joints."""
    names = [*NAMES, *(f"{name}_End" for name in TIPS)]
    parents = [*PARENTS, *(JOINT[name] for name in TIPS)]
    offsets = np.array([(0.0, HIPS_HEIGHT, 0.0), *OFFSETS[1:], *TIPS.values()]) * _CENTIMETRES
    world = np.tile(np.eye(4), (len(names), 1, 1))  # with the translation in the last row
    bones: list[np.int64] = []
    for bone, (name, parent, offset) in enumerate(zip(names, parents, offsets, strict=True)):
        bones.append(_add_bone(scene, name, bones[parent] if bone else _SCENE_ROOT, offset))
        world[bone, 3, :3] = offset + (world[parent, 3, :3] if bone else 0)
    pose = fields(Type="BindPose", Version=100, NbPoseNodes=len(bones)) + [
        Node("PoseNode", children=fields(Node=uid, Matrix=matrix))
        for uid, matrix in zip(bones, world, strict=True)
    ]
    scene.add("Pose", "T-pose", "BindPose", pose)
    return bones[: len(NAMES)]


def _add_curves(scene: _Scene, name: str, ticks: np.ndarray, values: np.ndarray) -> np.int64:
    """Adds a curve for each axis of `values` [frames, 3], and gives the id of their group."""
    curves = dict(zip(("d|X", "d|Y", "d|Z"), values.T, strict=True))
    defaults = _properties(*((axis, "Number", "", "A", keys[0]) for axis, keys in curves.items()))
    group = scene.add("AnimationCurveNode", name, "", [defaults])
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
        scene.connect(scene.add("AnimationCurve", "", "", curve), group, axis)
    return group


def _add_animation(scene: _Scene, joints: list[np.int64], clip: Clip, ticks: np.ndarray) -> None:
    span = _properties(
        _time("LocalStart", 0),
        _time("LocalStop", ticks[-1]),
        _time("ReferenceStart", 0),
        _time("ReferenceStop", ticks[-1]),
    )
    stack = scene.add("AnimationStack", _TAKE, "", [span])
    layer = scene.add("AnimationLayer", "BaseLayer", "", [])
    scene.connect(layer, stack)

    angles = euler_curves(clip.local_rotations, _ORDER).astype(float)
    tracks = [(joints[0], "T", "Lcl Translation", clip.root.astype(float) * _CENTIMETRES)]
    tracks += [(uid, "R", "Lcl Rotation", angles[:, joint]) for joint, uid in enumerate(joints)]
    for uid, name, animated, values in tracks:
        group = _add_curves(scene, name, ticks, values)
        scene.connect(group, layer)
        scene.connect(group, uid, animated)


def _global_settings(fps: float, stop: int) -> Node:
    settings = _properties(
        _integer("UpAxis", 1),
        _integer("UpAxisSign", 1),
        _integer("FrontAxis", 2),
        _integer("FrontAxisSign", 1),
        _integer("CoordAxis", 0),
        _integer("CoordAxisSign", 1),
        _integer("OriginalUpAxis", 1),
        _integer("OriginalUpAxisSign", 1),
        _double("UnitScaleFactor", 1),  # centimetres in one unit
        _double("OriginalUnitScaleFactor", 1),
        ("TimeMode", "enum", "", "", _TIME_MODES.get(fps, _CUSTOM_TIME_MODE)),
        _time("TimeSpanStart", 0),
        _time("TimeSpanStop", stop),
        _double("CustomFrameRate", fps),
    )
    return Node("GlobalSettings", children=[*fields(Version=1000), settings])


def _documents() -> Node:
    active = _properties(
        ("SourceObject", "object", "", ""), ("ActiveAnimStackName", "KString", "", "", _TAKE)
    )
    document = Node("Document", [_DOCUMENT, "", "Scene"], [active, *fields(RootNode=_SCENE_ROOT)])
    return Node("Documents", children=[*fields(Count=1), document])


def _definitions(objects: list[Node]) -> Node:
    """Autodesk's reader loads only the kinds of object that are counted here."""
    counts = Counter(["GlobalSettings", *(node.name for node in objects)])
    kinds = [Node("ObjectType", [kind], fields(Count=count)) for kind, count in counts.items()]
    return Node("Definitions", children=fields(Version=100, Count=counts.total()) + kinds)


def _takes(stop: int) -> Node:
    """The older list of animations, from which Autodesk's import dialogs read names and spans."""
    span = [np.int64(0), np.int64(stop)]
    take = [*fields(FileName=f"{_TAKE}.tak"), Node("LocalTime", span), Node("ReferenceTime", span)]
    return Node("Takes", children=[*fields(Current=_TAKE), Node("Take", [_TAKE], take)])


def encode(clip: Clip) -> bytes:
    """Binary FBX 7.4, with a key on every frame."""
    # 29.97 means 30 / 1.001, and keys must fall on the frames of the rate that the file names.
    fps = next((rate for rate in _TIME_MODES if abs(clip.fps / rate - 1) < 5e-5), clip.fps)
    ticks = np.round(np.arange(len(clip)) * (_TICKS_PER_SECOND / fps)).astype(np.int64)
    scene = _Scene()
    _add_animation(scene, _add_skeleton(scene), clip, ticks)
    sections = [
        _global_settings(fps, ticks[-1]),
        _documents(),
        Node("References", children=[]),
        _definitions(scene.objects),
        Node("Objects", children=scene.objects),
        Node("Connections", children=scene.connections),
        _takes(ticks[-1]),
    ]
    return pack(sections, creator="FineMotion Studio")
