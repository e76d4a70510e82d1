"""What the user can do, as rows of tables. Menus, buttons and shortcuts all come from them."""

from collections.abc import Callable
from typing import NamedTuple


class Command(NamedTuple):
    name: str  # also that of its icon, if there is one
    title: str
    shortcuts: str  # with spaces between them
    run: Callable[[], object]
    enabled: Callable[[], object] = lambda: True
    checked: Callable[[], object] | None = None


Menu = list[list[Command]]  # groups, with a line between them
