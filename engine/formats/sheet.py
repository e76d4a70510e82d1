"""Contact sheets: a clip as a row of stick figures. Needs no display."""

import io
import unicodedata
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from engine.motion import kinematics
from engine.motion.clip import Clip
from engine.motion.mannequin import SIDE_COLOURS
from engine.motion.rotations import about_y, heading
from engine.motion.skeleton import JOINT, side_of

_CELL = (110, 190)  # pixels
_PIXELS_PER_METRE = 66
_CAMERA_TURN = np.radians(50)  # seen from the front right
_MOST_POSES = 60
_SMOOTHING = 2


def caption(name: str) -> str:
    """On one line and without accents, for which Pillow's own font draws boxes."""
    parts = unicodedata.normalize("NFKD", " ".join(name.split()))
    return "".join(part for part in parts if not unicodedata.combining(part))


def strip(clip: Clip, poses: int, title: str = "", start_s: float = 0) -> Image.Image:
    """`poses` evenly spaced figures on a floor grid; left limbs blue, right orange; red nose."""
    width, height = (side * _SMOOTHING for side in _CELL)
    image = Image.new("RGB", (width * poses, height), "white")
    draw = ImageDraw.Draw(image)
    world = clip.world_rotations()
    bones, gaze = kinematics.bone_ends(clip.root, world), world[:, JOINT["Head"], :, 2]
    camera = about_y(_CAMERA_TURN - heading(clip.local_rotations[:, 0], clip.fps)[0])
    screen = np.array([[1, 0], [0, -0.97], [0, 0.22]]) * _PIXELS_PER_METRE * _SMOOTHING
    grid = np.mgrid[-1:2, -1:2].reshape(2, -1).T * 0.5
    for cell, frame in enumerate(np.linspace(0, len(clip) - 1, poses).round().astype(int)):
        centre, origin = clip.root[frame] * (1, 0, 1), ((cell + 0.5) * width, 0.88 * height)
        floor = np.insert(grid, 1, 0, axis=1) + np.round(centre * 2) / 2
        for point in (floor - centre) @ camera.T @ screen + origin:
            draw.circle(tuple(point), 1.2 * _SMOOTHING, fill="#999")
        seen = (bones[frame] - centre) @ camera.T
        for shadow in seen * (1, 0, 1) @ screen + origin:
            draw.line(shadow.ravel().tolist(), "#ddd", 2 * _SMOOTHING)
        for joint in seen[:, :, 2].mean(axis=1).argsort():
            ends, name = seen[joint] @ screen + origin, kinematics.BONE_OWNERS[joint]
            colour = SIDE_COLOURS[side_of(name)] if side_of(name) else "#333"
            draw.line(ends.ravel().tolist(), colour, 3 * _SMOOTHING)
            if name == "Head":
                draw.circle(tuple(ends.mean(axis=0)), 6 * _SMOOTHING, fill=colour)
                nose = np.outer((0.08, 0.17), gaze[frame]) @ camera.T @ screen + ends.mean(axis=0)
                draw.line(nose.ravel().tolist(), "#c01c28", 2 * _SMOOTHING)
        time = frame / clip.fps
        step = next((s.step.name for s in reversed(clip.spans) if s.start_s <= time), "")
        corner = (cell * width + 4, height - 12 * _SMOOTHING)
        label = f"{start_s + time:.1f} {caption(step)[:15]}"
        draw.text(corner, label, "#555", font_size=10 * _SMOOTHING)
    draw.text((4, 2), title, "black", font_size=12 * _SMOOTHING)
    return image.reduce(_SMOOTHING)


def stack(strips: Sequence[Image.Image]) -> Image.Image:
    return Image.fromarray(np.concatenate([np.asarray(row) for row in strips]))


def png(image: Image.Image) -> bytes:
    content = io.BytesIO()
    image.save(content, "PNG")
    return content.getvalue()


def encode(clip: Clip) -> bytes:
    """A PNG with about four poses a second, twelve a row."""
    rows = int(np.clip(np.ceil(clip.seconds / 3), 1, _MOST_POSES // 12))
    long, row = strip(clip, 12 * rows), 12 * _CELL[0]
    return png(stack([long.crop((n * row, 0, (n + 1) * row, _CELL[1])) for n in range(rows)]))
