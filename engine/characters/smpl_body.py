"""The user's own SMPL, SMPL-H or SMPL-X body file as a character, in its mean shape."""

import io
import pickle
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from engine.characters.body import Body, reading
from engine.errors import FineMotionError
from engine.formats.bone_names import SMPL_NAMES, SMPL_ORDER
from engine.formats.gltf_document import MOST_BYTES, read_bytes
from engine.formats.scene import Armature, Scene, Skin
from engine.motion.mesh import Mesh, vertex_normals
from engine.motion.rig import Rig
from engine.motion.skeleton import NAMES

_PARTS = ("v_template", "f", "weights", "J_regressor", "kintree_table")
_CLAY = (0.78, 0.72, 0.66)
_INFLUENCES = 4


class _Record:
    """Stands for every class and function that a pickle names, and only keeps what it is given."""

    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _InertUnpickler(pickle.Unpickler):
    """SMPL is published as a pickle. This imports and calls nothing that the file asks for."""

    def find_class(self, module: str, name: str) -> type[_Record]:
        return _Record


def _array(record: _Record) -> np.ndarray:
    """The numbers of a pickled NumPy array, chumpy array or sparse matrix."""
    state = record.state
    if isinstance(state, dict):
        if "x" in state:
            return _array(state["x"])
        parts = tuple(_array(state[key]) for key in ("data", "indices", "indptr"))
        matrix = csc_array(parts, shape=state.get("_shape") or state["shape"])
        matrix.check_format()
        if np.prod(matrix.shape, dtype=float) > MOST_BYTES / 8:
            raise FineMotionError("its joint regressor is too large")
        return matrix.toarray()
    if state is None:  # protocol 5
        content, kind, shape, order = record.arguments[:4]
    else:
        _, shape, kind, by_column, content = state
        order = "F" if by_column else "C"
    if isinstance(content, _Record):  # protocol 2 holds bytes as text to be encoded
        content = content.arguments[0]
    content = content.encode("latin1") if isinstance(content, str) else content
    return np.frombuffer(content, kind.state[1] + kind.arguments[0]).reshape(shape, order=order)


def _parts(path: Path) -> list[np.ndarray]:
    content = io.BytesIO(read_bytes(path))
    if path.suffix.lower() == ".pkl":
        table = _InertUnpickler(content, encoding="latin1").load()
        return [_array(table[name]) for name in _PARTS]
    with zipfile.ZipFile(content) as archive:
        members = [archive.getinfo(f"{name}.npy") for name in _PARTS]
        if sum(member.file_size for member in members) > MOST_BYTES:
            raise FineMotionError(f"it unpacks to more than {MOST_BYTES / 1e6:g} MB")
        return [np.lib.format.read_array(archive.open(member)) for member in members]


def read_smpl(path: Path) -> Body:
    faults = (
        pickle.PickleError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        MemoryError,
        RecursionError,
    )
    with reading(path, "an SMPL body file", *faults):
        vertices, faces, weights, regressor, tree = _parts(path)
        joints, parents = regressor @ vertices, (-1, *map(int, tree[0, 1:]))
        if not (
            weights.shape == (len(vertices), len(joints))
            and len(joints) == len(parents) >= len(NAMES)
            and all(0 <= parent < joint for joint, parent in enumerate(parents) if joint)
            and np.isfinite(joints).all()
        ):
            raise FineMotionError("its joints and weights are not laid out as SMPL's are")
        names = (*SMPL_NAMES, *(f"joint_{n}" for n in range(len(NAMES), len(joints))))
        offsets = np.vstack([joints[:1], joints[1:] - joints[list(parents[1:])]])
        strongest = np.argsort(-weights, axis=1)[:, :_INFLUENCES]
        shares = np.take_along_axis(weights, strongest, 1).astype(np.float32)
        positions, triangles = vertices.astype(np.float32), faces.astype(int)
        normals, colours = vertex_normals(positions, triangles), np.full_like(positions, _CLAY)
        shares /= shares.sum(axis=1, keepdims=True)
        skin = Skin.of(Mesh(positions, normals, colours, triangles, strongest, shares))
    stated = {NAMES[joint]: bone for bone, joint in enumerate(SMPL_ORDER)}
    return Body(Scene(Armature.of(Rig(names, parents, offsets)), skin=skin), stated=stated)
