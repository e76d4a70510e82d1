"""The timed path that takes one step of a clip along its route."""

import numpy as np

from engine.controls import Route
from engine.direction.pinning import Path
from engine.direction.requests import direction_of
from engine.direction.timeline import Timeline
from engine.errors import FineMotionError
from engine.motion import editing, routes
from engine.motion.clip import Clip
from engine.motion.rotations import heading
from engine.script import LONGEST_STEP_S

_WALKING = 1.0  # m/s, for an action that does not travel by itself
_FASTEST = 8.0


def _stance(clip: Clip, frame: int) -> routes.Stance:
    near = editing.cut(clip, max(0, frame - 45), frame + 45)
    middle = min(frame, 45)
    around = near.root[max(0, middle - 3) : middle + 4, [0, 2]]
    speed = np.linalg.norm(around[-1] - around[0]) * clip.fps / (len(around) - 1)
    facing = heading(near.local_rotations[:, 0], clip.fps)[middle]
    return routes.Stance(clip.root[frame, [0, 2]], float(facing), float(speed))


def strays(clip: Clip, place: int, route: Route) -> bool:
    first, last = clip.frames_of(clip.spans[place])
    return routes.strays(route, clip.root[first : last + 1, [0, 2]], _stance(clip, last).heading)


def path(clip: Clip, place: int, route: Route, timeline: Timeline) -> Path:
    """It sets out as the step now does, and arrives at the pace that the next one needs."""
    span = clip.spans[place]
    first, last = clip.frames_of(span)
    cue = timeline.cue_at(span.end_s - 0.01)
    journey = routes.Journey(route, _stance(clip, first), np.arctan2(*direction_of(cue)))
    usual = (cue.act.habit.speed or _WALKING) * cue.act.tempo
    seconds = span.end_s - span.start_s
    if not span.step.seconds:
        seconds = min(journey.seconds(usual), LONGEST_STEP_S)
    if journey.length > _FASTEST * seconds:
        raise FineMotionError(f"its path of {journey.length:.1f} m is too long for {seconds:.1f} s")
    stops = place == len(clip.spans) - 1
    arrival = 0 if stops else _stance(clip, last).speed
    places, headings = journey.timed(round(seconds * clip.fps) + 1, clip.fps, arrival)
    return Path(first, places, headings, editing.cut(clip, first, first))
