"""Feed one of our parsers damaged copies of valid files, for a given CPU time. Needs Linux.

    python -m benchmarks.fuzz bvh --seconds 600 --out /tmp/fuzz
    python -m benchmarks.fuzz bvh --replay --out /tmp/fuzz     # are the findings mended?

A finding is a warning, a slow case, or any error but a one-line FineMotionError. The first case of
each is saved in OUT/TARGET/, beside its traceback. OUT/TARGET.log has the counts.
"""

import argparse
import json
import random
import re
import resource
import signal
import tempfile
import time
import traceback
import warnings
import zlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.fuzz_targets import TARGETS, Files
from engine.errors import FineMotionError

SLOW_S = 4
MOST_MEMORY = 6_000_000_000
NUMBERS = ["0", "-1", "1", "2", "0.0", "1e-320", "1e38", "1e308", "1e999", "nan", "inf", "1,5"]
NUMBERS += ["9" * 9, "9" * 30, "9" * 400, "9" * 5000, "1/0", "1_0", "\u0663", "\xb2", "\xbd"]
PIECES = [*"\0\t\n\r \"'#,;:.|/\\{}[]()<>-*\x85\xa0\u2028\ufeff\u0130\xdf\u017f\u8d70\U0001f483"]
PIECES += ["\r\n", "\\ud800", "\\u0000", "\\n", "..", "null", *NUMBERS]
VALUES = [None, True, 0, -1, 1, 2, 3, 0.5, 1e-320, 1e38, 1e308, float("nan"), 10**7, 10**400]
VALUES += ["", "x", "a\nb", "\ud800", "\0", "../x", [], {}, [[]], [0], [-1], [None], {"": 0}]
_TOKEN = re.compile(rb"[\w.]+|\s+|.", re.S)


class SlowError(BaseException):
    """Not an Exception, so that no reader takes it for bad input."""


def _in_tree(tree: Any, rng: random.Random) -> Any:
    """The JSON value with one of its parts removed, repeated or replaced."""
    if not (tree and isinstance(tree, dict | list)) or rng.random() < 0.05:
        if isinstance(tree, str) and rng.random() < 0.6:
            return _in_text(tree.encode(errors="replace"), b"x", rng).decode(errors="replace")
        if isinstance(tree, int) and rng.random() < 0.5:
            return tree + rng.randint(-4, 4)
        return json.loads(json.dumps(rng.choice(VALUES)))
    key, odds = rng.choice([*tree] if isinstance(tree, dict) else range(len(tree))), rng.random()
    if odds < 0.07:
        del tree[key]
    elif odds < 0.12 and isinstance(tree, list):
        tree += [tree[key]] * rng.choice((1, 1, 30, 3000 // len(tree)))
    else:
        tree[key] = _in_tree(tree[key], rng)
    return tree


def _in_text(content: bytes, other: bytes, rng: random.Random) -> bytes:
    parts = content.splitlines(True) if rng.random() < 0.2 else _TOKEN.findall(content)
    start = rng.randint(0, len(parts))
    end = start + rng.choice((0, 1, 1, 1, 2, 4))
    old, odds = b"".join(parts[start:end]), rng.random()
    if odds < 0.2:
        places = [n for n, part in enumerate(parts) if re.fullmatch(rb"[\d.]+", part)] or [start]
        start = rng.choice(places)
        end, new = start + 1, rng.choice(NUMBERS).encode()
    elif odds < 0.45:
        new = rng.choice(PIECES).encode()
    elif odds < 0.75:
        theirs = _TOKEN.findall(other)
        new = b"".join(theirs[rng.randrange(len(theirs)) :][: rng.choice((1, 1, 3, 9))])
    elif odds < 0.83:
        new = old * min(rng.choice((2, 2, 3, 3, 40, 40, 900, 50_000)), 200_000 // (len(old) + 1))
    else:
        new = rng.choice((b"", b"", b"", old.upper(), old[:-1], rng.randbytes(1)))
        end = len(parts) if odds > 0.98 else end
    return b"".join([*parts[:start], new, *parts[end:]])


def _mutated(name: str, content: bytes, other: bytes, rng: random.Random) -> bytes:
    if name.endswith((".glb", ".bin")):
        start = int(len(content) * rng.random() ** 3)
        new = rng.choice((rng.randbytes(1), b"0", b"9", b"\xff" * 4, b"\x7f" * 4, bytes(64)))
        return content[:start] + new + content[start + len(new) :]
    if name.endswith((".json", ".jsonl", ".gltf")) and rng.random() < 0.85:
        lines = content.split(b"\n")
        place = rng.randrange(len(lines))
        try:
            lines[place] = json.dumps(_in_tree(json.loads(lines[place]), rng)).encode()
        except ValueError, RecursionError:
            return content
        return b"\n".join(lines)
    return _in_text(content, other, rng)


def _write(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _outcome(read: Callable[[Path], object], files: Files) -> tuple[str, str]:
    """ "read", "refused" or a finding's name, and its traceback."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "case")
        _write(folder, files)
        signal.setitimer(signal.ITIMER_PROF, SLOW_S)
        try:
            with warnings.catch_warnings(action="error"):
                read(folder)
        except (Exception, SlowError) as error:
            if isinstance(error, FineMotionError) and len(str(error).splitlines()) == 1:
                return "refused", ""
            root = str(Path(__file__).parents[1])
            frames = [f for f in traceback.extract_tb(error.__traceback__) if root in f.filename]
            ours = [f.line for f in frames if "site-packages" not in f.filename]
            name = f"{type(error).__name__}-{zlib.crc32(str(ours[-3:]).encode()):08x}"
            return name, traceback.format_exc()
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return "read", ""


def _too_slow(*_: object) -> None:
    raise SlowError


def fuzz(target: str, seconds: float, seed: int, out: Path) -> None:
    make, read = TARGETS[target]
    examples, rng, counts = make(), random.Random(seed), Counter[str]()
    for example in examples:
        assert (outcome := _outcome(read, example))[0] == "read", (list(example), outcome)
    out.mkdir(parents=True, exist_ok=True)
    start, logged = time.process_time(), 0.0
    while logged < seconds:
        files = dict(rng.choice(examples))
        for _ in range(rng.choice((1, 1, 2, 3, 6))):
            name, other = rng.choice([*files]), rng.choice([*rng.choice(examples).values()])
            files[name] = _mutated(name, files[name], other, rng)
        kind, trace = _outcome(read, files)
        counts[kind] += 1
        if trace and counts[kind] == 1:
            _write(out / target / kind, files)
            (out / target / f"{kind}.txt").write_text(trace, errors="replace")
        if (spent := time.process_time() - start) >= min(logged + 10, seconds):
            logged, state = spent, "done" if spent >= seconds else "running"
            with (out / f"{target}.log").open("a") as log:
                totals = f"{spent:.0f} s of CPU, {counts.total()} cases"
                print(f"{state}, seed {seed}: {totals}, {dict(counts)}", file=log)


def replay(target: str, out: Path) -> None:
    for case in sorted((out / target).glob("*/")):
        files = {str(f.relative_to(case)): f.read_bytes() for f in case.rglob("*") if f.is_file()}
        print(case.name, *_outcome(TARGETS[target][1], files))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=600, help="of CPU time")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--replay", action="store_true", help="run the saved findings again")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    signal.signal(signal.SIGPROF, _too_slow)
    if options.replay:
        replay(options.target, options.out)
    else:
        fuzz(options.target, options.seconds, options.seed, options.out)
