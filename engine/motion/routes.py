"""A route as a curve, and as a place and a heading for every frame."""

from dataclasses import dataclass

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from engine.controls import Route

TOLERANCE = 0.05  # metres
_TURN_RATE = np.radians(130)  # a second, on the spot
_CHANGE_OF_PACE_S = 0.8


@dataclass(frozen=True)
class Stance:
    """Where a body is as a step begins."""

    place: np.ndarray  # (x, z)
    heading: float  # radians to the left of +Z
    speed: float


def curve(route: Route, start: np.ndarray) -> np.ndarray:
    """[points, 2], close together, from `start` through the route's points."""
    points = [start]
    for point in route.points:
        if np.linalg.norm(point - points[-1]) > TOLERANCE:
            points.append(np.array(point))
    points[-1] = np.array(route.points[-1])
    if len(points) == 1:
        return np.array([start, points[0]])
    # Centripetal knots keep a curve from overshooting where its points are unevenly spaced.
    knots = np.r_[0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1) ** 0.5)]
    between = np.interp(np.arange(24 * len(points) - 23) / 24, np.arange(len(points)), knots)
    return CubicSpline(knots, points, bc_type="natural")(between)


def strays(route: Route, path: np.ndarray, heading: float) -> bool:
    """Whether [frames, 2] places that end at `heading` miss a point or the facing."""
    along, to_points = np.diff(path, axis=0), np.array(route.points)[:, None] - path[:-1]
    shares = ((to_points * along).sum(-1) / ((along**2).sum(-1) + 1e-12)).clip(0, 1)
    misses = np.linalg.norm(to_points - shares[..., None] * along, axis=-1).min(axis=1)
    short = np.linalg.norm(path[-1] - route.points[-1])
    turned = route.facing is not None and abs(_wrapped(np.radians(route.facing) - heading)) > 0.17
    return bool(turned or max(misses.max(), short) > TOLERANCE)


def _wrapped(radians: float) -> float:
    return (radians + np.pi) % (2 * np.pi) - np.pi


def _eased(share: np.ndarray) -> np.ndarray:
    return np.sin(np.pi / 2 * share.clip(0, 1)) ** 2


class Journey:
    """`bearing` is the way that the body travels, in radians to the left of where it faces."""

    def __init__(self, route: Route, start: Stance, bearing: float) -> None:
        self._start, self._points = start, curve(route, start.place)
        moves = np.diff(self._points, axis=0)
        self._metres = np.r_[0, np.cumsum(np.linalg.norm(moves, axis=1))]
        self.length = float(self._metres[-1])
        headings = np.unwrap(np.arctan2(*np.gradient(self._points, axis=0).T)) - bearing
        if self.length < 0.3:  # so short a way is shuffled, not turned into
            headings[:] = start.heading
        self._first_turn = _wrapped(headings[0] - start.heading)
        self._headings = headings - headings[0] + start.heading + self._first_turn
        last = self._headings[-1]
        self._last_turn = 0.0 if route.facing is None else _wrapped(np.radians(route.facing) - last)

    def seconds(self, speed: float) -> float:
        """The time that it takes at this usual speed."""
        turning = (abs(self._first_turn) + abs(self._last_turn)) / _TURN_RATE
        return max(1.0, 0.5 + self.length / speed + 0.6 * turning)

    def timed(self, frames: int, fps: float, last_speed: float) -> tuple[np.ndarray, np.ndarray]:
        """[frames, 2] places and [frames] headings."""
        since = np.arange(frames) / fps
        until, half = since[::-1], since[-1] / 2
        first, last = (
            min(half, 0.5 + abs(turn) / _TURN_RATE) for turn in (self._first_turn, self._last_turn)
        )
        # A sharp turn is made before setting off, or after arriving.
        waits = [abs(turn) / np.pi * 0.5 for turn in (self._first_turn, self._last_turn)]
        ramp = min(_CHANGE_OF_PACE_S, half)
        cruising = _eased((since - waits[0] * first) / ramp) * _eased(
            (until - waits[1] * last) / ramp
        )
        carried = self._start.speed * (1 - _eased(since / ramp))
        carried += last_speed * (1 - _eased(until / ramp))
        gone, more = (cumulative_trapezoid(v, since, initial=0) for v in (carried, cruising + 1e-6))
        gone *= min(1, self.length / (gone[-1] + 1e-9))
        gone += more * (self.length - gone[-1]) / more[-1]

        places = np.stack([np.interp(gone, self._metres, axis) for axis in self._points.T], axis=1)
        ahead = np.interp(gone, self._metres, self._headings)
        ahead = gaussian_filter1d(ahead, 0.15 * fps, mode="nearest")
        headings = ahead + (self._start.heading - ahead[0]) * (1 - _eased(since / first))
        arrival = self._headings[-1] + self._last_turn
        return places, headings + (arrival - headings[-1]) * (1 - _eased(until / last))
