"""Pictures of a shaded figure on a floor, from a camera that follows it. Needs no display."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scipy.ndimage import gaussian_filter1d

from engine.formats import raster
from engine.formats.scene import Scene
from engine.formats.sheet import caption
from engine.motion.mesh import Mesh
from engine.motion.rotations import about_y, heading, unit

_SMOOTHING = 2  # the figure is drawn this many times larger
_SHADOW_SHRINK = 2
_TURN, _TILT = np.radians(-35), np.radians(12)  # from the figure's front right, looking down
_FOCAL = 1.9  # picture heights
_SUN = unit(np.array([-0.45, 0.8, 0.55]))  # as the camera stands
FLOOR_COLOURS = np.linspace((30, 33, 40), (80, 86, 100), 64).round().astype(np.uint8)
_TILE = 0.5  # metres


class Picture(NamedTuple):
    floor: np.ndarray  # [rows, columns], places in `FLOOR_COLOURS`
    figure: Image.Image  # with its caption, and transparent elsewhere

    def whole(self) -> Image.Image:
        image = Image.fromarray(self.floor)
        image.putpalette(FLOOR_COLOURS.tobytes())
        image = image.convert("RGB")
        image.paste(self.figure, mask=self.figure)
        return image


class _Camera:
    """It keeps its height and direction, so each pixel's place on the floor is found once."""

    def __init__(self, size: tuple[int, int], turn: float, top: float) -> None:
        self.size, self.yaw = size, about_y(turn)
        cos, sin = np.cos(_TILT), np.sin(_TILT)
        self.axes = self.yaw @ np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]])
        self.eye = np.array([0, 0.46 * top, 0]) + self.axes[:, 2] * 1.32 * top * _FOCAL
        self.focal = _FOCAL * size[1]
        rows, columns = np.mgrid[: size[1], : size[0]] + 0.5
        rays = np.dstack([columns - size[0] / 2, size[1] / 2 - rows, 0 * rows - self.focal])
        rays = rays @ self.axes.T
        floor = (self.eye + rays * self.eye[1] / (-rays[..., 1:2]).clip(1))[..., [0, 2]]
        lit = np.exp(-((np.linalg.norm(floor, axis=2) / (2.2 * top)) ** 2))
        blur = np.hypot(*np.gradient(floor, axis=(0, 1))).clip(1e-4)
        self.lit = lit.astype(np.float32)
        self.tiles = np.moveaxis(floor / _TILE, 2, 0).astype(np.float32, order="C")
        self.sharpness = np.moveaxis(2 * _TILE / blur, 2, 0).astype(np.float32, order="C")

    def project(self, points: np.ndarray, zoom: float) -> np.ndarray:
        """[n, 3] pixels and nearness, of points measured from the spot that the camera follows."""
        seen = (points - self.eye) @ self.axes
        nearness = 1 / (-seen[:, 2:]).clip(0.05)
        pixels = seen[:, :2] * (1, -1) * self.focal * nearness + np.divide(self.size, 2)
        return np.hstack([pixels * zoom - 0.5, nearness])

    def floor(self, spot: np.ndarray, shadow: np.ndarray) -> np.ndarray:
        """Chequered, and fading into the sky. `shadow` is [rows, columns] from 0 to 255."""
        across = (self.tiles + (spot[[0, 2], None, None] / _TILE % 2).astype(np.float32)) / 2
        squares = ((np.abs(across - np.floor(across) - 0.5) - 0.25) * 2 * self.sharpness).clip(
            -1, 1
        )
        light = self.lit * (0.88 + 0.1 * squares[0] * squares[1]) * (1 - shadow / np.float32(330))
        return (light * (len(FLOOR_COLOURS) - 1) + 0.5).astype(np.uint8)


def _shadow(camera: _Camera, mesh: Mesh, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    sun = camera.yaw @ _SUN
    flat = camera.project(points - points[:, 1:2].clip(0) * sun / sun[1], 1 / _SHADOW_SHRINK)
    width, height = (side // _SHADOW_SHRINK for side in camera.size)
    sunny = mesh.triangles[(normals @ sun)[mesh.triangles].max(axis=1) > 0]
    columns, rows, _ = raster.fragments(flat[:, :2], sunny, (width, height))
    mask = np.zeros((height, width), np.uint8)
    mask[rows, columns] = 255
    soft = Image.fromarray(mask).filter(ImageFilter.GaussianBlur(height / 200))
    return np.asarray(soft.resize(camera.size, Image.Resampling.BILINEAR))


def _figure(camera: _Camera, mesh: Mesh, points: np.ndarray, normals: np.ndarray) -> Image.Image:
    sun, view = camera.yaw @ _SUN, camera.axes[:, 2]
    light = 0.5 + 0.1 * normals[:, 1] + 0.45 * (normals @ sun).clip(0) + 0.08 * normals @ view
    gloss = 0.13 * (normals @ unit(sun + view)).clip(0) ** 16
    rim = 0.16 * (1 - (normals @ view).clip(0, 1)) ** 3
    colours = 255 * (mesh.colours * light[:, None] + (gloss + rim)[:, None])
    size = (camera.size[0] * _SMOOTHING, camera.size[1] * _SMOOTHING)
    image = raster.shade(camera.project(points, _SMOOTHING), colours, mesh.triangles, size)
    return Image.frombuffer("RGBa", size, image, "raw", "RGBa", 0, 1).reduce(_SMOOTHING)


def pictures(scene: Scene, size: tuple[int, int]) -> Iterator[Picture]:
    """One for each frame of the first take, captioned with its step. The scene needs a skin."""
    assert scene.skin
    take, mesh, armature = scene.takes[0], scene.skin.mesh, scene.armature
    fps, markers, skinning = take.clip.fps, take.markers(), armature.skinning(take)
    joints = armature.posed(take)[0]
    hips = joints[:, max(take.moves)] * (1, 0, 1)
    # Smoothing only what departs from the straight line keeps the figure centred at both ends.
    line = np.linspace(hips[0], hips[-1], len(hips))
    spots = line + gaussian_filter1d(hips - line, 0.3 * fps, axis=0, mode="wrap")
    top = max(np.ptp(mesh.positions[:, 1]), 0.95 * joints[..., 1].max())
    camera = _Camera(size, heading(take.clip.local_rotations[:, 0], fps)[0] + _TURN, top)
    font = ImageFont.load_default(size[1] / 20)
    for frame, (transforms, spot) in enumerate(zip(skinning, spots, strict=True)):
        points, normals = mesh.posed(transforms)
        body = mesh, points - spot, unit(normals)
        figure = _figure(camera, *body).convert("RGBA")
        step = next((m.name for m in reversed(markers) if m.start_s <= frame / fps + 1e-6), "")
        corner = (0.05 * size[1], 0.9 * size[1])
        ImageDraw.Draw(figure).text(corner, caption(step)[:48], "#e8eaee", font)
        yield Picture(camera.floor(spot, _shadow(camera, *body)), figure)
