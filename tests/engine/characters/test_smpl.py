import pickle
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csc_matrix
from scipy.spatial.transform import Rotation

from engine import FineMotionError
from engine.characters import load_character
from engine.formats.bone_names import SMPL_ORDER
from engine.motion.mannequin import REST_JOINTS, mannequin
from engine.motion.retarget import Z_UP_TO_Y_UP
from tests.engine.characters.figures import joints_of, walking, write_figure
from tests.engine.export.readers import need
from tests.motions import posed

PARENTS = [2**32 - 1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19, 20, 21]


def body():
    """The mannequin in SMPL's layout, with its origin in the chest and a vertex at each joint."""
    mesh, joints = mannequin(), REST_JOINTS[[*SMPL_ORDER, 9, 13]]
    joints[22:, 0] *= 1.1
    vertices = np.vstack([mesh.positions, joints]) - (0, 1.2, 0)
    owners = [*np.argsort(SMPL_ORDER)[mesh.joints[:, 0]], *range(24)]
    return {
        "v_template": vertices,
        "f": mesh.triangles.astype(np.uint32),
        "weights": np.asfortranarray(np.eye(24)[owners]),
        "J_regressor": np.eye(24, len(vertices), len(mesh.positions)),
        "kintree_table": np.array([PARENTS, range(24)], np.uint32),
        "shapedirs": np.zeros((len(vertices), 3, 10)),
        "posedirs": np.zeros((len(vertices), 3, 207), np.float32),
    }


@pytest.fixture
def character(tmp_path):
    np.savez(tmp_path / "body.npz", **body())
    return load_character(tmp_path / "body.npz")


def test_the_body_follows_the_clip(character):
    assert_allclose(joints_of(character, walking()), walking().joint_positions(), atol=1e-3)


@pytest.mark.parametrize("protocol", [0, 2, 4, 5])
def test_a_pickled_body_loads_alike(protocol, character, tmp_path):
    parts = body()
    parts["J_regressor"] = csc_matrix(parts["J_regressor"])
    parts["v_template"] = SimpleNamespace(x=parts["v_template"])  # as chumpy holds an array
    (tmp_path / "body.pkl").write_bytes(pickle.dumps(parts, protocol))
    loaded, clip = load_character(tmp_path / "body.pkl"), walking(5)
    assert_allclose(*(c.mesh.posed(c.skinning(clip)[4])[0] for c in (loaded, character)))


def test_a_pickle_runs_nothing(tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "touched",)

    (tmp_path / "body.pkl").write_bytes(pickle.dumps({"v_template": Touch()}))
    with pytest.raises(FineMotionError, match="not an SMPL body"):
        load_character(tmp_path / "body.pkl")
    assert not (tmp_path / "touched").exists()


def test_an_amass_file_has_z_up_and_smpls_order(tmp_path):
    posed(3, LeftForeArm=(0, -90, 0), RightLeg=(90, 0, 0)).save(tmp_path / "a.smpl.npz", fps=60)
    found = np.load(tmp_path / "a.smpl.npz")
    wanted = np.zeros((52, 3))
    wanted[[0, 5, 18]] = (90, 0, 0), (90, 0, 0), (0, -90, 0)
    assert_allclose(np.degrees(found["poses"]), [wanted.ravel()] * 5, atol=1e-6)
    assert (found["mocap_framerate"], found["gender"]) == (60, "neutral")
    assert found["trans"][0, 2] == pytest.approx(0.91)


def test_an_amass_file_needs_an_smpl_body(tmp_path):
    with pytest.raises(FineMotionError, match="needs an SMPL body"):
        walking().save(tmp_path / "a.smpl.npz", load_character(write_figure(tmp_path / "a.glb")))


def test_smplx_poses_the_body_as_we_preview_it(character, tmp_path):
    need(find_spec("smplx"), "smplx")
    import torch
    from smplx.lbs import lbs

    clip, parts = walking(9), {k: torch.tensor(v.astype("f4")) for k, v in body().items()}
    clip.local_rotations[:, 0] = Rotation.from_rotvec((0.1, 2, 0)).as_matrix()
    clip.save(tmp_path / "a.smpl.npz", character)
    found = np.load(tmp_path / "a.smpl.npz")
    vertices, _ = lbs(
        torch.zeros(1, 10),
        torch.tensor(found["poses"][8:, :72], dtype=torch.float32),
        parts["v_template"],
        parts["shapedirs"],
        parts["posedirs"].reshape(-1, 207).T,
        parts["J_regressor"],
        torch.tensor([-1, *PARENTS[1:]]),
        parts["weights"],
    )
    theirs = (vertices[0].numpy() + found["trans"][8]) @ Z_UP_TO_Y_UP.T
    assert_allclose(character.mesh.posed(character.skinning(clip)[8])[0], theirs, atol=1e-4)
