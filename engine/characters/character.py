"""A character with its bones mapped, standing in our space."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from engine.characters import mapping as mappings
from engine.characters.body import Body
from engine.characters.bvh_body import bone_shapes
from engine.characters.fit import Fit, leg_length, stance_in_motion
from engine.characters.posing import perform
from engine.errors import FineMotionError, located
from engine.formats.bvh import solving
from engine.formats.scene import DEFAULT_TAKE, Armature, Scene, Skin, Take
from engine.json_fields import check_keys
from engine.motion.clip import Clip
from engine.motion.mesh import Mesh
from engine.motion.retarget import LONG_BONES
from engine.motion.rig import Match, standing_frame
from engine.motion.skeleton import LEG_LENGTH, NAMES, SIDES

# Legs of these lengths in metres are believed. BVH states no unit, so less is believed of it.
_LIKELY_LEGS, _LIKELY_BVH_LEGS = (0.05, 10.0), (0.4, 1.3)


@dataclass(frozen=True, eq=False)
class Character:
    path: Path
    body: Body
    mapping: dict[str, str]  # from our joints to its bones, in the order of our joints

    @classmethod
    def of(cls, path: Path, body: Body) -> Character:
        names, match = body.scene.armature.names, mappings.automatic(body)
        return cls(path, body, {joint: names[match[joint]] for joint in NAMES if joint in match})

    def remapped(self, mapping: Mapping[str, str]) -> Character:
        """With other bones for the joints that `mapping` names. An empty name maps none."""
        check_keys(list(mapping), NAMES, "joint")
        if not all(isinstance(bone, str | None) for bone in mapping.values()):
            raise FineMotionError("a bone's name must be text")
        merged = {**self.mapping, **mapping}
        return replace(self, mapping={joint: merged[joint] for joint in NAMES if merged.get(joint)})

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def bone_names(self) -> tuple[str, ...]:
        return self.body.scene.armature.names

    @cached_property
    def match(self) -> Match:
        names = self.bone_names
        return {joint: names.index(bone) for joint, bone in self.mapping.items() if bone in names}

    @cached_property
    def _facing(self) -> np.ndarray | None:
        rest = self.body.scene.armature.rest_positions()
        return standing_frame(rest, {"Neck": self.match["Head"]} | self.match)

    @cached_property
    def problem(self) -> str:
        """Why it cannot be animated as it is mapped. Empty when it can."""
        armature, match = self.body.scene.armature, self.match
        if fault := mappings.fault(armature, self.mapping, match):
            return fault
        rest = armature.rest_positions()
        for start, end in LONG_BONES.items():
            if np.linalg.norm(rest[match[start]] - rest[match[end]]) <= 1e-6 * np.ptp(rest):
                return f"the bone {self.mapping[start]!r} has no length"
        moved = {bone for end in match.values() for bone in armature.lineage(end)}
        if skewed := moved & self.body.skewed:
            return (
                f"{armature.names[min(skewed)]!r} is mirrored or unevenly scaled; apply its scale"
            )
        if self._facing is None and self.body.sample is None:
            return "it does not stand upright with these bones; export it in its rest pose"
        return ""

    def check(self) -> None:
        if self.problem:
            raise FineMotionError(f"cannot animate {self.path.name}: {self.problem}")

    @cached_property
    def root_bone(self) -> int | None:
        """The topmost bone above the hips that the file has."""
        source = self.body.scene.source
        above = self.body.scene.armature.lineage(self.match["Hips"])[:-1]
        return next((bone for bone in above if not source or source.nodes[bone] >= 0), None)

    @cached_property
    def scene_space(self) -> tuple[np.ndarray, float]:
        """The turn from our axes to its file's, and the metres in its file's unit."""
        rest = self.body.scene.armature.rest_positions()
        leg = np.ptp(rest, axis=0).max() / 2 if self.problem else leg_length(rest, self.match)
        low, high = _LIKELY_BVH_LEGS if self.body.sample else _LIKELY_LEGS
        likely = (unit for unit in (1.0, 0.01, 0.001) if low <= leg * unit <= high)
        turn = np.eye(3) if self.problem or self._facing is None else self._facing
        return turn, next(likely, LEG_LENGTH / max(leg, 1e-9))

    @cached_property
    def scene(self) -> Scene:
        """At rest in metres, Y up and facing +Z. A bare skeleton is given shapes as its skin."""
        turn, unit = self.scene_space
        own = replace(self.body.scene, character=self.name, turn=turn, unit=unit)
        scene = own.in_space(np.eye(3), 1.0)
        return replace(scene, skin=scene.skin or Skin.of(bone_shapes(scene.armature, self.match)))

    @property
    def mesh(self) -> Mesh:
        """Its joints are places in `bone_names`."""
        assert self.scene.skin
        return self.scene.skin.mesh

    def _soles(self) -> float:
        """Their height at rest. A sword or a cloak may hang lower."""
        mesh, armature = self.mesh, self.scene.armature
        knees = {self.match[side + "Leg"] for side in SIDES}
        below = [bone for bone in range(len(armature.names)) if knees & {*armature.lineage(bone)}]
        heights = mesh.positions[(np.isin(mesh.joints, below) * mesh.weights).sum(axis=1) > 0.5, 1]
        return float(heights.min() if len(heights) else mesh.positions[:, 1].min())

    @cached_property
    def _fit(self) -> Fit:
        self.check()
        armature, sample = self.scene.armature, self.body.sample
        stance = armature.rest_world
        if self._facing is None and sample:
            with located(f"cannot animate {self.path.name}"), solving():
                stance = stance_in_motion(sample, self.match)
        floor = self._soles() if self.body.scene.skin else None
        return Fit.of(armature, self.match, stance, floor)

    def standing(self) -> Armature:
        """The bones of `scene`, with the hips resting as high as they stand. Takes fit it too."""
        armature, hips = self.scene.armature, self.match["Hips"]
        lift = (self._fit.positions[hips] - armature.rest_positions()[hips]) * (0, 1, 0)
        offsets = armature.rest_offsets.copy()
        offsets[hips] += lift @ armature.above(hips)[1]
        return replace(armature, rest_offsets=offsets)

    def take(self, clip: Clip, name: str = DEFAULT_TAKE) -> Take:
        """The clip on the bones of `scene`."""
        return perform(self._fit, clip, name)

    def skinning(self, clip: Clip) -> np.ndarray:
        """[frames, bones, 3, 4] for `mesh.posed`, in metres with Y up and the floor at zero."""
        return self.scene.armature.skinning(self.take(clip))
