"""What every writer is given: an armature, takes on it, and perhaps a skin."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.motion import kinematics
from engine.motion.clip import Clip
from engine.motion.mannequin import REST_ROOT
from engine.motion.mesh import Mesh
from engine.motion.rig import Rig
from engine.motion.skeleton import JOINT, NAMES, OFFSETS, PARENTS, TIPS
lazy from engine.formats.gltf import Source

DEFAULT_TAKE = "Motion"


class Marker(NamedTuple):
    name: str
    start_s: float
    end_s: float


@dataclass(frozen=True, eq=False)
class Take:
    """Keys for every frame, by bone and in its parent's space. Other bones stay at rest."""

    name: str
    clip: Clip  # the same motion on our skeleton, in our space
    moves: dict[int, np.ndarray]  # [frames, 3]
    turns: dict[int, np.ndarray]  # [frames, 3, 3]

    @classmethod
    def of(cls, clip: Clip, name: str = DEFAULT_TAKE, hips: int = 0) -> Take:
        """For an armature that has our joints in order, from bone `hips` on."""
        turns = dict(enumerate(clip.local_rotations.swapaxes(0, 1), hips))
        return cls(name, clip, {hips: clip.root}, turns)

    def markers(self) -> list[Marker]:
        return [
            Marker(span.step.name or f"step {number}", span.start_s, span.end_s)
            for number, span in enumerate(self.clip.spans, 1)
        ]


@dataclass(frozen=True, eq=False)
class Armature(Rig):
    """Bones with one root and no scale. Offsets and rotations are in the parent's space."""

    rest_rotations: np.ndarray  # [bones, 3, 3]
    tips: frozenset[int] = frozenset()  # they only mark where their parents end

    @classmethod
    def of(cls, rig: Rig) -> Armature:
        """A rig with no rest rotations, whose unnamed joints are tips."""
        ends = zip(rig.names, rig.parents, strict=True)
        names = [name or f"{rig.names[parent]}_End" for name, parent in ends]
        tips = frozenset(j for j, name in enumerate(rig.names) if not name and j not in rig.parents)
        unturned = np.tile(np.eye(3), (len(names), 1, 1))
        return cls(distinct(names), rig.parents, rig.rest_offsets, unturned, tips)

    @cached_property
    def rest_world(self) -> np.ndarray:
        """[bones, 3, 3]"""
        return kinematics.to_world(self.rest_rotations, self.parents)

    def rest_positions(self) -> np.ndarray:
        """[bones, 3] in world space."""
        offsets = self.rest_offsets
        return kinematics.positions(offsets[0], self.rest_world, self.parents, offsets)

    def rest_matrices(self) -> np.ndarray:
        """[bones, 4, 4] from each bone's space to the world."""
        matrices = np.tile(np.eye(4), (len(self.names), 1, 1))
        matrices[:, :3] = np.dstack([self.rest_world, self.rest_positions()])
        return matrices

    def above(self, bone: int) -> tuple[np.ndarray, np.ndarray]:
        """The world position [3] and rotation [3, 3] of the bone's parent at rest."""
        parent = self.parents[bone]
        if parent < 0:
            return np.zeros(3), np.eye(3)
        return self.rest_positions()[parent], self.rest_world[parent]

    def posed(self, take: Take) -> tuple[np.ndarray, np.ndarray]:
        """World positions [frames, bones, 3] and rotations [frames, bones, 3, 3]."""
        offsets = np.tile(self.rest_offsets, (len(take.clip), 1, 1))
        local = np.tile(self.rest_rotations, (len(take.clip), 1, 1, 1))
        for table, tracks in ((offsets, take.moves), (local, take.turns)):
            for bone, keys in tracks.items():
                table[:, bone] = keys
        world = kinematics.to_world(local, self.parents)
        return kinematics.positions(offsets[:, 0], world, self.parents, offsets), world

    def skinning(self, take: Take) -> np.ndarray:
        """[frames, bones, 3, 4] for `Mesh.posed`."""
        positions, world = self.posed(take)
        turned = world @ self.rest_world.swapaxes(1, 2)
        moved = positions[..., None] - turned @ self.rest_positions()[..., None]
        return np.concatenate([turned, moved], axis=-1)


def distinct(names: list[str]) -> tuple[str, ...]:
    """The names, with a number after any that came before."""
    seen: dict[str, None] = {}
    for name in names:
        number, candidate = 1, name
        while candidate in seen:
            number += 1
            candidate = f"{name}_{number}"
        seen[candidate] = None
    return tuple(seen)


def our_armature(names: tuple[str, ...] = NAMES, root: str = "") -> Armature:
    """Our joints under `names`, then their tips. A `root` comes first, on the floor."""
    rig = Rig(
        (*names, *[""] * len(TIPS)),
        (*PARENTS, *(JOINT[name] for name in TIPS)),
        np.array([REST_ROOT, *OFFSETS[1:], *TIPS.values()]),
    )
    if root:
        parents = (-1, *(parent + 1 for parent in rig.parents))
        rig = Rig((root, *rig.names), parents, np.vstack([np.zeros(3), rig.rest_offsets]))
    return Armature.of(rig)


class Material(NamedTuple):
    name: str
    colour: np.ndarray  # [3], linear
    image: bytes = b""  # a PNG or JPEG that the colour multiplies


def to_linear(srgb: np.ndarray) -> np.ndarray:
    return np.where(srgb > 0.04045, ((srgb + 0.055) / 1.055) ** 2.4, srgb / 12.92)


def to_srgb(linear: np.ndarray) -> np.ndarray:
    linear = linear.clip(0, 1)
    return np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)


@dataclass(frozen=True, eq=False)
class Skin:
    """A mesh in its armature's rest pose, and what it is painted with."""

    mesh: Mesh
    materials: tuple[Material, ...]
    slots: np.ndarray  # [triangles], each one's material
    uvs: np.ndarray | None = None  # [vertices, 2], from the image's top left

    @classmethod
    def of(cls, mesh: Mesh) -> Skin:
        """With a plain material for each of the mesh's colours."""
        painted = mesh.colours[mesh.triangles[:, 0]]
        colours, slots = np.unique(painted, axis=0, return_inverse=True)
        materials = (Material(f"Paint{n}", to_linear(each)) for n, each in enumerate(colours, 1))
        return cls(mesh, tuple(materials), slots)


@dataclass(frozen=True, eq=False)
class Scene:
    armature: Armature
    takes: tuple[Take, ...] = ()
    skin: Skin | None = None
    character: str = ""  # whose armature it is; empty for our own
    source: Source | None = None  # the glTF file that the character came from
    unit: float = 1.0  # metres in one unit of length
    turn: np.ndarray = field(default_factory=lambda: np.eye(3))  # from our axes to the scene's
    clock: str = "both"  # how FBX keys are timed at a fractional rate: see `fbx_keys`

    @classmethod
    def of(cls, clip: Clip) -> Scene:
        return cls(our_armature(), (Take.of(clip),))

    def in_space(self, turn: np.ndarray, unit: float) -> Scene:
        """With other axes and another unit. Only the root turns, so the bones keep their axes."""
        spin, scale, old = turn @ self.turn.T, self.unit / unit, self.armature
        offsets, rotations = old.rest_offsets * scale, old.rest_rotations.copy()
        offsets[0], rotations[0] = spin @ offsets[0], spin @ rotations[0]
        takes = tuple(
            replace(
                take,
                moves={b: (k if b else k @ spin.T) * scale for b, k in take.moves.items()},
                turns={b: k if b else spin @ k for b, k in take.turns.items()},
            )
            for take in self.takes
        )
        skin = self.skin
        if skin:
            positions = (skin.mesh.positions @ spin.T * scale).astype(np.float32)
            normals = (skin.mesh.normals @ spin.T).astype(np.float32)
            skin = replace(skin, mesh=replace(skin.mesh, positions=positions, normals=normals))
        armature = replace(old, rest_offsets=offsets, rest_rotations=rotations)
        return replace(self, armature=armature, takes=takes, skin=skin, unit=unit, turn=turn)

    def unrolled(self) -> Scene:
        """The same motion on bones that all have the world's axes at rest."""
        old = self.armature
        if np.array_equal(old.rest_rotations, unturned := 0 * old.rest_rotations + np.eye(3)):
            return self
        above = np.concatenate([unturned[:1], old.rest_world[list(old.parents[1:])]])
        takes = tuple(
            replace(
                take,
                moves={b: k @ above[b].T for b, k in take.moves.items()},
                turns={b: above[b] @ k @ old.rest_world[b].T for b, k in take.turns.items()},
            )
            for take in self.takes
        )
        offsets = np.einsum("bij,bj->bi", above, old.rest_offsets)
        armature = replace(old, rest_offsets=offsets, rest_rotations=unturned)
        return replace(self, armature=armature, takes=takes)
