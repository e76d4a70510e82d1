"""Time each feature through the command line and Python. Run it on an idle machine.

python benchmarks/speed.py
"""

import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from engine import Generator, Script, Step

TEXTS = ("walks forward", "jumps", "turns to the right", "throws a left punch", "bows", "claps")
_fresh = itertools.count()


def report(name, work, runs=5):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    print(f"{name:44}{statistics.median(times):8.3f} s", flush=True)


def script(seconds):
    """Steps of 2.5 s, the first of them in words that no cache has seen."""
    texts = [f"Dancer {next(_fresh)} {TEXTS[0]}.", *(f"She {text}." for text in TEXTS[1:])]
    return Script("", [Step("", texts[n % len(texts)], 2.5) for n in range(round(seconds / 2.5))])


def command(*arguments):
    line = [sys.executable, "-m", "finemotion_studio", *arguments]
    return lambda: subprocess.run(line, check=True, capture_output=True)


def main(folder):
    generator = Generator.load()
    print(f"Medians on {generator.device}")
    for seconds, runs in ((2.5, 9), (10, 9), (60, 3), (600, 1)):
        report(
            f"Python: generate {seconds:g} s", lambda s=seconds: generator.generate(script(s)), runs
        )
    ten = script(10)
    clip = generator.generate(ten)
    report("Python: regenerate one step of four", lambda: generator.regenerate(clip, ten, {1}, 1))
    for suffix in ("bvh", "fbx", "glb", "png"):
        report(f"Python: save 10 s as {suffix}", lambda s=suffix: clip.save(folder / f"a.{s}"))

    steps = [[{"text": s.text, "seconds": s.seconds} for s in script(10).steps] for _ in range(50)]
    shots = (json.dumps({"name": f"shot{n}", "steps": each}) for n, each in enumerate(steps))
    (folder / "shots.jsonl").write_text("\n".join(shots))
    sentence, output = "a person runs, stops and waves", ("-o", folder / "b.bvh")
    report("Command: --help", command("--help"))
    report("Command: plan", command("plan", sentence))
    report("Command: convert 10 s", command("convert", folder / "a.bvh", *output))
    report("Command: generate", command("generate", sentence, *output), 3)
    report(
        "Command: batch of 50 shots of 10 s",
        command("batch", folder / "shots.jsonl", "--out-dir", folder),
        1,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
