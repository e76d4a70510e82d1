"""One line of the doctor's report."""

import textwrap
from typing import Literal, NamedTuple

REINSTALL = "Install FineMotion Studio again, in a new environment."


class Finding(NamedTuple):
    level: Literal["ok", "note", "fault"]  # with a note, everything works
    subject: str
    text: str
    remedy: str = ""

    def __str__(self) -> str:
        level = self.level.upper() if self.level == "fault" else self.level
        start = f"{level:6} {self.subject:9} "
        return f"{start}{self.text}\n{textwrap.indent(self.remedy, ' ' * len(start))}".rstrip()


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
