"""Measure how well a model composes, counts, takes direction and joins its steps.

python benchmarks/quality.py [--model WEIGHTS] [--seeds N] [SECTION ...]

Every figure comes from the joints of the finished clip. The texts here are not in the training
wording on purpose, though short ones coincide with it.
"""

import argparse
from dataclasses import replace
from itertools import combinations, product

import numpy as np
from scipy.signal import find_peaks

from engine import Generator, Route, Script, Step
from engine.cleanup.ranges import LIMITS, swing_and_twist
from engine.evaluation.metrics import foot_slide
from engine.motion import contacts, editing, routes
from trainer.labels.body import Body, reversals
from trainer.labels.vocabulary import ACTIONS


def throughout(body, shown):
    return np.full(len(body), bool(shown))


def striding(body):
    return reversals(body.feet[:, 0, 2] - body.feet[:, 1, 2], 0.2) >= 2


def waving(body):
    up = body.arms[:, 1, 1] > -0.1
    return up & (reversals(body.arms[up, 1, 0], 0.05) >= 2)


def clapping(body):
    gap = np.linalg.norm(body.hands[:, 0] - body.hands[:, 1], axis=1)
    return throughout(body, gap.min() < 0.2 and reversals(gap, 0.06) >= 3)


# For each action, its words and the frames that show it.
BODIES = {
    "walk": ("walks ahead", lambda b: (b.forward > 0.5) & striding(b)),
    "walk_back": ("walks in reverse", lambda b: (b.forward < -0.3) & striding(b)),
    "run": ("jogs along", lambda b: (b.forward > 1.8) & striding(b)),
    "squat": ("does a deep squat", lambda b: (b.height < 0.72) & b.feet_down),
    "sit_down": ("sits down", lambda b: (b.height < 0.72) & (b.feet[..., 2].mean(axis=1) > 0.2)),
    "sidestep": ("sidesteps to the left", lambda b: b.leftward > 0.25),
    "march": ("marches ahead", lambda b: (b.forward > 0.3) & (b.knees[..., 1].max() > 0.68)),
    "turn": ("turns to the left", lambda b: b.heading - b.heading[0] > 60),
    "jump": ("jumps", lambda b: b.clearance.min(axis=1) > 0.08),
    "knee_up": ("lifts the left knee", lambda b: b.knees[:, 0, 1] > 0.72),
    "walk_curve": (
        "walks in a curve to the left",
        lambda b: (b.turn_rate > 15) & (b.forward > 0.4),
    ),
}
ARMS = {
    "wave": ("while waving the right hand", waving),
    "clap": ("while clapping", clapping),
    "arms_up": ("with both arms overhead", lambda b: (b.arms[..., 1] > 0.25).all(axis=1)),
    "arms_out": ("with both arms out to the sides", lambda b: (b.arms[..., 0] > 0.38).all(axis=1)),
    "raise_arm": (
        "with the right arm raised high",
        lambda b: (b.arms[:, 1, 1] > 0.25) & (b.arms[:, 0, 1] < 0),
    ),
}
COUNTED = {
    "jumps": lambda b: find_peaks(b.clearance.min(axis=1), height=0.07, distance=12),
    "squats": lambda b: find_peaks(-b.height, prominence=0.2),
    "kicks with the left leg": lambda b: find_peaks(b.feet[:, 0, 1], prominence=0.3, distance=18),
    "punches with the right fist": lambda b: find_peaks(
        np.hypot(b.arms[:, 1, 0], b.arms[:, 1, 2]), height=0.4, prominence=0.12
    ),
    "bows": lambda b: find_peaks(b.lean, prominence=20),
}
WAYS = (
    ((1.0, 2.0), (3.0, 3.0), (4.0, 6.0)),
    ((-1.5, 2.0), (1.5, 4.0), (-1.5, 6.0)),
    ((2.0, 2.0), (0.0, 4.0), (-2.0, 2.0), (0.0, 0.0)),
    ((0.0, -3.0),),
    ((3.0, 0.5),),
)


def share(name, results):
    print(f"{name:58}{np.mean(results):7.2f}  of {len(results)}", flush=True)


def spread(name, values, unit):
    print(f"{name:58}{np.mean(values):7.2f}  {unit}, at most {np.max(values):.2f}", flush=True)


class Trials:
    def __init__(self, generator, seeds):
        self.generator, self.seeds = generator, range(seeds)

    def clips(self, *steps, description=""):
        steps = [Step("", f"A woman {s}.") if isinstance(s, str) else s for s in steps]
        return [self.generator.generate(Script(description, steps), seed) for seed in self.seeds]

    def bodies(self, *steps, description=""):
        return [Body(clip) for clip in self.clips(*steps, description=description)]

    def pairs(self):
        results = {False: [], True: []}
        for (body, (doing, moves)), (arms, (also, shows)) in product(BODIES.items(), ARMS.items()):
            hits = [(moves(b) & shows(b)).any() for b in self.bodies(f"{doing} {also}")]
            results[not ACTIONS[body].may_carry(arms)] += hits
            if np.mean(hits) < 0.7:
                print(f"  weak: {body} with {arms}, {np.mean(hits):.2f}")
        share("pairs that training had", results[False])
        share("pairs held out of training", results[True])

    def amounts(self):
        words = {1: "once", 2: "twice", 3: "three times", 4: "4 times"}
        exact = [
            len(peaks(body)[0]) == count
            for (doing, peaks), count in product(COUNTED.items(), words)
            for body in self.bodies(f"{doing} {words[count]}")
        ]
        share("counts up to 4, exact", exact)
        turns = [
            abs(body.turned(slice(0, len(body))) - sign * degrees) <= 20
            for degrees, (side, sign) in product((30, 60, 90, 135, 180, 270, 360), SIGNS)
            for body in self.bodies(f"turns {degrees} degrees to the {side}")
        ]
        share("turns within 20 degrees", turns)
        ways = [*product(["walks"], (1, 2, 5, 12)), *product(["runs"], (4, 10))]
        ways += [("walks backward", 2), ("sidesteps left", 1.5), ("sneaks", 3), ("limps", 4)]
        distances = [
            abs(np.hypot(*body.moved(slice(0, len(body)))) / metres - 1) <= 0.2
            for doing, metres in ways
            for body in self.bodies(f"{doing} {metres} metres")
        ]
        share("distances within 20%", distances)

    def _ranked(self, cases):
        """Whether each wording of a case gives more than the one before, seed by seed."""
        ranked = []
        for measure, *texts in cases:
            values = np.array([list(map(measure, self.bodies(text))) for text in texts])
            ranked += [*(values[1:] > 1.1 * values[:-1]).ravel()]
        return ranked

    def manner(self):
        def pace(body):
            return np.percentile(body.effort + body.hand_speed.mean(axis=1), 80)

        doings = ("walks", "waves", "claps", "bows", "marches", "runs")
        speeds = [(pace, f"{doing} slowly", f"{doing} quickly") for doing in doings]
        share('"quickly" is 10% faster than "slowly"', self._ranked(speeds))
        depths = [
            (lambda b: np.ptp(b.lean), "bows slightly", "bows"),
            (lambda b: np.ptp(b.height), "squats slightly", "squats"),
            (lambda b: np.ptp(b.side_lean), "leans a little to the left", "leans to the left"),
            (lambda b: np.ptp(b.height), "does a small jump", "jumps high"),
            (
                lambda b: np.ptp(b.arms[:, 0, 1]),
                "raises her left arm halfway",
                "raises her left arm",
            ),
        ]
        share('"slightly" is 10% smaller', self._ranked(depths))
        held = [
            (b.arms[len(b) // 2 : len(b) * 2 // 3, :, 1] > 0.2).all() and b.forward.max() > 0.5
            for b in self.bodies("raises both arms", "walks forward", "lowers her arms")
        ] + [
            (b.height[-45:] < 0.75).all() and waving(b).any()
            for b in self.bodies("crouches", "stays down and waves her right hand")
        ]
        share("a pose is held into the next step", held)
        walks = Step("", "He walks.", 4)
        for description in ("", "An old man limps.", "A soldier marches.", "A thief sneaks in."):
            bodies = self.bodies(walks, description=description)
            speed = np.mean([b.forward.mean() for b in bodies])
            knee, lean = np.mean([(b.knees[..., 1].max(), b.lean.mean()) for b in bodies], axis=0)
            print(f'  "He walks." under {description!r:22}: {speed:.2f} m/s,', end=" ")
            print(f"knees up to {knee:.2f} m, leaning {lean:.0f} degrees")

    def transitions(self):
        slowed = [
            b.forward.max() > 1.8 and b.lean.max() > 35 and b.speed[b.lean > 35].max() < 0.6
            for b in self.bodies("runs forward", "bows")
        ]
        share("a runner has slowed to 0.6 m/s when the bow reaches 35 degrees", slowed)
        risen = [
            b.height.min() < 0.7 and b.forward.max() > 0.7 and b.height[b.forward > 0.7].min() > 0.8
            for down in ("sits down", "lies down", "kneels", "crouches")
            for b in self.bodies(down, "walks forward")
        ]
        share("somebody who is down is up before walking", risen)

    def control(self):
        misses, jolts = [], []
        for source in ("kicks high", "crouches", "dances ballet", "raises both arms", "boxes"):
            (take, *_) = self.clips(source)
            frame = len(take) // 2
            for doing, at in (("walks forward", 1.0), ("stands", 0.5), (source, 0.3)):
                step = Step("", f"She {doing}.", 3, poses=[take.key_pose(frame, at)])
                for clip in self.clips(step, "stands still"):
                    there = round(at * 90)
                    wanted = editing.moved_to(take, clip, frame, there).joint_positions()[frame]
                    joints = clip.joint_positions()
                    misses.append(100 * np.linalg.norm(joints[there] - wanted, axis=1).max())
                    jerk = np.linalg.norm(np.diff(joints, 3, axis=0), axis=-1).max(axis=1) * 30**3
                    jolts.append(jerk[there - 6 : there + 3].mean())
        spread("key poses: the worst joint", misses, "cm")
        spread("key poses: jerk around them", jolts, "m/s³")
        strays, targets, facings, slides = [], [], [], []
        for points, doing in product(WAYS, ("walks", "runs", "sneaks")):
            route = Route(points, facing=90)
            for clip in self.clips("waves", Step("", f"She {doing}.", route=route), "bows"):
                first, last = clip.frames_of(clip.spans[1])
                path = clip.root[first : last + 1, [0, 2]]
                line = routes.curve(route, path[0])
                line = np.linspace(line[:-1], line[1:], 40).reshape(-1, 2)
                strays.append(100 * np.linalg.norm(path[:, None] - line, axis=2).min(axis=1).max())
                targets.append(100 * np.linalg.norm(path[-1] - points[-1]))
                facings.append(abs((Body(clip).heading[last] - 90 + 180) % 360 - 180))
                slides.append(slide(editing.cut(clip, first, last)))
        spread("paths: the Hips' furthest from the curve", strays, "cm")
        spread("paths: from the target", targets, "cm")
        spread("paths: from the facing", facings, "degrees")
        spread("paths: slide of the supporting foot", slides, "cm/s")

    def regenerating(self):
        steps = [Step("", f"She {s}.") for s in ("walks", "kicks", "turns around", "waves")]
        earlier, later, changed = [], [], []
        for clip, place in product(self.clips(*steps), (1, 2)):
            again = self.generator.regenerate(clip, Script("", steps), {place}, 99)
            first, last = clip.frames_of(clip.spans[place])
            old, new = clip.joint_positions(), again.joint_positions()
            moved = editing.moved_to(again, clip, last, last).joint_positions()
            earlier.append(100 * np.abs(old - new)[: first + 1].max())
            later.append(100 * np.abs(old - moved)[last:].max())
            changed.append(100 * np.linalg.norm(old - new, axis=-1)[first:last].mean())
        spread("regenerating: earlier steps move", earlier, "cm")
        spread("regenerating: later steps move, but for where they stand", later, "cm")
        spread("regenerating: the step itself moves", changed, "cm")

    def vocabulary(self):
        """Every action, asked for by what it means."""
        beyond, twists, slides, apart = [], [], [], []
        for name in self.generator.vocabulary.actions[1:]:
            step = Step("", f"She {ACTIONS[name].phrase}.")
            clips = self.clips(replace(step, seconds=3))[:2]
            swing, twist = swing_and_twist(clips[0].local_rotations)
            over = np.stack([np.linalg.norm(swing, axis=-1), np.abs(twist)], axis=-1) - LIMITS
            beyond.append(np.degrees(over[:, 1:].max().clip(0)))
            twists.append(np.degrees(np.abs(np.diff(twist[:, 1:], axis=0)).max()))
            slides.append(slide(clips[0]))
            poses = [clip.in_place().joint_positions() for clip in clips]
            apart += [
                100 * np.linalg.norm(a - b, axis=-1).mean() for a, b in combinations(poses, 2)
            ]
        spread("all actions: beyond a joint's range", beyond, "degrees")
        spread("all actions: fastest twist", twists, "degrees a frame")
        spread("all actions: slide of the supporting foot", slides, "cm/s")
        spread("all actions: joints apart between two seeds", apart or [0], "cm")


SIGNS = (("left", 1), ("right", -1))
SECTIONS = ("pairs", "amounts", "manner", "transitions", "control", "regenerating", "vocabulary")


def slide(clip):
    return foot_slide(clip.joint_positions()[:, contacts.POINTS[1::2]], clip.fps)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", default=SECTIONS, help=", ".join(SECTIONS))
    parser.add_argument("--model")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    trials = Trials(Generator.load(model=options.model), options.seeds)
    for section in options.sections:
        getattr(trials, section)()
