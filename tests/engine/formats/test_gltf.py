import struct
from pathlib import Path

import numpy as np
import pytest
from pygltflib import GLTF2  # type: ignore[import-untyped]

from engine.formats import gltf
from engine.formats.scene import Scene
from engine.motion.clip import Clip
from engine.motion.rotations import about_y
from engine.motion.skeleton import JOINT, NAMES


def standing(frames: int = 3, fps: float = 30.0) -> Clip:
    return Clip(np.tile((0.0, 1.0, 0.0), (frames, 1)), np.tile(np.eye(3), (frames, 22, 1, 1)), fps)


def written(clip: Clip) -> GLTF2:
    return GLTF2.load_from_bytes(gltf.write_binary(Scene.of(clip)))


def floats(file: GLTF2, index: int) -> np.ndarray:
    accessor = file.accessors[index]
    view = file.bufferViews[accessor.bufferView]
    content = file.binary_blob()[view.byteOffset : view.byteOffset + view.byteLength]
    return np.frombuffer(content, "<f4").reshape(accessor.count, -1)


def keys(file: GLTF2, bone: str, path: str) -> np.ndarray:
    (animation,) = file.animations
    samplers = {
        (file.nodes[c.target.node].name, c.target.path): c.sampler for c in animation.channels
    }
    return floats(file, animation.samplers[samplers[bone, path]].output)


def test_save_writes_a_glb(tmp_path: Path) -> None:
    standing().save(tmp_path / "walk.glb")
    content = (tmp_path / "walk.glb").read_bytes()
    assert struct.unpack_from("<4sII", content) == (b"glTF", 2, len(content))


def test_rest_and_bind_pose_are_a_t_pose_in_metres() -> None:
    file = written(standing())
    (skin,), (top,) = file.skins, file.scenes[file.scene].nodes
    names = [file.nodes[node].name for node in skin.joints]
    assert tuple(names[:22]) == NAMES
    rest = {top: np.zeros(3)}
    for node in [top, *skin.joints]:
        assert file.nodes[node].rotation is None
        rest |= {c: rest[node] + file.nodes[c].translation for c in file.nodes[node].children}
    places = np.array([rest[node] for node in skin.joints])
    assert places[names.index("LeftHand")] == pytest.approx((0.72, 1.435, 0))
    assert places[names.index("RightToeBase_End")] == pytest.approx((-0.09, 0.02, 0.195))
    inverses = [[*np.eye(4)[:3].flat, *-place, 1] for place in places]
    np.testing.assert_allclose(floats(file, skin.inverseBindMatrices), inverses, atol=1e-6)


@pytest.mark.parametrize(("frames", "fps"), [(1, 30), (61, 30), (31, 23.976), (26, 12.5)])
def test_keys_are_one_frame_apart(frames: int, fps: float) -> None:
    file = written(standing(frames, fps))
    (index,) = {sampler.input for sampler in file.animations[0].samplers}
    times = floats(file, index)[:, 0]
    np.testing.assert_allclose(times, np.arange(frames) / fps, atol=1e-6)
    assert file.accessors[index].min + file.accessors[index].max == [0, float(times[-1])]


def test_each_joint_gets_its_own_keys() -> None:
    clip = standing(1)
    clip.root[0] = (0.1, 0.9, -2.0)
    clip.local_rotations[0, JOINT["LeftArm"]] = about_y(np.radians(60))
    file = written(clip)
    assert keys(file, "Hips", "translation")[0] == pytest.approx((0.1, 0.9, -2.0))
    assert keys(file, "LeftArm", "rotation")[0] == pytest.approx((0, 0.5, 0, 0.75**0.5))
    assert keys(file, "RightArm", "rotation")[0] == pytest.approx((0, 0, 0, 1))


def test_two_full_turns_never_flip_sign() -> None:
    clip, turn = standing(61), np.linspace(0, 4 * np.pi, 61)
    clip.local_rotations[:, 0] = about_y(turn)
    expected = np.outer(np.sin(turn / 2), (0, 1, 0, 0)) + np.outer(np.cos(turn / 2), (0, 0, 0, 1))
    np.testing.assert_allclose(keys(written(clip), "Hips", "rotation"), expected, atol=1e-6)
