"""The raw replies, a JSON object a line. Each is on disk before the next is asked for."""

import json
import os
from math import isfinite
from pathlib import Path
from typing import Any

from engine.errors import FineMotionError, located
from engine.json_fields import parse_json
from engine.planning.chat import Reply
from trainer.expanding.prompts import Prompt

REPLIES = "replies.jsonl"
LOST = "lost.jsonl"  # requests that got no answer, but may have been billed


def _entries(path: Path) -> list[dict[str, Any]]:
    """A last line that a crash cut short is removed, so that the next starts clean."""
    if not path.exists():
        return []
    entries = []
    with path.open("r+b") as file:
        for number, line in enumerate(iter(file.readline, b""), start=1):
            if not line.strip():
                continue
            with located(f"{path}, line {number}"):
                try:
                    entry = parse_json(line.decode("utf-8-sig", errors="replace").strip())
                except FineMotionError:
                    if line.endswith(b"\n") or not line.startswith(b"{"):
                        raise
                    file.truncate(file.tell() - len(line))
                    break
                cost = entry.get("cost") if isinstance(entry, dict) else None
                if not isinstance(cost, int | float) or not isfinite(cost):
                    raise FineMotionError("not written by `finemotion expand`")
            entries.append(entry)
            if not line.endswith(b"\n"):
                file.write(b"\n")
    return entries


class Journal:
    """One design's replies, in a folder that may hold other designs' too."""

    def __init__(self, folder: Path, prompt: Prompt, model: str) -> None:
        self._folder = folder
        self._origin = {"design": prompt.design, "prompt": prompt.digest, "model": model}
        try:
            entries, lost = _entries(folder / REPLIES), _entries(folder / LOST)
        except OSError as error:
            raise FineMotionError(f"cannot open {error.filename}: {error.strerror}") from error
        self.spent: float = sum(entry["cost"] for entry in entries + lost)  # by all designs
        self.replies: dict[str, Reply] = {}  # by caption
        for entry in entries:
            if entry.get("design") != prompt.design:
                continue
            if any(entry.get(key) != value for key, value in self._origin.items()):
                raise FineMotionError(
                    f"{folder} holds {prompt.design} replies from another model or wording "
                    f"({entry.get('model')!r}); go on with that, or choose another folder"
                )
            self.replies[str(entry.get("caption"))] = Reply(
                str(entry.get("reply")), entry.get("refusal", ""), bool(entry.get("cut_off")), None
            )

    def add(self, caption: str, reply: Reply | None, cost: float) -> None:
        """`reply` is None for a request that was lost."""
        entry: dict[str, Any] = self._origin | {"caption": caption}
        if reply:
            entry |= {"reply": reply.text, "refusal": reply.refusal, "cut_off": reply.cut_off}
            entry["tokens"] = reply.tokens
            self.replies[caption] = reply
        self.spent += cost
        path = self._folder / (REPLIES if reply else LOST)
        try:
            with path.open("ab") as file:
                file.write(json.dumps(entry | {"cost": cost}).encode() + b"\n")
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise FineMotionError(f"cannot write {path}: {error.strerror}") from error
