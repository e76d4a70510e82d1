"""Triangles to pixels, in NumPy."""

import numpy as np


def _runs(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every whole number of each range, and which range it is in."""
    counts = (stops - starts).clip(0)
    owners = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(owners)) + (starts + counts - counts.cumsum())[owners], owners


def fragments(
    points: np.ndarray, triangles: np.ndarray, size: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The column, row and triangle of each pixel that one covers. `points` is [vertices, 2]."""
    corners = points[triangles]
    order = corners[..., 1].argsort(axis=1)
    (ax, ay), (bx, by), (cx, cy) = np.take_along_axis(corners, order[..., None], 1).transpose(
        1, 2, 0
    )

    def whole(edges: np.ndarray, limit: int) -> np.ndarray:
        return np.ceil(edges.clip(0, limit)).astype(np.int32)

    rows, of = _runs(whole(ay, size[1]), whole(cy, size[1]))

    def crossing(x0: np.ndarray, y0: np.ndarray, x1: np.ndarray, y1: np.ndarray) -> np.ndarray:
        return x0[of] + (rows - y0[of]) * ((x1 - x0) / (y1 - y0).clip(1e-6))[of]

    long = crossing(ax, ay, cx, cy)
    short = np.where(rows < by[of], crossing(ax, ay, bx, by), crossing(bx, by, cx, cy))
    left, right = np.minimum(long, short), np.maximum(long, short)
    columns, span = _runs(whole(left, size[0]), whole(right, size[0]))
    return columns, rows[span], of[span]


def shade(
    points: np.ndarray, colours: np.ndarray, triangles: np.ndarray, size: tuple[int, int]
) -> np.ndarray:
    """An RGBA image [rows, columns, 4] of the nearest triangles that face the camera.

    `points` [vertices, 3] is in pixels with Y down, then nearness. `colours` runs from 0 to 255.
    """
    values = np.hstack([points, colours]).astype(np.float32)
    first, second, third = values[triangles.T]
    u, v = second - first, third - first
    area = u[:, :1] * v[:, 1:2] - u[:, 1:2] * v[:, :1]
    front = area[:, 0] < -1e-4
    first, u, v, area = first[front], u[front], v[front], area[front]
    per_column = (u * v[:, 1:2] - v * u[:, 1:2]) / area
    per_row = (v * u[:, :1] - u * v[:, :1]) / area

    columns, rows, of = fragments(points[:, :2], triangles[front], size)
    right, down = (columns - first[of, 0]).astype("f4"), (rows - first[of, 1]).astype("f4")
    nearness = first[of, 2] + right * per_column[of, 2] + down * per_row[of, 2]
    pixels, nearest = rows * size[0] + columns, np.zeros(size[0] * size[1], np.float32)
    np.maximum.at(nearest, pixels, nearness)
    seen = np.flatnonzero(nearness == nearest[pixels])
    of, right, down = of[seen], right[seen], down[seen]
    image = np.zeros((len(nearest), 4), np.uint8)
    for channel in range(3):
        paint = [table[:, 3 + channel].take(of) for table in (first, per_column, per_row)]
        image[pixels[seen], channel] = (paint[0] + right * paint[1] + down * paint[2]).clip(0, 255)
    image[pixels[seen], 3] = 255
    return image.reshape(size[1], size[0], 4)
