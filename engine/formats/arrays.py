"""NumPy archives: our joints and rotations, or SMPL's parameters as AMASS stores them."""

import io
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from engine.errors import FineMotionError
from engine.formats.bone_names import SMPL_NAMES, SMPL_ORDER
from engine.formats.scene import Scene, Take
from engine.motion.retarget import Z_UP_TO_Y_UP
from engine.motion.skeleton import HIPS_HEIGHT, NAMES

_SMPLH_JOINTS, _BETAS, _DMPLS = 52, 16, 8
# Roughly, for the mean body: where its pelvis is in its own space, and how high it stands.
_SMPL_PELVIS, _SMPL_PELVIS_HEIGHT = np.array([0.0, -0.22, 0.03]), 0.94


def _archive(take: Take, **arrays: Any) -> bytes:
    markers, content = take.markers(), io.BytesIO()
    names = np.array([marker.name for marker in markers], str)
    times = np.reshape([marker[1:] for marker in markers], (-1, 2))
    np.savez(content, step_names=names, step_seconds=times, **arrays)
    return content.getvalue()


def write_joints(scene: Scene) -> bytes:
    (take,), armature = scene.takes, scene.armature
    joints = [bone for bone in range(len(armature.names)) if bone not in armature.tips]
    still = np.broadcast_to(np.eye(3), (len(take.clip), 3, 3))
    return _archive(
        take,
        names=np.array(armature.names)[joints],
        parents=np.array(armature.parents)[joints],
        offsets=armature.rest_offsets[joints].astype(np.float32),
        joints=armature.posed(take)[0][:, joints].astype(np.float32),
        rotations=np.stack([take.turns.get(j, still) for j in joints], axis=1, dtype=np.float32),
        fps=take.clip.fps,
        metres_per_unit=scene.unit,
    )


def check_smpl_body(scene: Scene) -> None:
    if scene.armature.names[: len(NAMES)] != SMPL_NAMES:
        raise FineMotionError(f"an SMPL file needs an SMPL body, and {scene.character} is not one")


def write_smpl(scene: Scene) -> bytes:
    """Z up. A body file as the character gives exact limbs and feet; without one they are near."""
    (take,), clip = scene.takes, scene.takes[0].clip
    if not scene.character:
        turns, rest = clip.local_rotations[:, list(SMPL_ORDER)], _SMPL_PELVIS
        pelvis = clip.root * _SMPL_PELVIS_HEIGHT / HIPS_HEIGHT
    else:
        check_smpl_body(scene)
        still = np.broadcast_to(np.eye(3), (len(clip), 3, 3))
        turns = np.stack([take.turns.get(bone, still) for bone in range(len(NAMES))], axis=1)
        pelvis, rest = take.moves[0], scene.armature.rest_offsets[0]
    turns[:, 0] = Z_UP_TO_Y_UP.T @ turns[:, 0]
    poses = np.zeros((len(clip), _SMPLH_JOINTS, 3))
    poses[:, : len(NAMES)] = Rotation.from_matrix(turns, assume_valid=True).as_rotvec()
    return _archive(
        take,
        poses=poses.reshape(len(clip), -1),
        trans=pelvis @ Z_UP_TO_Y_UP - rest,
        betas=np.zeros(_BETAS),
        dmpls=np.zeros((len(clip), _DMPLS)),
        gender="neutral",
        mocap_framerate=clip.fps,
    )
