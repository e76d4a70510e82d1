"""Making a study file. All that can be checked is checked before the first motion is generated."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from engine import formats
from engine.errors import FineMotionError, located
from engine.json_fields import check_keys
from engine.motion.clip import DEFAULT_FPS, Clip
from engine.motion.editing import moved_to
from engine.motion.mannequin import REST_ROOT, REST_ROTATIONS
from engine.script import Script, check_text
from engine.shots import LARGEST_SEED
from engine.study import encoding, sources
from engine.study.design import Design, Method, Prompt, Sample, check_size, clean_name, items_for
from engine.study.methods import Checkpoint, Folder, with_mode
from engine.study.questions import MOTION_KINDS
from engine.study.store import check_new, write_study

MOST_BYTES = 1_000_000_000  # of motions; SQLite hands over no more than twice this at once
LONGEST_REPLY = 20_000  # characters
Generate = Callable[[Path | None, Script, int], Clip]  # from weights, a script and a seed
Progress = Callable[[int, int], object]  # motions made, and wanted; it may raise to stop
_AT_REST = Clip(REST_ROOT[None], REST_ROTATIONS[None], DEFAULT_FPS)


@dataclass(frozen=True)
class Setup:
    path: Path
    title: str = ""  # raters see this and the instructions
    instructions: str = ""
    most_prompts: int = 0  # drawn at random, but the same ones each time; 0 keeps them all

    def check(self) -> None:
        check_new(self.path)
        check_text(self.title, "the title")
        check_text(self.instructions, "the instructions")
        if self.most_prompts < 0:
            raise FineMotionError("the number of prompts to draw cannot be negative")

    def drawn[Thing](self, prompts: Sequence[Thing]) -> list[Thing]:
        count = min(self.most_prompts or len(prompts), len(prompts))
        return [prompts[n] for n in sorted(random.Random(0).sample(range(len(prompts)), count))]

    def design(
        self, kinds: Sequence[str], prompts: Sequence[Prompt], samples: Sequence[Sample]
    ) -> Design:
        title, items = self.title.strip() or "Rating study", items_for(kinds, samples)
        return Design(title, self.instructions.strip(), tuple(prompts), tuple(samples), items)


def _check_choices(names: Sequence[str], kinds: Sequence[str], seeds: Sequence[int]) -> None:
    check_keys(kinds, MOTION_KINDS, "kind of question")
    if not (names and kinds and seeds):
        raise FineMotionError("a study needs a method, a kind of question and a seed")
    if len({name.casefold() for name in names}) < len(names):
        raise FineMotionError("two methods have the same name")
    if "preference" in kinds and len(names) < 2:
        raise FineMotionError("a side-by-side preference needs two methods or more")
    if len(set(seeds)) < len(seeds) or not all(0 <= seed <= LARGEST_SEED for seed in seeds):
        raise FineMotionError("seeds are whole numbers from 0 to 2**63-1, each given once")


def _alike(clip: Clip) -> Clip:
    """Neither its frame rate nor where it starts may tell which method made it."""
    if not 0.1 <= clip.seconds <= encoding.LONGEST_MOTION_S:
        raise FineMotionError(
            f"the motion lasts {clip.seconds:.1f} s; a study takes 0.1 to "
            f"{encoding.LONGEST_MOTION_S:g} s"
        )
    return moved_to(clip.resampled(DEFAULT_FPS), _AT_REST)


def build_motion_study(
    setup: Setup,
    prompts: Path | None,
    methods: Sequence[Checkpoint | Folder],
    kinds: Sequence[str],
    seeds: Sequence[int],
    generate: Generate | None,
    progress: Progress = lambda *_: None,
) -> str:
    """With no `prompts`, the example set. Folders need no `generate`. Returns a summary."""
    setup.check()
    named = [Method(clean_name(each.name, "a method's"), each.describe()) for each in methods]
    _check_choices([each.name for each in named], kinds, seeds)
    listed = sources.read_prompts(prompts)
    entries, names = setup.drawn(listed), {entry.name.casefold() for entry in listed}
    check_size(len(entries) * len(methods) * len(seeds))
    scripts = [entry.script() for entry in entries]
    shown = [
        Prompt(entry.name, entry.group, entry.description, tuple(s.text for s in script.steps))
        for entry, script in zip(entries, scripts, strict=True)
    ]

    def about(prompt: int, method: int) -> str:
        return f"method {named[method].name}, prompt {entries[prompt].name}"

    jobs: dict[Sample, Path | tuple[Path | None, Script, int]] = {}
    for m, method in enumerate(methods):
        for p, entry in enumerate(entries):
            with located(about(p, m)):
                if isinstance(method, Folder):
                    files = method.files(entry.name, seeds, names)
                    jobs |= {Sample(p, m, seed): path for seed, path in files.items()}
                else:
                    script = with_mode(scripts[p], method.mode)
                    jobs |= {Sample(p, m, seed): (method.weights, script, seed) for seed in seeds}
    design = setup.design(list(dict.fromkeys(kinds)), shown, list(jobs))

    motions: dict[int, bytes] = {}
    size = 0
    files_first = sorted(enumerate(jobs.items()), key=lambda e: not isinstance(e[1][1], Path))
    for place, (sample, job) in files_first:
        progress(len(motions), len(jobs))
        with located(about(sample.prompt, sample.method)):
            if isinstance(job, Path):
                clip = formats.load(job)
            else:
                assert generate
                clip = generate(*job)
            motions[place] = encoding.motion_to_bytes(_alike(clip))
        if (size := size + len(motions[place])) > MOST_BYTES:
            raise FineMotionError(f"the motions pass the limit of {MOST_BYTES / 1e9:g} GB")
    progress(len(jobs), len(jobs))
    write_study(setup.path, design, named, motions)
    return _summary(setup, design, named)


def _drawn_captions(setup: Setup, captions: list[str], read: Sequence[sources.Reply]) -> list[str]:
    """First those that the most designs were given, as one may have been run on many more."""
    given = Counter(caption for caption, _ in {(reply.caption, reply.design) for reply in read})
    wanted, drawn = setup.most_prompts or len(captions), set[str]()
    for count in sorted(set(given.values()), reverse=True):
        if len(drawn) < wanted:
            alike = [caption for caption in captions if given[caption] == count]
            drawn.update(replace(setup, most_prompts=wanted - len(drawn)).drawn(alike))
    return [caption for caption in captions if caption in drawn]


def build_prompt_study(setup: Setup, replies: Path) -> str:
    """Each prompt design is a method, and each caption a prompt."""
    setup.check()
    read = sources.read_replies(replies)
    usable = [reply for reply in dict.fromkeys(read) if 0 < len(reply.text) <= LONGEST_REPLY]
    if not usable:
        raise FineMotionError(f"{replies} has no replies")
    drawn = _drawn_captions(setup, list(dict.fromkeys(reply.caption for reply in usable)), read)
    captions = {caption: place for place, caption in enumerate(drawn)}
    kept = [reply for reply in usable if reply.caption in captions]
    designs = {name: place for place, name in enumerate(sorted({reply.design for reply in kept}))}
    prompts = [Prompt(str(place + 1), "", caption) for caption, place in captions.items()]
    samples = [
        Sample(captions[r.caption], designs[r.design], None, r.text, r.has_code) for r in kept
    ]
    design = setup.design(["levels"], prompts, samples)
    methods = [Method(name, f"replies in {replies.name}") for name in designs]
    write_study(setup.path, design, methods, {})
    left_out = len(read) - len(usable)
    note = f"; empty, overlong or repeated replies left out: {left_out}" * bool(left_out)
    return _summary(setup, design, methods) + note


def _summary(setup: Setup, design: Design, methods: Sequence[Method]) -> str:
    counts = f"prompts: {len(design.prompts)}, methods: {len(methods)}, items: {len(design.items)}"
    return f"Wrote {setup.path} ({counts}, {setup.path.stat().st_size / 1e6:.1f} MB)"
