"""The skeleton in OpenGL: drag to orbit, middle-drag to pan, scroll to zoom."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph.opengl as gl
from pyqtgraph import Transform3D, Vector
from PySide6.QtGui import QColor

from engine.motion import kinematics
from engine.motion.skeleton import HIPS_HEIGHT, JOINT, NAMES, side_of

if TYPE_CHECKING:
    from engine.motion.clip import Clip

_TO_VIEW = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])  # pyqtgraph has Z up
_COLOURS = {"Left": "#4d9bff", "Right": "#ff8a3d", "": "#dfe3ea"}
_RADII = {"Hips": 0.05, "Spine": 0.06, "Head": 0.085, "UpLeg": 0.052, "Leg": 0.04, "Toe": 0.022}
_LIMB_RADIUS = 0.03
_SIDES = 10  # of a bone's cross-section


def _bone_mesh() -> tuple[np.ndarray, np.ndarray]:
    """A rounded spindle from z = 0 to 1: [vertices, 3] and [triangles, 3]."""
    sphere = gl.MeshData.sphere(rows=8, cols=_SIDES)
    vertices = sphere.vertexes().copy()
    vertices[:, 2] = 0.5 + 0.54 * np.sign(vertices[:, 2]) * np.abs(vertices[:, 2]) ** 0.55
    return vertices, sphere.faces()


def _placements(ends: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """[bones, 4, 4] transforms of the spindle onto [bones, 2, 3] ends."""
    along = ends[:, 1] - ends[:, 0]
    across = np.cross(along, np.eye(3)[np.abs(along).argmin(axis=1)])
    axes = [across, np.cross(along, across)]
    axes = [axis * (radii / np.linalg.norm(axis, axis=1))[:, None] for axis in axes]
    matrices = np.tile(np.eye(4), (len(ends), 1, 1))
    matrices[:, :3] = np.stack([*axes, along, ends[:, 0]], axis=-1)
    return matrices


class Viewport(gl.GLViewWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setBackgroundColor("#23262c")
        self.setCameraPosition(pos=Vector(0, 0, 0.9), distance=3.6, elevation=14, azimuth=-135)
        self.setMinimumSize(360, 300)
        self._grid = gl.GLGridItem(color=(255, 255, 255, 36))
        self._grid.setSize(30, 30)
        self._grid.setSpacing(0.5, 0.5)
        self._shadow = gl.GLLinePlotItem(
            mode="lines", color=(0, 0, 0, 0.55), glOptions="translucent"
        )
        self._trail = gl.GLLinePlotItem(color=(1, 1, 1, 0.35), glOptions="translucent")
        self._radii = np.array(
            [self._radius(n, name) for n, name in enumerate(kinematics.BONE_OWNERS)]
        )
        mesh = gl.MeshData(*_bone_mesh())
        self._bones = [
            gl.GLMeshItem(meshdata=mesh, color=QColor(_COLOURS[side_of(name)]), shader="shaded")
            for name in kinematics.BONE_OWNERS
        ]
        for item in (self._grid, self._shadow, self._trail, *self._bones):
            self.addItem(item)
        self._followed = np.zeros(3)
        self.show_frame(None, 0)

    @staticmethod
    def _radius(bone: int, name: str) -> float:
        part = name.removeprefix(side_of(name))
        found = (radius for start, radius in _RADII.items() if part.startswith(start))
        return next(found, _LIMB_RADIUS) if bone < len(JOINT) else _LIMB_RADIUS

    def show_frame(self, clip: "Clip | None", frame: int) -> None:
        """The camera travels with the figure. With no clip, it stands at rest."""
        if clip is None:
            path, pose = np.array([[0, HIPS_HEIGHT, 0]]), np.tile(np.eye(3), (len(NAMES), 1, 1))
        else:
            path, pose = clip.root[: frame + 1], clip.local_rotations[frame]
        ends = kinematics.bone_ends(path[-1], kinematics.to_world(pose)) @ _TO_VIEW.T
        for bone, matrix in zip(self._bones, _placements(ends, self._radii), strict=True):
            bone.setTransform(Transform3D(matrix))
        ground = path[-600:] * (1, 0, 1) @ _TO_VIEW.T
        self._shadow.setData(pos=ends.reshape(-1, 3) * (1, 1, 0))
        self._trail.setData(pos=ground)
        self._grid.resetTransform()
        self._grid.translate(*np.round(ground[-1]))
        self.pan(*(ground[-1] - self._followed))
        self._followed = ground[-1]
