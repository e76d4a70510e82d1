"""Asking for many captions at once, under a spending cap."""

import random
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Condition, Event

from tqdm import tqdm

from engine.errors import FineMotionError
from engine.planning.chat import Chat, ChatError, Reply
from trainer.expanding.config import AskingConfig
from trainer.expanding.costs import Price, most_read
from trainer.expanding.journal import Journal
from trainer.expanding.prompts import Prompt

_LONGEST_WAIT_S = 300.0


@dataclass
class Asker:
    """A request is sent only if the most that it could cost, with those under way, fits the cap."""

    chat: Chat
    prompt: Prompt
    journal: Journal
    price: Price
    cap: float  # dollars, for all that the journal has ever recorded
    config: AskingConfig

    def __post_init__(self) -> None:
        self._books = Condition()
        self._held: list[float] = []
        self._stop = Event()
        self._problem = ""

    def run(self, captions: Sequence[str]) -> str:
        """Why it stopped early, or "". Replies under way are always awaited and kept."""
        with self.chat, ThreadPoolExecutor(self.config.workers) as pool:
            try:
                done = pool.map(self._expand, captions)
                for _ in tqdm(done, "Replies", total=len(captions), disable=None):
                    pass
            finally:
                self._stop.set()
        return self._problem

    def _give_up(self, problem: str) -> None:
        self._problem = self._problem or problem
        self._stop.set()

    def _expand(self, caption: str) -> None:
        for attempt in range(self.config.retries + 1):
            try:
                return self._ask(caption)
            except ChatError as error:
                if not error.passing or attempt == self.config.retries:
                    return self._give_up(str(error))
                usual = self.config.wait_s * 2**attempt * random.uniform(1, 1.5)
                self._stop.wait(min(max(usual, error.wait_s), _LONGEST_WAIT_S))
            except FineMotionError as error:
                return self._give_up(str(error))
        return None

    def _hold(self, most: float) -> bool:
        with self._books:
            while not self._stop.is_set():
                if not most or self.journal.spent + sum(self._held) + most <= self.cap:
                    self._held.append(most)
                    return True
                if self._held:
                    self._books.wait()
                else:
                    self._give_up(f"another request could pass the cap of ${self.cap:g}")
        return False

    def _ask(self, caption: str) -> None:
        if self._stop.is_set():
            return
        most = self.price.of(most_read(self.prompt, caption), self.config.max_tokens)
        if not self._hold(most):
            return
        reply: Reply | None = None
        billed = True
        try:
            reply = self.chat.ask(self.prompt.messages(caption), self.config.max_tokens)
        except ChatError as error:
            billed = error.unknown
            raise
        finally:
            with self._books:
                self._held.remove(most)
                self._books.notify_all()
                if billed:
                    cost = self.price.of(*reply.tokens) if reply and reply.tokens else most
                    self.journal.add(caption, reply, cost)
