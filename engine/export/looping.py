"""Making any clip run on from its end into its start."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from engine.errors import FineMotionError
from engine.motion import contacts, editing
from engine.motion.clip import Clip, Span, check_fps
from engine.motion.rotations import about_y, quaternions

_LEAST_FRAMES = 4
_BLEND_S = (0.4, 1.2)  # on each side of the seam, for poses that are alike and far apart
_SEAM_S, _SMOOTHED_S = 0.15, 0.6  # on each side: where roughness is judged, and smoothed away
_SETTLING_S = 0.07
_CUTOFFS_HZ = (6.0, 4.0, 2.7, 1.8, 1.2)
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


def _closed(clip: Clip) -> Clip:
    """The first and last poses meet halfway, and each fades into the motion on its side."""
    positions, local, last = clip.joint_positions(), clip.local_rotations.copy(), len(clip) - 1
    apart = np.linalg.norm(np.subtract(*(positions - clip.root[:, None])[[0, -1]]), axis=1).max()
    reach, place = (
        min(np.interp(apart, (0.1, 0.8), _BLEND_S) * clip.fps, last / 2),
        np.arange(last + 1),
    )
    half = (1 - np.minimum(place, last - place) / reach).clip(0) / 2
    share = half**3 * (10 - 15 * half + 6 * half**2) * np.sign(place - last / 2)
    near = share != 0
    change = Rotation.from_rotvec(share[near, None, None] * _between(local[-1], local[0]))
    local[near] = change.as_matrix() @ local[near]
    gap = clip.root[0] - clip.root[-1]
    travels = np.linalg.norm(gap[[0, 2]]) >= _LEAST_TRAVEL
    root = clip.root + np.outer(share, gap * (0, 1, 0) if travels else gap)

    def smooth(signal: np.ndarray) -> np.ndarray:
        return gaussian_filter1d(signal, _SETTLING_S * clip.fps, axis=0, mode="wrap")

    # Blended poses do not stand on the floor by themselves, and their strides have other lengths.
    lowest, now = positions[..., 1].min(axis=1), Clip(root, local, clip.fps).joint_positions()
    lift = smooth((lowest + share * (lowest[0] - lowest[-1]) - now[..., 1].min(axis=1))[:-1])
    root[:, 1] += np.append(lift, lift[0])
    if travels:
        toes = contacts.POINTS[1::2]
        slips = np.diff((now - positions)[:, toes], axis=0) * (1, 0, 1)
        bearing = contacts.planted(positions, clip.fps)[1:, 1::2, None]
        root[1:] -= (smooth((bearing * slips).sum(1)) / (smooth(bearing.sum(1)) + 0.01)).cumsum(0)
    return replace(clip, root=root, local_rotations=local)


def _laps(loop: Clip, frames: np.ndarray) -> Clip:
    """Frames of the loop as it plays on, or before it began."""
    laps, place = np.divmod(frames, len(loop) - 1)
    root = loop.root[place] + np.outer(laps, loop.root[-1] - loop.root[0])
    return Clip(root, loop.local_rotations[place], loop.fps)


def _jerk(clip: Clip) -> np.ndarray:
    return np.linalg.norm(np.diff(clip.joint_positions(), 3, axis=0), axis=-1).max(axis=1)


def _smoothed(clip: Clip, hertz: float) -> Clip:
    """With what is faster than `hertz` taken out of its middle, and its two ends as they were."""
    third = np.diff(np.eye(len(clip)), 3, axis=0)
    stiffness = (np.hanning(len(third) + 2)[1:-1] * clip.fps / (2 * np.pi * hertz)) ** 6
    smoother = np.linalg.inv(np.eye(len(clip)) + third.T * stiffness @ third)
    turns = np.tensordot(smoother, quaternions(clip.local_rotations), 1)
    return Clip(smoother @ clip.root, Rotation.from_quat(turns).as_matrix(), clip.fps)


def _with_smooth_seam(loop: Clip) -> Clip:
    """Smooths the seam as little as it takes to be no rougher than the loop is on average."""
    last = len(loop) - 1
    reach = min(round(_SMOOTHED_S * loop.fps), (last - 1) // 2)
    frames = np.arange(-reach, reach + 1)
    if reach < 2:
        return loop
    at_seam = np.abs(frames[:-3] + 1.5) < max(_SEAM_S * loop.fps, 1)
    margin = min(int(at_seam.sum()) // 2, (last - 3) // 2)
    usual = _jerk(editing.cut(loop, margin, last - margin)).mean()
    seam = rough = _laps(loop, frames)
    for hertz in _CUTOFFS_HZ:
        if _jerk(seam)[at_seam].mean() <= 0.8 * usual + 1e-9:
            break
        seam = _smoothed(rough, hertz)
    root, local = loop.root.copy(), loop.local_rotations.copy()
    root[frames % last] += seam.root - rough.root
    local[frames % last] = seam.local_rotations
    root[-1], local[-1] = root[-1] + root[0] - loop.root[0], local[0]
    return replace(loop, root=root, local_rotations=local)


def seamless(clip: Clip) -> Clip:
    """The last pose becomes the first, and the motion runs smoothly through it.

    It ends facing as it began. A clip that travels still travels.
    """
    if len(clip) < _LEAST_FRAMES:
        raise FineMotionError(f"a loop needs at least {_LEAST_FRAMES} frames, not {len(clip)}")
    return _with_smooth_seam(_closed(_facing_as_it_began(clip)))
