"""Planning, generating and clean-up, from Python."""

from functools import partial

from benchmarks.speed.timing import TEXTS, report, script


def main(folder, options):
    from engine import Generator
    from engine.direction.finishing import planted
    from engine.motion import contacts
    from engine.planning import BuiltinPlanner

    for clauses in (3, 120):
        sentence = "A person " + ", then ".join(TEXTS[n % 6] for n in range(clauses))
        report(f"plan {clauses} clauses", partial(BuiltinPlanner().plan, sentence))
    report("load the model, once torch is imported", Generator.load, 1)
    generator = Generator.load()
    generator.generate(script(15, new=0))
    for seconds, runs in ((2.5, 9), (10, 9), (60, 3), (600, 1)):
        title = f"generate {seconds:g} s on {generator.device}"
        report(title, lambda s=seconds: generator.generate(script(s)), runs)
    report("generate 10 s, all its text new", lambda: generator.generate(script(10, new=4)), 9)
    for seconds, runs in ((10, 5), (250, 1)):
        clip = generator.generate(steps := script(seconds))

        def regenerate(seed, clip=clip, steps=steps):
            return generator.regenerate(clip, steps, {1}, seed)

        report(f"regenerate a step of {seconds} s", partial(regenerate, 1))
        report(f"four variations of a step of {seconds} s", lambda: [*map(regenerate, range(4))], 3)
        likely = contacts.planted(clip.joint_positions(), clip.fps)
        report(f"clean up {seconds} s", partial(planted, clip, likely), runs)
