"""A camera that orbits a point."""

from dataclasses import dataclass, field

import numpy as np

_HALF_ANGLE = np.radians(17)
# Degrees round to the figure's left and above it, for a figure that faces +Z.
VIEWS = {
    "perspective": (-38.0, 12.0),
    "front": (0.0, 0.0),
    "side": (-90.0, 0.0),
    "top": (180.0, 90.0),
}


def _chest() -> np.ndarray:
    return np.array([0.0, 0.95, 0.0])


@dataclass
class Camera:
    target: np.ndarray = field(default_factory=_chest)
    distance: float = 4.3
    yaw: float = VIEWS["perspective"][0]
    pitch: float = VIEWS["perspective"][1]
    flat: bool = False  # orthographic

    def look(self, view: str) -> None:
        (self.yaw, self.pitch), self.flat = VIEWS[view], view != "perspective"

    def orbit(self, across: float, down: float) -> None:
        """By pixels."""
        self.yaw, self.flat = self.yaw - 0.4 * across, False
        self.pitch = float(np.clip(self.pitch + 0.3 * down, -5, 90))

    def pan(self, across: float, down: float) -> None:
        """By shares of the picture's height."""
        right, up, _ = self.axes
        self.target = self.target + (down * up - across * right) * 2 * self.half_height

    def zoom(self, notches: float) -> None:
        self.distance = float(np.clip(self.distance * 0.87**notches, 0.8, 400))

    def frame(self, points: np.ndarray) -> None:
        """Bring [points, 3] on the floor into the picture, with room for a figure on each."""
        low, high = points.min(axis=0), points.max(axis=0)
        self.target = (low + high) / 2 * (1, 0, 1) + _chest()
        self.distance = float(0.55 * np.linalg.norm(high - low) + 1.4) / np.tan(_HALF_ANGLE)

    @property
    def half_height(self) -> float:
        """Metres from the middle of the picture to its top, at the target."""
        return float(self.distance * np.tan(_HALF_ANGLE))

    @property
    def axes(self) -> np.ndarray:
        """Rightward, upward and toward the camera."""
        yaw, pitch = np.radians([self.yaw, self.pitch])
        back = np.array([np.sin(yaw) * np.cos(pitch), np.sin(pitch), np.cos(yaw) * np.cos(pitch)])
        right = np.array([np.cos(yaw), 0, -np.sin(yaw)])
        return np.array([right, np.cross(back, right), back])

    def matrix(self, aspect: float) -> np.ndarray:
        """[4, 4] from the world to clip space. A narrow picture still shows the arms' span."""
        view = np.eye(4)
        view[:3] = np.c_[self.axes, -self.axes @ self.target - (0, 0, self.distance)]
        near, far = 0.05 * self.distance, 200 + 4 * self.distance
        scale = min(1, aspect / 0.8) / self.half_height
        if self.flat:
            return np.diag([scale / aspect, scale, -1 / far, 1]) @ view
        scale *= self.distance
        lens = np.diag([scale / aspect, scale, (far + near) / (near - far), 0])
        lens[2, 3], lens[3, 2] = 2 * far * near / (near - far), -1
        return lens @ view

    def project(self, points: np.ndarray, width: float, height: float) -> np.ndarray:
        """[points, 2] pixels; NaN behind the camera."""
        seen = np.c_[points, np.ones(len(points))] @ self.matrix(width / height).T
        flat = seen[:, :2] / np.where(seen[:, 3:] > 1e-6, seen[:, 3:], np.nan)
        return (1 + flat * (1, -1)) / 2 * (width, height)

    def on_floor(self, x: float, y: float, width: float, height: float) -> np.ndarray | None:
        """The (x, z) under a pixel, unless it is at or above the horizon."""
        ends = np.array([[2 * x / width - 1, 1 - 2 * y / height, depth, 1] for depth in (-1, 1)])
        ends = ends @ np.linalg.inv(self.matrix(width / height)).T
        near, far = ends[:, :3] / ends[:, 3:]
        if not near[1] > 0 > far[1]:
            return None
        return (near + (far - near) * near[1] / (near[1] - far[1]))[[0, 2]]
