"""The prompt designs P1 to P8, and users' own."""

import json
import re
import tomllib
from dataclasses import dataclass
from hashlib import sha256
from importlib import resources
from pathlib import Path
from typing import Any

from engine.errors import FineMotionError, located
from engine.files import read_text
from engine.json_fields import check_keys, text_field
from engine.planning.chat import conversation
from engine.planning.marks import has_marks

MOST_PROMPT_BYTES = 100_000


@dataclass(frozen=True)
class Prompt:
    design: str  # "P8", or the name of its file
    instructions: str
    examples: tuple[dict[str, str], ...]  # each has a request and a reply

    @property
    def marked(self) -> bool:
        """Whether it shows step marks, in which case replies must have them."""
        return any(map(has_marks, (self.instructions, *(each["reply"] for each in self.examples))))

    @property
    def digest(self) -> str:
        return sha256(json.dumps(self.messages("")).encode()).hexdigest()[:12]

    def messages(self, caption: str) -> list[dict[str, str]]:
        return conversation(self.instructions, self.examples, caption)


def marked_line(steps: list[tuple[str, str]]) -> str:
    """From each step's name, which may be empty, and its text."""
    labels = (f"step {n}" + f": {name}" * bool(name) for n, (name, _) in enumerate(steps, start=1))
    return " ".join(
        f"<{label}>{text}</{label}>" for label, (_, text) in zip(labels, steps, strict=True)
    )


def _reply(example: dict[str, Any], form: str) -> str:
    steps = example["steps"]
    prose = " ".join(text for _, text, _ in steps)
    named = marked_line([(name, text) for name, text, _ in steps])
    return {
        "prose": prose,
        "reasoned": f"Reasoning: {example.get('reasoning')}\nDescription: {prose}",
        "numbered": marked_line([("", text) for _, text, _ in steps]),
        "named": named,
        "coded": named + "\n\n" + marked_line([(name, code) for name, _, code in steps]),
    }[form]


def designs() -> dict[str, Prompt]:
    path = resources.files("assets") / "expansion_prompts.toml"
    book = tomllib.loads(path.read_text(encoding="utf-8"))
    return {
        name: Prompt(
            name,
            " ".join(book["sentences"][key] for key in design["say"]),
            tuple(
                {"request": example["request"], "reply": _reply(example, design["form"])}
                for example in map(book["examples"].get, design["examples"])
            ),
        )
        for name, design in book["designs"].items()
    }


def _from_toml(design: str, text: str) -> Prompt:
    try:
        fields = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FineMotionError(f"not TOML: {error}") from error
    check_keys(list(fields), ("instructions", "examples"))
    given = fields.get("examples", [])
    if not isinstance(given, list) or not all(isinstance(each, dict) for each in given):
        raise FineMotionError("start each example with [[examples]]")
    examples = tuple({key: text_field(each, key) for key in ("request", "reply")} for each in given)
    if not all(all(each.values()) for each in examples):
        raise FineMotionError("each example needs a request and a reply")
    return Prompt(design, text_field(fields, "instructions"), examples)


def find_prompt(name: str) -> Prompt:
    """A design by name, a .toml file with examples, or a .txt file of instructions alone."""
    known, path = designs(), Path(name)
    if name.upper() in known:
        return known[name.upper()]
    if path.suffix.lower() not in (".toml", ".txt"):
        raise FineMotionError(f"there is no prompt {name!r}; give P1 to P8, a .toml or a .txt file")
    design = re.sub(r"[^\w-]", "_", path.stem)
    if design.upper() in known:
        raise FineMotionError(f"{path} has the name of a built-in design; rename it")
    text = read_text(path, MOST_PROMPT_BYTES)
    with located(str(path)):
        is_toml = path.suffix.lower() == ".toml"
        prompt = _from_toml(design, text) if is_toml else Prompt(design, text.strip(), ())
        if not prompt.instructions:
            raise FineMotionError("it has no instructions")
    return prompt
