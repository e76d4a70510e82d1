"""Time every feature through every interface. Run it on an idle machine.

python -m benchmarks.speed [PART...] [--character FILE] [--pack FILE]

The windows need a screen of 1920x1080 or more: xvfb-run -s "-screen 0 1920x1080x24" gives one.
"""

import argparse
import platform
import re
import tempfile
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

PARTS = ("library", "exports", "commands", "research", "studio", "rating")


def processor():
    about = Path("/proc/cpuinfo")
    named = about.exists() and re.search(r"model name\s*: (.*)", about.read_text())
    return named[1] if named else platform.processor()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--character", type=Path, help="to retarget to; by default the mannequin")
    parser.add_argument("--pack", type=Path, help="to time a training step of the studio preset")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {min(unknown)}")
    print(f"Median seconds by the clock, on {processor()}")
    failed = False
    for part in options.parts or PARTS:
        print(f"\n{part}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            work = import_module(f"benchmarks.speed.{part}").main
            process = get_context("spawn").Process(target=work, args=(Path(scratch), options))
            process.start()
            process.join()
        failed |= bool(process.exitcode)
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
