"""The study file: one SQLite database with the design, the motions and the answers."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple, Self
from uuid import uuid4

from engine.errors import FineMotionError
from engine.files import check_version, write_bytes
from engine.motion.clip import Clip
from engine.study import SUFFIX, encoding
from engine.study.design import Answer, Design, Method, clean_name
from engine.study.encoding import require

VERSION = 1
_APPLICATION = int.from_bytes(b"FMst")
_SCHEMA = (
    "CREATE TABLE study (id TEXT NOT NULL, design TEXT NOT NULL)",
    "CREATE TABLE methods (place INTEGER PRIMARY KEY, name TEXT NOT NULL, source TEXT NOT NULL)",
    "CREATE TABLE motions (sample INTEGER PRIMARY KEY, frames BLOB NOT NULL)",
    "CREATE TABLE raters (id TEXT PRIMARY KEY, name TEXT NOT NULL)",
    "CREATE TABLE answers (rater TEXT NOT NULL, item INTEGER NOT NULL, answer TEXT NOT NULL, "
    "saved_ms INTEGER NOT NULL, PRIMARY KEY (rater, item))",
)


class Saved(NamedTuple):
    answer: Answer
    at_ms: int  # since 1970


Answers = dict[tuple[str, int], Saved]  # by the rater's id and the item's place


def check_new(path: Path) -> None:
    """A study may hold days of other people's work, so none is ever replaced."""
    if path.suffix.lower() != SUFFIX:
        raise FineMotionError(f"cannot write {path.name}: a study's name ends in {SUFFIX}")
    if path.exists():
        raise FineMotionError(f"{path} is already there and may hold answers; choose another name")
    folder = next(each for each in path.absolute().parents if each.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise FineMotionError(f"cannot write {path}: {folder} is not a folder that can be written")


def _checksum(design: str) -> str:
    return hashlib.sha256(design.encode()).hexdigest()


def _write(
    path: Path, design: str, methods: Sequence[Method], motions: Iterable[tuple[int, bytes]]
) -> None:
    with closing(sqlite3.connect(":memory:")) as base:
        base.execute(f"PRAGMA application_id = {_APPLICATION}")
        base.execute(f"PRAGMA user_version = {VERSION}")
        for statement in _SCHEMA:
            base.execute(statement)
        base.execute("INSERT INTO study VALUES (?, ?)", (_checksum(design), design))
        rows = [(place, method.name, method.source) for place, method in enumerate(methods)]
        base.executemany("INSERT INTO methods VALUES (?, ?, ?)", rows)
        base.executemany("INSERT INTO motions VALUES (?, ?)", motions)
        base.commit()
        check_new(path)
        write_bytes(path, base.serialize())


def write_study(
    path: Path, design: Design, methods: Sequence[Method], motions: dict[int, bytes]
) -> None:
    """`motions` are encoded, by the sample's place."""
    _write(path, encoding.design_to_json(design), methods, sorted(motions.items()))


class Study:
    """An open study file. Every change is committed before its call returns."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise FineMotionError(f"cannot read {path}: there is no such file")
        with self._guarded():
            self._base = sqlite3.connect(path.resolve().as_uri() + "?mode=rw", uri=True)
        try:
            with self._guarded():
                self._check_format()
                self._read_design()
        except FineMotionError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._base.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, *encoding.DAMAGE) as error:
            code = getattr(error, "sqlite_errorname", "")
            if code == "SQLITE_NOTADB":
                problem = "is not a FineMotion study"
            elif code == "SQLITE_READONLY_DBMOVED":
                problem = "was moved or replaced; close this window and open it again"
            elif code.startswith("SQLITE_READONLY"):
                problem = "is read-only; copy it to a folder of your own and open the copy"
            elif isinstance(error, sqlite3.OperationalError) and code:
                problem = f"cannot be used just now: {error}"
            else:
                problem = f"is damaged: {' '.join(str(error).split())[:120]}"
            raise FineMotionError(f"{self.path} {problem}") from error

    def _check_format(self) -> None:
        """Only our own tables are accepted: a view or a trigger would be code from the file."""
        run = self._base.execute
        run("PRAGMA trusted_schema = OFF")
        if run("PRAGMA application_id").fetchone()[0] != _APPLICATION:
            raise FineMotionError(f"{self.path} is not a FineMotion study")
        check_version(run("PRAGMA user_version").fetchone()[0], VERSION, self.path)
        schema = {sql for (sql,) in run("SELECT sql FROM sqlite_master") if sql}
        require(schema == set(_SCHEMA), "its tables are not those of a study")
        require(run("PRAGMA quick_check(1)").fetchone()[0] == "ok", "its pages are inconsistent")

    def _read_design(self) -> None:
        run = self._base.execute
        stored: tuple[str, str] = run("SELECT id, design FROM study").fetchone() or ("", "")
        self.id, self._text = stored
        require(self.id == _checksum(self._text), "its design does not match its checksum")
        self.design = encoding.design_from_json(self._text)
        rows = run("SELECT name, source FROM methods ORDER BY place").fetchall()
        self.methods = [Method(str(name), str(source)) for name, source in rows]  # none if blind
        used = {sample.method for sample in self.design.samples}
        require(not rows or used == set(range(len(rows))), "a method is missing")

    def motion(self, sample: int) -> Clip:
        with self._guarded():
            found = self._base.execute("SELECT frames FROM motions WHERE sample = ?", (sample,))
            require(rows := found.fetchall(), "a motion is missing")
            return encoding.motion_from_bytes(rows[0][0])

    def raters(self) -> dict[str, str]:
        """Names by id."""
        with self._guarded():
            found = dict(self._base.execute("SELECT id, name FROM raters ORDER BY rowid"))
            require(encoding.all_text(*found, *found.values()), "a rater is malformed")
            return found

    def rater(self, name: str) -> str:
        """The id of the rater of this name, who is added if new."""
        name = clean_name(name, "a rater's")
        known = {each.casefold(): rater for rater, each in self.raters().items()}
        rater = known.get(name.casefold(), uuid4().hex)
        # Written even for a known rater, so that a read-only file is noticed before any rating.
        self.add({rater: self.raters().get(rater, name)}, {})
        return rater

    def answers(self) -> Answers:
        return self._read_answers("SELECT * FROM answers")

    def answer(self, rater: str, item: int) -> Answer:
        """An empty one if the rater has said nothing of the item."""
        query = "SELECT * FROM answers WHERE rater = ? AND item = ?"
        saved = self._read_answers(query, rater, item).get((rater, item))
        return saved.answer if saved else Answer()

    def _read_answers(self, query: str, *values: object) -> Answers:
        with self._guarded():
            rows = self._base.execute(query, values).fetchall()
            found, items, raters = {}, self.design.items, self.raters()
            for rater, item, text, at_ms in rows:
                answer = encoding.answer_from_json(text)
                placed = rater in raters and item in range(len(items)) and type(at_ms) is int
                require(placed and self.design.allows(items[item], answer), "an answer is invalid")
                found[rater, item] = Saved(answer, at_ms)
        return found

    def save(self, rater: str, item: int, answer: Answer) -> None:
        """Its time is later than that of the answer it replaces, even if the clock is put back."""
        if not self.design.allows(self.design.items[item], answer):
            raise FineMotionError("that is not a possible answer to this item")
        with self._guarded(), self._base:
            self._base.execute(
                "INSERT INTO answers VALUES (?, ?, ?, ?) ON CONFLICT (rater, item) DO UPDATE SET "
                "answer = excluded.answer, saved_ms = max(excluded.saved_ms, saved_ms + 1)",
                (rater, item, encoding.answer_to_json(answer), time.time_ns() // 10**6),
            )

    def add(self, raters: dict[str, str], answers: Answers) -> None:
        """All of them, or after a failure none."""
        rows = [(*key, encoding.answer_to_json(s.answer), s.at_ms) for key, s in answers.items()]
        with self._guarded(), self._base:
            self._base.executemany("INSERT OR REPLACE INTO raters VALUES (?, ?)", raters.items())
            self._base.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?)", rows)

    def write_blind_copy(self, path: Path) -> None:
        """The same study for raters to take away, with no method's name and nobody's answers."""
        with self._guarded():
            _write(path, self._text, (), self._base.execute("SELECT * FROM motions"))
