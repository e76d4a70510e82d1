"""The export options that generate, batch and convert share."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from pathlib import Path

from engine.errors import FineMotionError, located
from engine.export import export
from engine.export.options import PRESETS, UNITS, UP_AXES, ExportOptions
from engine.files import read_text
from engine.json_fields import parse_json
lazy from engine import Clip
lazy from engine.characters import Character, load_character
lazy from engine.export.looping import resampled_whole
lazy from engine.export.staging import applicable, check
lazy from engine.formats import format_of, suffix_of

_MOST_MAPPING_BYTES = 100_000


def _step_range(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([1-9]\d{0,5})(?:-([1-9]\d{0,5}))?", text)
    if not match:
        raise ArgumentTypeError("give a step's number or a range such as 2-4")
    return int(match[1]) - 1, int(match[2] or match[1]) - 1


def _bone(text: str) -> tuple[str, str]:
    joint, equals, bone = text.partition("=")
    if not equals:
        raise ArgumentTypeError("give a joint and a bone, such as LeftHand=wrist.L")
    return joint, bone


def add_mapping_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--mapping", type=Path, metavar="FILE", help="JSON as `finemotion bones` prints it")
    add("--bone", type=_bone, action="append", metavar="JOINT=BONE", help="correct one joint")


def add_options(parser: ArgumentParser) -> None:
    add, roots = parser.add_argument, parser.add_mutually_exclusive_group()
    add(
        "--preset",
        type=str.lower,
        choices=PRESETS,
        default="standard",
        help="names, units and axes",
    )
    add("--fps", type=float, help="30, or for convert the input's own")
    add("--units", type=str.lower, choices=UNITS)
    add("--up", type=str.lower, choices=UP_AXES)
    add("--only-steps", type=_step_range, metavar="N[-M]", help="counted from 1")
    add("--loop", action="store_true", help="make the end run on into the start")
    add("--mirror", action="store_true", help="exchange left and right")
    add("--t-pose", action="store_true", help="add a T-pose as frame 0")
    add("--mesh", action="store_true", help="include the skinned mannequin")
    for flag, motion, text in (
        ("--in-place", "in_place", "keep the hips over the origin"),
        ("--root-bone", "root_bone", "put travel and turning on a bone on the floor"),
    ):
        roots.add_argument(flag, action="store_const", const=motion, dest="root_motion", help=text)
    add("--character", type=Path, metavar="FILE", help=".glb, .gltf, .vrm, .bvh or an SMPL body")
    add_mapping_options(parser)


def character(flags: Namespace) -> Character:
    mapping = {}
    if flags.mapping:
        text = read_text(flags.mapping, _MOST_MAPPING_BYTES)
        with located(str(flags.mapping)):
            mapping = parse_json(text)
            if not isinstance(mapping, dict):
                raise FineMotionError('a mapping is an object such as {"Hips": "pelvis"}')
    return load_character(flags.character, mapping | dict(flags.bone or ()))


def _options(path: Path, flags: Namespace) -> ExportOptions:
    given = vars(flags) | {"steps": flags.only_steps, "root_motion": flags.root_motion or "keep"}
    options = ExportOptions.of({name: given[name] for name in asdict(ExportOptions())})
    # Any rate may be asked of a picture, but other flags must not be passed over in silence.
    for name, kept in asdict(applicable(options, format_of(path))).items():
        if name != "fps" and given[name] != kept:
            flag = (given[name] if name == "root_motion" else name).replace("_", "-")
            raise FineMotionError(f"--{flag} does not apply to a {suffix_of(path)} file")
    return options


def prepare(
    path: Path, flags: Namespace, takes: int = 1, made_to_loop: bool = False
) -> Callable[[Clip | Mapping[str, Clip], Path], None]:
    """Refuses bad flags before any slow work, and gives the function that writes a file.

    A whole clip that the model has `made_to_loop` is not looped again.
    """
    options = _options(path, flags)
    if (flags.mapping or flags.bone) and not flags.character:
        raise FineMotionError("--mapping and --bone need a --character")
    actor = character(flags) if flags.character else None
    if actor and actor.problem:
        raise FineMotionError(
            f"cannot animate {actor.path.name}: {actor.problem} (see finemotion bones --help)"
        )
    check(path, options, actor, takes)

    def write(clips: Clip | Mapping[str, Clip], output: Path) -> None:
        if made_to_loop and not options.steps and isinstance(clips, Clip):
            lap = resampled_whole(clips, options.fps or clips.fps)
            export(lap, output, replace(options, loop=False), actor)
        else:
            export(clips, output, options, actor)

    return write
