"""The folder that recipes share. Each thing in it is made once, by whoever needs it first."""

import json
import random
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, replace
from pathlib import Path

import torch
from filelock import FileLock
from tqdm import tqdm

from engine.errors import FineMotionError
from engine.evaluation.evaluator import Evaluator
from engine.evaluation.fitting import train_evaluator
from engine.evaluation.paper import PaperMaker
from engine.evaluation.scoring import check_enough
from engine.files import read_text, write_bytes
from engine.humanml3d.dataset import Dataset, Sample, Statistics
from engine.model.text import TextEncoder
from engine.model.weights import load_any
from engine.paper.network import PaperNetwork
from engine.paper.prompts import Prompter
from engine.training import checkpoints, team
from engine.training.loop import Run
from engine.training.paper import PaperTask, new_network
from engine.training.stopping import asked_to_stop
from trainer.recipes.config import Method, Size
from trainer.recipes.step_lists import WRITER, write_step_lists

_TEXTS_AT_ONCE = 512


class Workshop:
    """`fine` is FineHumanML3D's folder or zip. Without it the built-in writer makes step lists."""

    def __init__(
        self, folder: Path, data: Path, fine: Path | None, size: Size, device: torch.device
    ) -> None:
        self.folder, self.data, self.fine, self.size, self.device = folder, data, fine, size, device
        self._statistics = Statistics.read(data)
        self._splits: dict[str, list[Sample]] = {}
        self._prompters: dict[int, Prompter] = {}
        check_enough(self.samples("test"))
        content = (
            (each.name, len(each.features), text.caption, [step.text for step in text.steps])
            for split in ("train", "test")
            for each in self.samples(split)
            for text in each.texts
        )
        self.settings = {
            "steps_by": "--fine" if fine else WRITER,
            "data": f"{zlib.crc32(json.dumps(list(content)).encode()):08x}",
            "model": asdict(size.model("FineMotionDiffuse")),
            "training": asdict(replace(size.training, piece=0)),  # that only saves memory
            "evaluator": asdict(size.evaluator),
        }
        with self._once("recipe.json") as (path, new):
            if new:
                write_bytes(path, json.dumps(self.settings, indent=2).encode())
            elif (old := json.loads(read_text(path, 10**6))) != self.settings:
                changed = [key for key, value in self.settings.items() if old.get(key) != value]
                raise FineMotionError(
                    f"{folder} was begun with other {' and '.join(changed)} (see {path.name}); "
                    "use the same, or another folder"
                )

    @contextmanager
    def _once(self, name: str) -> Iterator[tuple[Path, bool]]:
        """A path, and whether it is still to be made. Other processes wait meanwhile."""
        try:
            lock = FileLock(self.folder / "locks" / name.replace("/", "-")).acquire()
        except OSError as error:
            raise FineMotionError(f"cannot write to {self.folder}: {error.strerror}") from error
        with lock:
            yield self.folder / name, not (self.folder / name).exists()

    def _step_lists(self) -> Path:
        with self._once("steps") as (path, new):
            if new:
                partial = path.with_suffix(".partial")
                write_step_lists(Dataset(self.data).coarse, partial)
                partial.rename(path)
        return path

    def samples(self, split: str, ablation: bool = False) -> list[Sample]:
        if not self._splits:
            dataset = Dataset(self.data, self.fine or self._step_lists())
            self._splits = {each.name: each.samples for each in dataset.splits("train", "test")}
        samples = self._splits.get(split, [])
        most = self.size.ablation_motions.get(split, 0) if ablation else 0
        return random.Random(0).sample(samples, most) if 0 < most < len(samples) else samples

    def _store_states(self, path_of: Callable[[int], Path]) -> None:
        """One pass through CLIP serves the frozen variants and the one that trains its end."""
        texts = [t for n in ("train", "val", "test") for s in self.samples(n) for t in s.texts]
        every = {each for text in texts for each in (text.caption, *(s.text for s in text.steps))}
        wordings = sorted(every, key=lambda text: (len(text), text))
        encoder, thawed = TextEncoder(self.device), self.size.model("CLIP_unfrozen").thawed
        short, whole = (Prompter(lambda: encoder, n) for n in (thawed, 0))
        end = encoder.last_layers(thawed).requires_grad_(False)
        for first in tqdm(range(0, len(wordings), _TEXTS_AT_ONCE), "CLIP", disable=None):
            some = wordings[first : first + _TEXTS_AT_ONCE]
            states = short.states(some)
            lengths = torch.tensor([len(each) for each in states], device=self.device)
            tokens = end(torch.cat(states).float().to(self.device), lengths).half().cpu()
            whole.known |= dict(zip(some, tokens.split(lengths.tolist()), strict=True))
        short.save(path_of(thawed))
        whole.save(path_of(0))

    def prompter(self, thawed: int) -> Prompter:
        if thawed not in self._prompters:
            prompter = self._prompters[thawed] = Prompter(lambda: TextEncoder(self.device), thawed)
            if self.size.stores_states:
                with self._once("clip-0.safetensors") as (path, new):
                    if new:
                        self._store_states(lambda n: path.with_stem(f"clip-{n}"))
                prompter.load(path.with_stem(f"clip-{thawed}"))
        return self._prompters[thawed]

    def evaluator(self) -> Evaluator:
        with self._once("evaluator.safetensors") as (path, new):
            if new:
                print("Training the evaluator", flush=True)
                samples, config = self.samples("train"), self.size.evaluator
                train_evaluator(samples, self._statistics, config, self.device).save(path)
        return Evaluator.load(path).to(self.device)

    def run_folder(self, variant: str, ablation: bool) -> Path:
        subset = ablation and self.size.ablation_motions
        return self.folder / ("ablation_runs" if subset else "runs") / variant

    def train(self, variant: str, ablation: bool) -> None:
        """Train it, or go on training it, unless that is done."""
        folder = self.run_folder(variant, ablation)
        with nullcontext() if team.rank() else self._once(f"{folder.parent.name}/{variant}"):
            team.summed([0], self.device)  # the others wait until the first has the folder
            self._train(variant, ablation, folder)

    def _train(self, variant: str, ablation: bool, folder: Path) -> None:
        config = self.size.model(variant)
        saved = checkpoints.read(folder) if checkpoints.exists(folder) else None
        team.check_same_step(saved.step if saved else 0, self.device)
        if saved and saved.config.progress(saved.step, saved.seconds) >= 1:
            return
        splits = {name: self.samples(name, ablation) for name in ("train", "val")}
        prompter, training = self.prompter(config.thawed), self.size.training
        if saved:
            saved = replace(saved, config=training)
            assert isinstance(saved.network, PaperNetwork)
            run = Run.resume(PaperTask(splits, saved.network, prompter), folder, saved, self.device)
        else:
            network = new_network(config, self._statistics, prompter, training.seed)
            run = Run(PaperTask(splits, network, prompter), folder, training, self.device)
        print(f"Training {variant} on {len(splits['train'])} motions", flush=True)
        with asked_to_stop() as stop:
            run.train(stop)
        if run.progress < 1:
            raise KeyboardInterrupt

    def maker(self, method: Method, ablation: bool) -> PaperMaker:
        network = load_any(self.run_folder(method.variant, ablation) / PaperTask.weights_name)
        assert isinstance(network, PaperNetwork)
        config = replace(network.config, shown=method.shown or network.config.shown)
        prompter = self.prompter(config.thawed)
        return PaperMaker(network.to(self.device), prompter, config, method.detailed)
