"""The figures and lines that show a motion on one frame."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine.motion import mannequin
from finemotion_studio.project.state import Motion
from finemotion_studio.viewer import floor
from finemotion_studio.viewer.camera import Camera
from finemotion_studio.viewer.renderer import Figure, Scene
lazy from engine.characters import Character

_ONIONS = {-12: 0.14, -6: 0.28, 6: 0.28, 12: 0.14}  # frames away, and opacity
_EARLIER, _LATER, _OVERLAY = "#e5735c", "#62c98d", "#e8c85a"
_TRAIL_REACH = 600  # frames either way
_CHUNK = 150  # frames that are put on a character at a time


@dataclass
class Look:
    skeleton: bool = False
    onions: bool = False
    trail: bool = True
    character: Character | None = None


@lru_cache(16)
def _on_character(character: Character, motion: Motion, chunk: int) -> np.ndarray:
    """Planting its feet needs some motion on either side."""
    first = max(0, chunk * _CHUNK - 30)
    return character.skinning(motion.frames(first, (chunk + 1) * _CHUNK + 30))[
        chunk * _CHUNK - first :
    ]


def figure(
    motion: Motion | None, frame: int, look: Look, opacity: float = 1, tint: str = ""
) -> Figure:
    """With no motion, the rest pose."""
    mesh = mannequin.bones() if look.skeleton else mannequin.mannequin()
    if motion is None:
        return Figure(mesh, mannequin.skinning(mannequin.REST_ROOT, mannequin.REST_ROTATIONS))
    frame = min(frame, len(motion) - 1)
    if look.character and not look.character.problem and not look.skeleton:
        skinning = _on_character(look.character, motion, frame // _CHUNK)[frame % _CHUNK]
        return Figure(look.character.mesh, skinning, opacity, tint)
    pose = motion.frames(frame, frame + 1)
    return Figure(mesh, mannequin.skinning(pose.root[0], pose.local_rotations[0]), opacity, tint)


def ground_point(motion: Motion | None, frame: int) -> np.ndarray:
    """Where the figure is, without the sway of its stride."""
    if motion is None:
        return np.zeros(3)
    return motion.root[(frame + np.arange(-9, 10)).clip(0, len(motion) - 1)].mean(axis=0) * (
        1,
        0,
        1,
    )


def scene(
    motion: Motion | None, frame: int, look: Look, camera: Camera, overlay: Motion | None = None
) -> Scene:
    made = Scene(camera, [floor.grid(camera)], [figure(motion, frame, look)])
    for each, colour in ((overlay, _OVERLAY), (motion, "#a9b0bd")):
        if each and look.trail:
            middle = min(frame, len(each) - 1)
            near = each.root[max(0, middle - _TRAIL_REACH) : middle + _TRAIL_REACH]
            made.paint.append(floor.line(near[:, [0, 2]], colour, camera))
    if motion and look.onions:
        made.figures += [
            figure(motion, frame + away, look, opacity, _EARLIER if away < 0 else _LATER)
            for away, opacity in _ONIONS.items()
            if 0 <= frame + away < len(motion)
        ]
    if overlay and overlay is not motion:
        made.figures.append(figure(overlay, frame, look, 0.5, _OVERLAY))
    return made


def portrait(motion: Motion) -> Scene:
    """The pose that is least like the take's usual one, seen from in front of it."""
    every = max(1, len(motion) // 60)
    turns = np.abs(motion.channels[::every, 7:])
    frame = every * int(np.square(turns - np.median(turns, axis=0)).sum(axis=1).argmax())
    _, y, _, w = motion.channels[frame, 3:7]
    camera = Camera(distance=3.7)
    camera.yaw += float(np.degrees(2 * np.arctan2(y, w)))
    camera.target = camera.target + motion.root[frame] * (1, 0, 1)
    return Scene(camera, [], [figure(motion, frame, Look())])
