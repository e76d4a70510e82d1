"""Binary glTF 2.0: our skeleton as a skin, and one animation. Its units and axes are ours."""

import numpy as np

from engine.motion.clip import Clip
from engine.motion.rotations import quaternions
from engine.motion.skeleton import HIPS_HEIGHT, JOINT, NAMES, OFFSETS, PARENTS, TIPS

# The joints, then their tips. A bone's place here is also its node's index in the file.
_NAMES = (*NAMES, *(f"{name}_End" for name in TIPS))
_PARENTS = (*PARENTS, *(JOINT[name] for name in TIPS))
_OFFSETS = np.array([(0.0, HIPS_HEIGHT, 0.0), *OFFSETS[1:], *TIPS.values()])

_ACCESSOR_TYPES = {(): "SCALAR", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}


def _inverse_bind_matrices() -> np.ndarray:
    """[bones, 4, 4] from world space to each bone's in the T-pose, stored column by column."""
    matrices = np.tile(np.eye(4), (len(_NAMES), 1, 1))
    for bone, parent in enumerate(_PARENTS):
        matrices[bone, 3, :3] = (matrices[parent, 3, :3] if bone else 0) - _OFFSETS[bone]
    return matrices


def encode(clip: Clip) -> bytes:
    """A GLB with a key on every frame. It needs no mesh: the skin makes importers build bones."""
    import pygltflib as gl  # type: ignore[import-untyped]  # here, as it is slow to import

    file = gl.GLTF2(asset=gl.Asset(generator="FineMotion Studio"))
    blob = bytearray()

    def store(values: np.ndarray) -> int:
        """Adds `values` [count, ...] to the file, and gives the index of their accessor."""
        index, floats = len(file.accessors), values.astype("<f4")
        kind = _ACCESSOR_TYPES[values.shape[1:]]
        accessor = gl.Accessor(
            bufferView=index, componentType=gl.FLOAT, count=len(values), type=kind
        )
        if kind == "SCALAR":  # key times must state their range
            accessor.min, accessor.max = [float(floats.min())], [float(floats.max())]
        file.accessors.append(accessor)
        file.bufferViews.append(
            gl.BufferView(buffer=0, byteOffset=len(blob), byteLength=floats.nbytes)
        )
        blob.extend(floats.tobytes())
        return index

    for bone, name in enumerate(_NAMES):
        children = [child for child, parent in enumerate(_PARENTS) if parent == bone]
        file.nodes.append(
            gl.Node(name=name, translation=_OFFSETS[bone].tolist(), children=children)
        )
    file.nodes.append(gl.Node(name="Armature", children=[0]))
    file.scene, file.scenes = 0, [gl.Scene(nodes=[len(_NAMES)])]
    binds, bones = store(_inverse_bind_matrices()), list(range(len(_NAMES)))
    file.skins = [gl.Skin(name="Armature", skeleton=0, joints=bones, inverseBindMatrices=binds)]

    times = store(np.arange(len(clip)) / clip.fps)
    turns = quaternions(clip.local_rotations)
    tracks = [(0, "translation", clip.root)]
    tracks += [(joint, "rotation", turns[:, joint]) for joint in range(len(NAMES))]
    animation = gl.Animation(name="Motion")
    for sampler, (joint, path, values) in enumerate(tracks):
        target = gl.AnimationChannelTarget(node=joint, path=path)
        animation.channels.append(gl.AnimationChannel(sampler=sampler, target=target))
        animation.samplers.append(gl.AnimationSampler(input=times, output=store(values)))
    file.animations = [animation]

    file.buffers = [gl.Buffer(byteLength=len(blob))]
    file.set_binary_blob(bytes(blob))
    return b"".join(file.save_to_bytes())
