"""Putting clips on a skeleton, in the space and under the names that a file should have."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from engine.characters import Character
from engine.characters.bvh_body import bone_shapes
from engine.errors import FineMotionError
from engine.export import edits, root_motion
from engine.export.options import PRESETS, UNITS, ExportOptions
from engine.formats import FORMATS, Format, format_of, suffix_of
from engine.formats.arrays import check_smpl_body
from engine.formats.bone_names import NAMINGS
from engine.formats.scene import DEFAULT_TAKE, Scene, Skin, Take, our_armature
from engine.motion.clip import DEFAULT_FPS, FPS_RANGE, Clip, check_fps
from engine.motion.mannequin import mannequin
from engine.motion.retarget import Z_UP_TO_Y_UP

_TURNS = {"y": np.eye(3), "z": Z_UP_TO_Y_UP.T}


def same_file(first: Path, second: Path) -> bool:
    """By what is on the disk, as macOS and Windows take names that differ in case for one."""
    try:
        return first.samefile(second)
    except OSError:
        return first.resolve() == second.resolve()


def applicable(options: ExportOptions, chosen: Format) -> ExportOptions:
    """With its default for each option that the format has no use for."""
    kept = ExportOptions(**{k: v for k, v in asdict(options).items() if k in chosen.takes})
    if kept.root_motion == "root_bone" and "preset" not in chosen.takes:  # it names no bones
        return replace(kept, root_motion="keep")
    return kept


def check(path: Path, options: ExportOptions, character: Character | None, takes: int = 1) -> None:
    """Refuse what can be told from the request alone, before any motion is made."""
    suffix, applies = suffix_of(path), format_of(path).takes
    if options.fps is not None:
        check_fps(options.fps)
    if not takes:
        raise FineMotionError("there is no take to export")
    for need, asked, what in (
        ("several", takes > 1, "several takes"),
        ("character", character, "a character"),
    ):
        if asked and need not in applies:
            others = ", ".join(name for name, each in FORMATS.items() if need in each.takes)
            raise FineMotionError(f"a {suffix} file cannot hold {what}; use {others}")
    if character:
        character.check()
        if same_file(character.path, path):
            raise FineMotionError("the output would replace the character; give it another name")
        if suffix == ".smpl.npz":
            check_smpl_body(character.scene)
        rooted = applicable(options, format_of(path)).root_motion == "root_bone"
        if rooted and character.root_bone is None:
            raise FineMotionError(f"{character.name} has no bone above its hips for root motion")


def _our_scene(options: ExportOptions, skinned: bool) -> Scene:
    preset = PRESETS[options.preset]
    root = preset.root or "Root" * (options.root_motion == "root_bone")
    mesh = replace(mannequin(), joints=mannequin().joints + bool(root))
    return Scene(
        our_armature(NAMINGS[preset.naming], root), skin=Skin.of(mesh) if skinned else None
    )


def _their_scene(character: Character, suffix: str, skinned: bool) -> Scene:
    """A BVH often rests with its hips at the origin. In other formats it rests on the floor."""
    scene = character.scene
    if character.body.scene.skin:
        return scene
    armature = scene.armature if suffix in character.body.native else character.standing()
    skin = Skin.of(bone_shapes(armature, character.match)) if skinned else None
    return replace(scene, armature=armature, skin=skin)


def _take(
    scene: Scene, name: str, clip: Clip, options: ExportOptions, character: Character | None
) -> Take:
    armature = scene.armature
    if character:
        hips, root = character.match["Hips"], character.root_bone or 0
    else:
        hips, root = armature.names.index(NAMINGS[PRESETS[options.preset].naming][0]), 0

    def performed(clip: Clip) -> Take:
        take = character.take(clip, name) if character else Take.of(clip, name, hips)
        if options.root_motion == "in_place":
            return root_motion.in_place(armature, take, hips)
        if options.root_motion == "root_bone":
            return root_motion.on_root(armature, take, hips, root)
        return take

    take = performed(clip)
    if not options.t_pose:
        return take
    first = performed(edits.t_pose(clip.fps))
    moves, turns = (
        {bone: np.concatenate([before[bone], keys]) for bone, keys in tracks.items()}
        for before, tracks in ((first.moves, take.moves), (first.turns, take.turns))
    )
    return Take(name, edits.after_t_pose(take.clip), moves, turns)


def _in_file_space(
    scene: Scene, suffix: str, options: ExportOptions, character: Character | None
) -> Scene:
    """A character that goes back into its own kind of file keeps its own units and axes."""
    chosen, preset = FORMATS[suffix], PRESETS[options.preset]
    turn, unit = np.eye(3), chosen.unit
    if character and suffix in character.body.native:
        turn, unit = character.scene_space
    if "units" in chosen.takes:
        turn = _TURNS.get(options.up or preset.up or "", turn)
        unit = UNITS.get(options.units or preset.units or "", unit)
    scene = scene.in_space(turn, unit)
    return scene if character else scene.unrolled()


def _named(clips: Clip | Mapping[str, Clip]) -> dict[str, Clip]:
    named = {DEFAULT_TAKE: clips} if isinstance(clips, Clip) else clips
    if not isinstance(named, Mapping) or not all(isinstance(name, str) for name in named):
        raise FineMotionError('give one clip, or several by name, such as {"wave": wave}')
    return dict(named)


def encode(
    clips: Clip | Mapping[str, Clip],
    path: Path,
    options: ExportOptions,
    character: Character | None,
) -> bytes:
    named = _named(clips)
    check(path, options, character, len(named))
    chosen = format_of(path)
    options = applicable(options, chosen)
    own = next(iter(named.values())).fps
    fps = float(options.fps or min(own, DEFAULT_FPS if chosen.filmed else FPS_RANGE[1]))
    skinned = options.mesh or chosen.filmed
    scene = (
        _their_scene(character, suffix_of(path), skinned)
        if character
        else _our_scene(options, skinned)
    )
    takes = tuple(
        _take(scene, name or DEFAULT_TAKE, edits.edited(clip, options, fps), options, character)
        for name, clip in named.items()
    )
    scene = replace(scene, takes=takes, clock=PRESETS[options.preset].clock)
    return chosen.write(_in_file_space(scene, suffix_of(path), options, character))
