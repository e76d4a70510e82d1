"""A skinned triangle mesh."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Mesh:
    """In its bind pose, in metres. Triangles run counter-clockwise seen from outside."""

    positions: np.ndarray  # [vertices, 3]
    normals: np.ndarray  # [vertices, 3]
    colours: np.ndarray  # [vertices, 3], sRGB from 0 to 1
    triangles: np.ndarray  # [triangles, 3]
    joints: np.ndarray  # [vertices, influences], which joints move each vertex
    weights: np.ndarray  # [vertices, influences], adding up to 1

    def posed(self, skinning: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Positions and normals under [joints, 3, 4] transforms from the bind pose to the world."""
        rows = skinning.astype(np.float32).reshape(len(skinning), 12)[self.joints]
        blended = np.einsum("vi,vik->vk", self.weights, rows).reshape(-1, 3, 4)
        turned = [
            np.einsum("vij,vj->vi", blended[..., :3], v) for v in (self.positions, self.normals)
        ]
        return turned[0] + blended[..., 3], turned[1]


def vertex_normals(positions: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """[vertices, 3], smooth across the triangles that share a vertex."""
    a, b, c = positions[triangles.T]
    normals = np.zeros_like(positions)
    np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
    return normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)


def rgb(colour: str) -> np.ndarray:
    """[3] from 0 to 1, of "#rrggbb"."""
    return np.array(list(bytes.fromhex(colour[1:]))) / 255
