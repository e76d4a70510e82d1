import struct
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engine.export import ExportOptions, staging
from engine.formats import fbx_binary
from engine.motion.clip import Clip
from engine.motion.skeleton import JOINT, NAMES

SECOND = 46_186_158_000
SCALARS = {"C": "<?", "I": "<i", "L": "<q", "D": "<d"}
ARRAYS = {"f": "<f4", "d": "<f8", "i": "<i4", "l": "<i8"}


@dataclass
class Record:
    name: str
    types: str
    values: list[Any]
    children: list[Record]
    closed: bool  # by an end mark

    def all(self, name: str) -> list[Record]:
        return [child for child in self.children if child.name == name]

    def one(self, name: str) -> Record:
        (child,) = self.all(name)
        return child

    def value(self, name: str) -> Any:
        return self.one(name).values[0]

    def setting(self, name: str) -> list[Any]:
        return next(p.values[4:] for p in self.one("Properties70").children if p.values[0] == name)


def read_value(content: bytes, at: int) -> tuple[Any, int]:
    code, at = chr(content[at]), at + 1
    if code in SCALARS:
        return struct.unpack_from(SCALARS[code], content, at)[0], at + struct.calcsize(
            SCALARS[code]
        )
    if code in ARRAYS:
        count, compressed, size = struct.unpack_from("<III", content, at)
        raw = content[at + 12 : at + 12 + size]
        array = np.frombuffer(zlib.decompress(raw) if compressed else raw, ARRAYS[code])
        assert len(array) == count
        return array, at + 12 + size
    (size,) = struct.unpack_from("<I", content, at)
    raw = content[at + 4 : at + 4 + size]
    return raw.decode() if code == "S" else raw, at + 4 + size


def read_list(content: bytes, at: int) -> tuple[list[Record], int]:
    records = []
    while content[at : at + 13] != bytes(13):
        end, count, size, letters = struct.unpack_from("<IIIB", content, at)
        record = Record(content[at + 13 : at + 13 + letters].decode(), "", [], [], False)
        start = at = at + 13 + letters
        for _ in range(count):
            record.types += chr(content[at])
            value, at = read_value(content, at)
            record.values.append(value)
        assert at - start == size
        if at < end:
            record.closed = True
            record.children, at = read_list(content, at)
        assert at == end
        records.append(record)
    return records, at + 13


def read(content: bytes) -> Record:
    return Record("", "", [], read_list(content, 27)[0], True)


def bones(file: Record) -> dict[str, Record]:
    models = file.one("Objects").all("Model")
    return {model.values[1].removesuffix("\x00\x01Model"): model for model in models}


def linked(file: Record, parent: Record, *to_property: str) -> list[Record]:
    wanted = [parent.values[0], *to_property]
    ids = {c.values[1] for c in file.one("Connections").children if c.values[2:] == wanted}
    return [record for record in file.one("Objects").children if record.values[0] in ids]


def keys(file: Record, bone: str, animated: str) -> np.ndarray:
    (group,) = linked(file, bones(file)[bone], animated)
    return np.transpose([linked(file, group, f"d|{a}")[0].value("KeyValueFloat") for a in "XYZ"])


def encode(clip: Clip, preset: str = "maya") -> bytes:
    return staging.encode(clip, Path("a.fbx"), ExportOptions(preset), None)


def standing(frames: int = 3, fps: float = 30.0) -> Clip:
    return Clip(np.tile((0.0, 1.0, 0.0), (frames, 1)), np.tile(np.eye(3), (frames, 22, 1, 1)), fps)


def test_save_writes_the_same_bytes_every_time(tmp_path: Path) -> None:
    standing().save(tmp_path / "walk.fbx")
    assert (tmp_path / "walk.fbx").read_bytes() == encode(standing())


@pytest.mark.parametrize("letters", range(16))
def test_header_and_footer_agree_at_any_alignment(letters: int) -> None:
    content = fbx_binary.pack([fbx_binary.Node("Text", ["x" * letters])], "test")
    assert content[:27] == b"Kaydara FBX Binary  \x00\x1a\x00\xe8\x1c\x00\x00"
    assert read(content).value("CreationTime") == "1970-01-01 10:00:00:000"
    assert read(content).value("FileId").hex() == "28b32aebb624ccc2bfc8b02aa92bfcf1"
    footer = content[read_list(content, 27)[1] :]
    assert footer[:16].hex() == "fabcab09d0c8d466b176fb831cf7267e"
    assert footer[16:-140] in [bytes(4 + padding) for padding in range(1, 17)]
    assert (len(content) - 140) % 16 == 0
    assert footer[-140:].hex() == "e81c" + "00" * 122 + "f85a8c6adef5d97eece90ce3758f290b"


def test_scene_has_what_autodesks_reader_needs() -> None:
    file = read(encode(standing()))
    objects = file.one("Objects")
    kinds = file.one("Definitions").all("ObjectType")
    counted = Counter(["GlobalSettings", *(record.name for record in objects.children)])
    assert {kind.values[0]: kind.value("Count") for kind in kinds} == counted
    assert {record.types for record in objects.children} == {"LSS"}
    assert len({record.values[0] for record in objects.children}) == len(objects.children)
    assert {link.types for link in file.one("Connections").children} == {"SLL", "SLLS"}
    (layer,) = linked(file, objects.one("AnimationStack"))
    assert layer.closed
    assert len(linked(file, layer)) == 23
    assert file.one("Takes").value("Current") == file.one("Takes").value("Take") == "Motion"


def test_rest_and_bind_pose_are_a_t_pose_in_centimetres_with_y_up() -> None:
    file = read(encode(standing()))
    settings, named = file.one("GlobalSettings"), bones(file)
    assert [settings.setting(s) for s in ("UpAxis", "FrontAxis", "UnitScaleFactor")] == [
        [1],
        [2],
        [1],
    ]
    assert tuple(named)[:22] == NAMES
    assert named["Hips"].setting("Lcl Translation") == pytest.approx([0, 99.5, 0])
    assert named["LeftHand"].setting("Lcl Translation") == pytest.approx([25, 0, 0])
    below = [record.values[1] for record in linked(file, named["Head"])]
    assert below == ["Head\x00\x01NodeAttribute", "Head_End\x00\x01Model"]
    pose = file.one("Objects").one("Pose").all("PoseNode")
    bound = {node.value("Node"): node.value("Matrix") for node in pose}
    assert len(bound) == 27
    for name, place in {"LeftHand": (72, 143.5, 0), "RightToeBase_End": (-9, 2, 19.5)}.items():
        assert bound[named[name].values[0]] == pytest.approx([*np.eye(4)[:3].flat, *place, 1])


@pytest.mark.parametrize(
    ("fps", "mode", "exact"),
    [
        (30, 6, 30),
        (24, 11, 24),
        (60, 3, 60),
        (23.976, 13, 24000 / 1001),
        (29.97, 9, 30000 / 1001),
        (1 / 0.033367, 9, 30000 / 1001),
        (59.94, 17, 60000 / 1001),
        (20, 14, 20),
        (12.5, 14, 12.5),
    ],
)
def test_frame_rate_and_length(fps: float, mode: int, exact: float) -> None:
    file = read(encode(standing(31, fps)))
    settings, stack = file.one("GlobalSettings"), file.one("Objects").one("AnimationStack")
    assert settings.setting("TimeMode") == [mode]
    assert settings.setting("CustomFrameRate") == pytest.approx([exact])
    ticks = file.one("Objects").all("AnimationCurve")[0].value("KeyTime")
    assert ticks == pytest.approx(np.arange(31) * SECOND / exact, abs=1)
    assert stack.setting("LocalStart") + stack.setting("LocalStop") == [0, ticks[-1]]
    assert file.one("Takes").one("Take").one("LocalTime").values == [0, ticks[-1]]


def test_a_single_pose_turns_about_x_then_y_then_z() -> None:
    clip = standing(1)
    x, y, z = Rotation.from_rotvec(np.diag([10, 20, 30]), degrees=True).as_matrix()
    clip.local_rotations[0, JOINT["LeftArm"]] = z @ y @ x
    clip.root[0] = (0.1, 0.9, -2.0)
    file = read(encode(clip))
    np.testing.assert_allclose(keys(file, "LeftArm", "Lcl Rotation"), [[10, 20, 30]], atol=1e-4)
    np.testing.assert_allclose(keys(file, "RightArm", "Lcl Rotation"), [[0, 0, 0]], atol=1e-4)
    np.testing.assert_allclose(keys(file, "Hips", "Lcl Translation"), [[10, 90, -200]], atol=1e-4)


@pytest.mark.parametrize("axis", range(3))
def test_two_full_turns_never_jump(axis: int) -> None:
    clip, degrees = standing(61), np.outer(np.linspace(0, 720, 61), np.eye(3)[axis])
    clip.local_rotations[:, 0] = Rotation.from_rotvec(degrees, degrees=True).as_matrix()
    written = keys(read(encode(clip)), "Hips", "Lcl Rotation")
    np.testing.assert_allclose(written, degrees, atol=1e-3)


@pytest.mark.parametrize(("preset", "rate"), [("standard", 30 / 1.001), ("blender", 30)])
def test_a_take_too_long_for_two_clocks_keeps_one(preset: str, rate: float) -> None:
    curve = read(encode(standing(1200, 29.97), preset)).one("Objects").all("AnimationCurve")[0]
    assert curve.value("KeyTime") == pytest.approx(np.arange(1200) * SECOND / rate, abs=1)
