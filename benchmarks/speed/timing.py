"""What the parts share: the stopwatch, and scripts to time."""

import itertools
import statistics
import subprocess
import sys
import time

from engine import Script, Step

TEXTS = ("walks forward", "jumps", "turns to the right", "throws a left punch", "bows", "claps")
_fresh = itertools.count()


def say(name, seconds, more=""):
    print(f"  {name:52}{seconds:8.3f} s{more}", flush=True)


def report(name, work, runs=5):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    say(name, statistics.median(times))


def new_text():
    """In words that no cache has seen."""
    return f"Dancer {(n := next(_fresh))} {TEXTS[n % len(TEXTS)]}."


def script(seconds, new=1):
    """Steps of 2.5 s, the first `new` of them in new words."""
    count = round(seconds / 2.5)
    texts = [new_text() if n < new else f"She {TEXTS[n % len(TEXTS)]}." for n in range(count)]
    return Script("", [Step("", text, 2.5) for text in texts])


def command_line(*arguments):
    return [sys.executable, "-m", "finemotion_studio", *map(str, arguments)]


def command(*arguments):
    return lambda: subprocess.run(command_line(*arguments), check=True, capture_output=True)
