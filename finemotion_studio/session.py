"""Everything that one window works with, but for its widgets."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.controls import KeyPose, Route
from engine.errors import FineMotionError
from engine.script import Step
from finemotion_studio.controllers.casting import Casting
from finemotion_studio.controllers.generating import Generating
from finemotion_studio.controllers.planning import Planning
from finemotion_studio.controllers.playback import Playback
from finemotion_studio.controllers.storage import Storage
from finemotion_studio.model_process import ModelProcess
from finemotion_studio.project import edits
from finemotion_studio.project.analysis import Analysis, analysed
from finemotion_studio.project.document import Document
from finemotion_studio.project.state import Motion, Plan
from finemotion_studio.settings import Settings
from finemotion_studio.worker import Worker


class Session(QObject):
    said = Signal(str)
    failed = Signal(str)
    looked = Signal()  # the selection, the overlay or the character has changed
    analysed = Signal()
    entered_step = Signal()  # the playhead has

    def __init__(self, settings: Settings, autosaves: Path, process: ModelProcess) -> None:
        super().__init__()
        self.settings, self.document, self.playback = settings, Document(), Playback()
        self.selection: frozenset[str] = frozenset()  # step ids
        self.overlay: Motion | None = None  # drawn as a ghost beside the take on show
        self.copied_steps: Sequence[Step] = ()
        self._playing: str | None = None
        self.copied_pose: KeyPose | None = None
        self.analysis: Analysis | None = None  # of the take on show, a moment after it is
        self._shown: Sequence[Motion] = ()
        self.document.subscribe(self._follow)
        self.generating = Generating(self.document, settings, process)
        self.planning = Planning(self.document, settings)
        self.storage = Storage(self.document, settings, autosaves)
        self.worker = Worker(self)  # for imports, exports and measuring
        self.casting = Casting(settings, self.worker)
        self.casting.changed.connect(self.looked)
        self.workers = (
            self.generating.worker,
            self.planning.worker,
            self.storage.worker,
            self.worker,
        )
        for worker in self.workers:
            worker.failed.connect(self.failed)
        self.generating.changed.connect(self._follow)
        self.playback.moved.connect(self._played)

    @property
    def is_busy(self) -> bool:
        return self.generating.worker.busy or self.planning.worker.busy

    def _played(self) -> None:
        motion, before = self.document.state.motion, self._playing
        self._playing = motion.step_at(self.playback.frame).id if motion else None
        if self._playing != before:
            self.entered_step.emit()

    @property
    def shown(self) -> Sequence[Motion]:
        """The variations on offer, or else the take on show."""
        motion = self.document.state.motion
        return self.generating.variations or ([motion] if motion else [])

    def _follow(self) -> None:
        """New motion plays from its first step that is new."""
        if all(take.motion is not self.overlay for take in self.document.state.takes):
            self.overlay = None
        before, self._shown = self._shown, self.shown
        if list(before) != list(self._shown):
            self.playback.set_length(max(map(len, self._shown), default=0))
            if len(before) > 1 or len(self._shown) > 1:  # variations play only what varies
                self.playback.set_range(
                    self.frames_of(self.selection) if len(self._shown) > 1 else None
                )
            self._analyse()
            if self._shown and (frame := _first_change(before, self._shown[0])) is not None:
                self.playback.seek(frame)
                self.playback.play(True)

    def frames_of(self, ids: Collection[str]) -> tuple[int, int] | None:
        """The first and last frames of these steps, in the motion on show."""
        frames = [n for key in ids for n in self.shown[0].frames_of.get(key, ())]
        return (min(frames), max(frames)) if frames else None

    def _analyse(self) -> None:
        motion = self.document.state.motion

        def job() -> Analysis | None:
            return analysed(motion) if motion and motion is self.document.state.motion else None

        def done(analysis: Analysis | None) -> None:
            if motion is self.document.state.motion:
                self.analysis = analysis
                self.analysed.emit()

        self.worker.submit(job, done)

    @property
    def places(self) -> list[int]:
        """The rows that are selected."""
        places = self.document.plan.places
        return sorted(places[key] for key in self.selection if key in places)

    @property
    def insertion_place(self) -> int:
        """After the selection, or else at the end."""
        return max(self.places, default=len(self.document.plan.steps) - 1) + 1

    def select(self, ids: Collection[str]) -> None:
        if frozenset(ids) != self.selection:
            self.selection = frozenset(ids)
            self.looked.emit()

    def set_overlay(self, motion: Motion | None) -> None:
        self.overlay = motion
        self.looked.emit()

    def attempt(self, action: Callable[[], object]) -> bool:
        """Whether it worked. If not, the user is told why."""
        try:
            action()
        except FineMotionError as error:
            self.failed.emit(str(error))
            return False
        return True

    def edit(self, change: Callable[..., Plan], *arguments: object) -> bool:
        """Apply one of `edits`. Any steps that it adds become the selection."""
        before = {step.id for step in self.document.plan.steps}
        done = self.attempt(lambda: self.document.edit(change(self.document.plan, *arguments)))
        if added := [step.id for step in self.document.plan.steps if step.id not in before]:
            self.select(added)
        return done

    def lock(self, places: Sequence[int], lock: bool) -> None:
        state = self.document.state
        steps = [
            state.plan.steps[n] for n in places if state.plan.steps[n].id not in state.plan.off
        ]
        if lock and not all(map(state.shows, steps)):
            self.failed.emit("that step has no motion to lock yet; regenerate it first")
        else:
            self.edit(edits.locked, places, lock)

    def change_step(self, step_id: str, **changes: object) -> bool:
        def change(plan: Plan) -> Plan:
            if (place := plan.places.get(step_id)) is None:
                raise FineMotionError("that step is no longer in the list")
            return edits.put(plan, place, replace(plan.steps[place], **changes))  # type: ignore[arg-type]

        return self.edit(change)

    @property
    def current_step(self) -> Step | None:
        """The one selected step, or else the one under the playhead."""
        plan, motion = self.document.plan, self.document.state.motion
        if len(self.places) == 1:
            return plan.steps[self.places[0]]
        playing = motion.step_at(self.playback.frame).id if motion else ""
        return plan.steps[plan.places[playing]] if playing in plan.places else None

    def set_route(self, step: Step, route: Route | None) -> None:
        self.change_step(step.id, route=route)

    def pose_here(self) -> KeyPose:
        motion = self.shown[0]
        frame = min(self.playback.frame, len(motion) - 1)
        return motion.frames(frame, frame + 1).key_pose(0)

    def pin(self, pose: KeyPose | None) -> None:
        """At the playhead. None pins the pose that is there, or unpins it if it is pinned."""
        motion, frame = self.shown[0], self.playback.frame
        key = motion.step_at(frame).id
        first, last = motion.frames_of[key]
        at = min(1, (frame - first) / (last - first))
        old = [p for step in self.document.plan.steps if step.id == key for p in step.poses]
        others = [each for each in old if abs(each.at - at) * (last - first) > 0.5]
        new = [] if pose is None and others != old else [replace(pose or self.pose_here(), at=at)]
        self.change_step(key, poses=(*others, *new))

    def close(self) -> None:
        self.playback.play(False)
        self.generating.close()
        self.planning.worker.close(0)
        self.worker.close(None)  # an export is finished
        self.storage.close()


def _first_change(before: Sequence[Motion], after: Motion) -> int | None:
    """Where the first step starts whose poses differ. None if no pose does."""
    if not before:
        return 0
    shared = min(len(before[0]), len(after))
    # Leaves out the root and the Hips, which move with the steps before them.
    differs = (
        abs(abs(before[0].channels[:shared, 7:]) - abs(after.channels[:shared, 7:])).max(axis=1)
        > 1e-4
    )
    if not differs.any():
        return None if shared == len(after) else shared - 1
    return after.frames_of[after.step_at(int(differs.argmax())).id][0]
