"""The objects of an FBX scene, their properties and the connections between them."""

import re
from dataclasses import dataclass, field

import numpy as np

from engine.formats.fbx_binary import Node, Value, fields

SCENE_ROOT = np.int64(0)
DOCUMENT = np.int64(1_000_000)
Row = tuple[Value, ...]  # a name, two type names, flags ("A" animatable, "U" the user's), a value

# Where an object's class differs from the name of its node.
_CLASSES = {
    "AnimationStack": "AnimStack",
    "AnimationLayer": "AnimLayer",
    "AnimationCurveNode": "AnimCurveNode",
    "AnimationCurve": "AnimCurve",
}


def plain(name: str) -> str:
    """Without the control characters that part an object's name from its class."""
    return re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", name)


def properties(*rows: Row) -> Node:
    return Node("Properties70", children=[Node("P", row) for row in rows])


def integer(name: str, value: int) -> Row:
    return name, "int", "Integer", "", value


def double(name: str, value: float) -> Row:
    return name, "double", "Number", "", float(value)


def time(name: str, ticks: int, flags: str = "") -> Row:
    return name, "KTime", "Time", flags, np.int64(ticks)


def stored(matrix: np.ndarray) -> np.ndarray:
    """A [4, 4] transform as FBX lists it, with the translation last."""
    return matrix.T.ravel()


@dataclass
class Objects:
    """Objects are a flat list with ids. Connections make the hierarchy."""

    nodes: list[Node] = field(default_factory=list)
    connections: list[Node] = field(default_factory=list)

    def add(self, kind: str, name: str, subtype: str, children: list[Node]) -> np.int64:
        uid = DOCUMENT + 1 + len(self.nodes)
        role = "SubDeformer" if subtype == "Cluster" else _CLASSES.get(kind, kind)
        self.nodes.append(Node(kind, [uid, f"{plain(name)}\x00\x01{role}", subtype], children))
        return uid

    def add_model(self, name: str, subtype: str, parent: np.int64, *rows: Row) -> np.int64:
        settings = properties(
            ("InheritType", "enum", "", "", 1), integer("DefaultAttributeIndex", 0), *rows
        )
        body = [*fields(Version=232), settings, *fields(Shading=True, Culling="CullingOff")]
        model = self.add("Model", name, subtype, body)
        self.connect(model, parent)
        return model

    def connect(self, child: np.int64, parent: np.int64, to_property: str = "") -> None:
        link: list[Value] = (
            ["OP", child, parent, to_property] if to_property else ["OO", child, parent]
        )
        self.connections.append(Node("C", link))
