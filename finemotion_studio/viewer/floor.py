"""What is painted on the floor: the grid, and lines such as the root's trail."""

import numpy as np

from engine.motion.mesh import rgb
from finemotion_studio.viewer.camera import Camera
from finemotion_studio.viewer.renderer import BACKGROUND, Paint

_CELLS = 12  # either way


def line(points: np.ndarray, colour: str, camera: Camera, weight: float = 1.0) -> Paint:
    """A ribbon through [points, 2] places. Seen edge on, it stands up to stay visible."""
    cells = np.round(points / 0.04)  # a figure that stands would make the ribbon flicker about
    points = points[np.r_[True, (cells[1:-1] != cells[:-2]).any(axis=1), True]]
    ahead = np.gradient(points, axis=0)
    across = ahead[:, ::-1] * (1, -1) / np.linalg.norm(ahead, axis=1, keepdims=True).clip(1e-9)
    across = np.insert(across, 1, 0, axis=1) if camera.pitch else np.array([0.0, 1, 0])
    middles, half = np.insert(points, 1, 0, axis=1), across * weight * 0.007 * camera.half_height
    positions = np.stack([middles - half, middles + half], axis=1).reshape(-1, 3)
    corners = np.arange(len(positions) - 2)[:, None] + (0, 1, 2)
    return Paint(positions, corners, np.broadcast_to(rgb(colour), positions.shape))


def _cell_size(camera: Camera) -> float:
    """Half a metre, or from afar one, five or more."""
    return next((size for size in (0.5, 1, 5, 10) if camera.half_height < 6 * size), 50.0)


def grid(camera: Camera) -> Paint:
    """It fades away from the camera's target. The lines through the origin are coloured."""
    size, middle = _cell_size(camera), camera.target[[0, 2]]
    ticks = np.arange(-_CELLS, _CELLS + 1)
    crossings = (np.dstack(np.meshgrid(ticks, ticks)) + np.round(middle / size)) * size
    lines = np.vstack([crossings, crossings.swapaxes(0, 1)])
    colours = np.tile(rgb("#575d69"), (*lines.shape[:2], 1))
    colours[(lines[..., 1] == 0).all(axis=1)] = rgb("#9a5558")
    colours[(lines[..., 0] == 0).all(axis=1)] = rgb("#52739f")
    fade = (np.linalg.norm(lines - middle, axis=-1, keepdims=True) / ((_CELLS - 1) * size)).clip(
        0, 1
    )
    colours += (rgb(BACKGROUND) - colours) * fade
    starts = np.arange(fade.size).reshape(lines.shape[:2])[:, :-1].reshape(-1, 1)
    positions = np.insert(lines, 1, 0, axis=-1).reshape(-1, 3)
    return Paint(positions, np.c_[starts, starts + 1], colours.reshape(-1, 3))
