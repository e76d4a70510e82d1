"""The animator's commands, each as a whole process."""

import json
import os
import subprocess
import sys
import time

from benchmarks.speed.exports import swaying
from benchmarks.speed.timing import command, command_line, report, say, script
from engine.step_files import script_to_json


def with_memory(name, *arguments):
    if not hasattr(os, "wait4"):
        return report(name, command(*arguments), 1)
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen(command_line(*arguments), stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return say(name, time.perf_counter() - start, f"; at most {peak / 1e9:.2f} GB")


def main(folder, options):
    sentence, output = "a person runs, stops and waves", ("-o", folder / "b.bvh")
    report("--help", command("--help"))
    report("plan", command("plan", sentence))
    for seconds, runs in ((10, 5), (600, 1)):
        swaying(seconds).save(folder / "a.bvh")
        report(f"convert {seconds} s", command("convert", folder / "a.bvh", *output), runs)
    report("generate", command("generate", sentence, *output), 3)
    steps = folder / "steps.json"
    for seconds in (60, 600):
        steps.write_text(json.dumps(script_to_json(script(seconds))))
        with_memory(f"generate {seconds} s", "generate", "--steps", steps, *output)
    for count, new in ((20, 1), (300, 1), (100, 4)):
        shots = [script_to_json(script(10, new)) | {"name": f"shot{n}"} for n in range(count)]
        (folder / "shots.jsonl").write_text("\n".join(map(json.dumps, shots)))
        batch = command("batch", folder / "shots.jsonl", "--out-dir", folder / f"{count}")
        report(f"batch of {count} shots of 10 s, {new} of 4 steps new", batch, 1)
