"""Which of a character's bones each of our joints moves."""

from engine.characters.body import Body
from engine.formats.scene import Armature
from engine.motion.rig import ARM, LEG, Match, guess_joints
from engine.motion.skeleton import JOINT, NAMES, PARENTS, SIDES

REQUIRED = ("Hips", "Head", *(side + part for side in SIDES for part in (*ARM, *LEG)))
# When two of our joints claim one bone, the earlier has it.
_CLAIMS = dict.fromkeys((*REQUIRED, "Spine2", *NAMES))


def automatic(body: Body) -> Match:
    """What the file states, or else a guess. No bone is used twice."""
    armature = body.scene.armature
    guess = body.stated or guess_joints(armature)
    if not body.stated and "Hips" in guess:  # some rigs hang a pelvis beside the spine
        guess["Hips"] = armature.fork(guess["Hips"], guess["Head"])
    owners: dict[int, str] = {}
    for joint in _CLAIMS:
        if joint in guess and guess[joint] not in armature.tips:
            owners.setdefault(guess[joint], joint)
    return {joint: bone for bone, joint in owners.items()}


def _mapped_parent(joint: str, match: Match) -> str:
    parent = NAMES[PARENTS[JOINT[joint]]]
    return parent if parent in match else _mapped_parent(parent, match)


def fault(armature: Armature, mapping: dict[str, str], match: Match) -> str:
    """Why the mapping cannot be used, or nothing. `match` has its bones that exist."""
    if unknown := [joint for joint in mapping if joint not in match]:
        return f"it has no bone named {mapping[unknown[0]][:60]!r}, given for {unknown[0]}"
    if missing := [joint for joint in REQUIRED if joint not in match]:
        return f"no bone is mapped to {', '.join(missing)}"
    for joint, bone in match.items():
        if twins := [other for other in match if match[other] == bone and other != joint]:
            return f"{mapping[joint]!r} is mapped to both {joint} and {twins[0]}"
    for joint, bone in match.items():
        if joint == "Hips":
            continue
        # The parts of a limb must hang from each other. Anything else need only follow the hips.
        parent = _mapped_parent(joint, match)
        if not parent.endswith((*ARM, *LEG)):
            parent = "Hips"
        if match[parent] not in armature.lineage(bone):
            return f"{mapping[joint]!r} ({joint}) does not hang from {mapping[parent]!r} ({parent})"
    return ""
