"""One rater's way through a study."""

import hashlib
from dataclasses import replace

from engine.errors import FineMotionError
from engine.study.design import LONGEST_COMMENT, Answer, Item
from engine.study.questions import ALIGNMENT, FAULTS, PARTIAL, PREFERENCE, Question
from engine.study.store import Study


def _draw(purpose: str, rater: str, item: int) -> bytes:
    return hashlib.sha256(f"{purpose} {rater} {item}".encode()).digest()


def is_swapped(rater: str, item: int) -> bool:
    """Whether this rater has the item's second sample on the left."""
    return _draw("side", rater, item)[0] < 128


class Sitting:
    """Each kind of question comes as one block. Order and sides follow from the rater's id."""

    def __init__(self, study: Study, name: str) -> None:
        self.study, self.design, self.rater = study, study.design, study.rater(name)
        items, kinds = self.design.items, self.design.kinds
        self.order = sorted(
            range(len(items)),
            key=lambda n: (kinds.index(items[n].kind), _draw("order", self.rater, n)),
        )
        saved = study.answers().items()
        self._answers = {item: each.answer for (who, item), each in saved if who == self.rater}
        self._done = {n for n, a in self._answers.items() if self.design.is_complete(items[n], a)}
        self._watched = {n for n, answer in self._answers.items() if answer.values}
        self._revisiting = False
        self.place = self._next_open(0)  # in `order`; its length once there is nothing left

    def _next_open(self, start: int) -> int:
        """The next item that is neither finished nor skipped, going round to the beginning."""
        for place in (*range(start, len(self.order)), *range(start)):
            number = self.order[place]
            if number not in self._done and not self._answers.get(number, Answer()).skipped:
                return place
        return len(self.order)

    @property
    def at_end(self) -> bool:
        return self.place == len(self.order)

    @property
    def done(self) -> int:
        return len(self._done)

    @property
    def _number(self) -> int:
        return self.order[self.place]

    @property
    def item(self) -> Item:
        return self.design.items[self._number]

    @property
    def _swapped(self) -> bool:
        return is_swapped(self.rater, self._number)

    @property
    def shown(self) -> tuple[int, ...]:
        """The item's samples from left to right."""
        return self.item.samples[::-1] if self._swapped else self.item.samples

    @property
    def answer(self) -> Answer:
        return self._answers.get(self._number, Answer())

    @property
    def complete(self) -> bool:
        return self._number in self._done

    @property
    def may_answer(self) -> bool:
        return self.item.kind == "levels" or self._number in self._watched

    def watched(self) -> None:
        """The item has played to its end."""
        self._watched.add(self._number)

    def _sided(self, question: Question, value: float) -> float:
        """From the screen's left and right to the item's first and second, or back."""
        return 1 - value if question is PREFERENCE and self._swapped else value

    def chosen(self, question: Question) -> float | None:
        value = self.answer.values.get(question.key)
        return None if value is None else self._sided(question, value)

    def reread(self) -> None:
        """Another window may have answered this item, so each change starts from the file."""
        self._note(self.study.answer(self.rater, self._number))

    def _note(self, answer: Answer) -> None:
        self._answers[self._number] = answer
        finished = self.design.is_complete(self.item, answer)
        (self._done.add if finished else self._done.discard)(self._number)
        if answer.values:
            self.watched()

    def choose(self, question: Question, value: float) -> None:
        self.reread()
        if not self.may_answer:
            raise FineMotionError("watch it to the end once before you answer")
        values = self.answer.values | {question.key: self._sided(question, value)}
        faults = self.answer.faults if values.get(ALIGNMENT.key) == PARTIAL else frozenset()
        self._save(replace(self.answer, values=values, faults=faults, skipped=False))

    def toggle(self, fault: str) -> None:
        """A fault makes the alignment partial, and a narrower one brings its parent with it."""
        self.choose(ALIGNMENT, PARTIAL)
        faults = self.answer.faults
        if fault in faults:
            faults -= {key for key, each in FAULTS.items() if fault in (key, each.parent)}
        else:
            faults |= {fault, FAULTS[fault].parent or fault}
        self._save(replace(self.answer, faults=faults))

    def comment(self, text: str) -> None:
        self.reread()
        self._save(replace(self.answer, comment=text.strip()[:LONGEST_COMMENT]))

    def _save(self, answer: Answer) -> None:
        if answer != self.answer:
            self.study.save(self.rater, self._number, answer)
            self._note(answer)

    def forward(self) -> None:
        """Leaving an item unfinished skips it. Whatever was said of it is kept."""
        self.reread()
        if not self.complete:
            self._save(replace(self.answer, skipped=True))
        self.place = self._next_unfinished(self.place + 1) if self._revisiting else self.place + 1
        if self.at_end:
            self.place, self._revisiting = self._next_open(0), False

    def back(self) -> None:
        self.place = max(0, self.place - 1)

    def revisit(self) -> None:
        """Go through the items that were skipped."""
        self.place, self._revisiting = self._next_unfinished(0), True

    def _next_unfinished(self, start: int) -> int:
        places = range(start, len(self.order))
        return next((p for p in places if self.order[p] not in self._done), len(self.order))
