"""How long each action lasts, how far it goes and turns, and how high it starts and ends."""

import numpy as np

from engine.model import features
from engine.model.vocabulary import Habit
from engine.motion import editing
from engine.motion.rotations import about_y, heading
from engine.training.labels import Segment
from engine.training.pack import Pack

_MOST_MEASURED = 60  # segments an action


def _measures(pack: Pack, segment: Segment) -> list[float]:
    """Seconds, first and last height, and degrees and metres toward its side and forward."""
    clip = pack.clips[segment.take]
    first, last = (
        min(len(clip) - 1, round(s * clip.fps)) for s in (segment.start_s, segment.end_s)
    )
    frames = np.linspace(first, last, abs(last - first) + 1).round().astype(int)
    facing = heading(clip.local_rotations[frames, 0], clip.fps)
    left, _, ahead = np.einsum("fi,fij->j", np.diff(clip.root[frames], axis=0), about_y(facing)[1:])
    toward = {"left": 1, "right": -1, "": 0}[segment.side]
    seconds, degrees = abs(segment.end_s - segment.start_s), np.degrees(facing[-1] - facing[0])
    return [seconds, *clip.root[[first, last], 1], toward * degrees, toward * left, ahead]


def _reach(pack: Pack, segment: Segment) -> tuple[float, float]:
    """How far its pose gets from the first one, and how high the hips go."""
    clip, action = pack.clips[segment.take], pack.actions[segment.action]
    first, last = sorted(round(s * clip.fps) for s in (segment.start_s, segment.end_s))
    clip = editing.cut(clip, min(first, len(clip) - 2), min(last + 1, first + round(5 * clip.fps)))
    columns = features.overlaid_columns(segment.side, action.head) if action.arms else features.POSE
    poses = features.encode(clip)[:: 1 if segment.start_s < segment.end_s else -1, columns]
    return np.linalg.norm(poses - poses[0], axis=1).max(), clip.root[:, 1].max()


def habit_of(pack: Pack, name: str) -> Habit:
    action = pack.actions[name]
    segments = [s for s in pack.segments if s.action == name and s.count == 1]
    segments = [s for s in segments if pack.splits[s.take] == "train"]
    if not segments:
        return Habit()
    some = segments[:: 1 + len(segments) // _MOST_MEASURED]
    measured = np.array([_measures(pack, s) for s in some])
    depth, highest = np.median([_reach(pack, s) for s in some[:: 1 + len(some) // 12]], axis=0)
    seconds, start, end, degrees, *moved = np.median(measured, axis=0).tolist()
    metres = float(np.hypot(*moved))
    direction = np.divide(moved, metres + 1e-9)
    speed = float(np.median(measured[:, 4:] @ direction / measured[:, 0]))
    surely_goes = speed > 0.25 and np.percentile(measured[:, 4:] @ direction, 20) > 0.3
    travels = surely_goes and not (action.arms or action.recovers)
    if action.ongoing:
        seconds = 0.8 if name == "stand" else 2.0 if action.arms and action.share >= 1 else 2.6
    usual_s = min(max(seconds + 0.4, 1.2 if action.ongoing else 1.7), 4.0)
    return Habit(
        seconds=round(seconds if action.as_captured and not action.ongoing else usual_s, 1),
        beat_s=round(seconds + 0.1, 1) * action.counted,
        sided=action.sided,
        ongoing=action.ongoing,
        stays=action.stays,
        source_fps=sorted(pack.clips[s.take].fps for s in segments)[len(segments) * 3 // 4],
        rests_in=action.rests_in,
        heights=() if action.arms else (round(start, 2), round(end, 2)),
        # People ask for turns in eighths of a circle.
        degrees=45.0 * round(degrees / 45) * bool(measured[:, 3].min() > 20),
        direction=tuple(direction.round(2).tolist()) if travels else (0.0, 0.0),
        speed=round(speed, 2) * bool(travels),
        metres=round(metres, 2) * bool(travels and not action.ongoing),
        recovers=action.recovers,
        carries=action.carries,
        head=action.head,
        flies=bool(highest > 1.12),
        graded=action.graded,
        manner_of=action.manner_of,
        part_of=action.part_of,
        depth=round(float(depth), 2) * (not action.ongoing),
    )
