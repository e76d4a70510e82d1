"""Making any clip run on from its end into its start."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from engine.errors import FineMotionError
from engine.motion import editing
from engine.motion.clip import Clip, Span, check_fps
from engine.motion.rotations import about_y

_LEAST_FRAMES = 4
_BLEND_S = (0.4, 1.2)  # on each side of the seam, for poses that are alike and far apart
_KINK_S = 0.25
_LEAST_TRAVEL = 0.25  # metres; a clip that ends nearer its start is brought back to it


def resampled_whole(clip: Clip, fps: float) -> Clip:
    """At another rate, and stretched by under half a frame so that its last pose is kept."""
    check_fps(fps)
    frames = round(clip.seconds * fps)
    if not frames or fps == clip.fps:
        return clip.resampled(fps)
    stretch = frames / fps / clip.seconds
    spans = tuple(Span(s.step, s.start_s * stretch, s.end_s * stretch) for s in clip.spans)
    return replace(clip, fps=clip.fps / stretch, spans=spans).resampled(fps)


def _between(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    return Rotation.from_matrix(end @ start.swapaxes(-1, -2)).as_rotvec()


def _facing_as_it_began(clip: Clip) -> Clip:
    """Steers the whole path a little on every frame, so the steps still follow the body."""
    ending = editing.moved_to(editing.cut(clip, len(clip) - 1, len(clip) - 1), clip, 0, 0)
    missing = _between(clip.local_rotations[-1, 0], ending.local_rotations[0, 0])[1]
    steer, local = about_y(np.linspace(0, missing, len(clip))), clip.local_rotations.copy()
    local[:, 0] = steer @ local[:, 0]
    strides = np.einsum("fij,fj->fi", steer[1:], np.diff(clip.root, axis=0))
    return replace(clip, root=np.vstack([clip.root[0], strides]).cumsum(0), local_rotations=local)


def _shares(frames: int, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """[frames] curves that fade out `reach` frames from the seam.

    The first undoes a jump there and is otherwise smooth. The second undoes a change of speed.
    """
    reach, place = min(reach, (frames - 1) / 2), np.arange(frames)
    from_seam = np.where(2 * place < frames - 1, place, place - (frames - 1))
    fade = (1 - np.abs(from_seam) / reach).clip(0)
    half = fade / 2
    jump = half**3 * (10 - 15 * half + 6 * half**2) * np.where(2 * place < frames - 1, -1, 1)
    return jump, fade**3 * reach / 6


def seamless(clip: Clip) -> Clip:
    """The last pose becomes the first, and is reached at the speed at which that one is left.

    It ends facing as it began. A clip that travels still travels.
    """
    if len(clip) < _LEAST_FRAMES:
        raise FineMotionError(f"a loop needs at least {_LEAST_FRAMES} frames, not {len(clip)}")
    clip = _facing_as_it_began(clip)
    positions, local = clip.joint_positions(), clip.local_rotations.copy()
    apart = np.linalg.norm(np.subtract(*(positions - clip.root[:, None])[[0, -1]]), axis=1).max()
    jump, _ = _shares(len(clip), np.interp(apart, (0.1, 0.8), _BLEND_S) * clip.fps)
    _, kink = _shares(len(clip), max(_KINK_S * clip.fps, 2))

    def turn(shares: np.ndarray, vectors: np.ndarray) -> None:
        near = shares != 0
        change = Rotation.from_rotvec(shares[near, None, None] * vectors).as_matrix()
        local[near] = change @ local[near]

    turn(jump, _between(local[-1], local[0]))
    turn(kink, _between(local[0], local[1]) - _between(local[-2], local[-1]))
    gap = clip.root[0] - clip.root[-1]
    travels = np.linalg.norm(gap[[0, 2]]) >= _LEAST_TRAVEL
    root = clip.root + np.outer(jump, gap * (0, 1, 0) if travels else gap)
    root += np.outer(kink, root[1] - root[0] - root[-1] + root[-2])

    # Blended poses do not stand on the floor by themselves.
    lowest = positions[..., 1].min(axis=1)
    now = Clip(root, local, clip.fps).joint_positions()[..., 1].min(axis=1)
    sunk = (lowest + jump * (lowest[0] - lowest[-1]) - now)[:-1]
    lift = gaussian_filter1d(sunk, 0.08 * clip.fps, mode="wrap")
    root[:, 1] += np.append(lift, lift[0])
    return replace(clip, root=root, local_rotations=local)
