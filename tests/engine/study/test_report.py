import csv
import io
from html.parser import HTMLParser

import pytest

from engine.study import report
from engine.study.building import Setup, build_motion_study
from engine.study.design import Answer
from engine.study.methods import Checkpoint, Folder
from engine.study.results import Results
from engine.study.store import Study
from tests.studies import by_height, motion_folder, motion_study

MARKUP = "<script>alert(1)</script><img src=x>"


class Page(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(content.decode())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def files_of(study):
    results = Results(study)
    return report.report_files(study.design.title, results.tables(), results.answers())


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_peoples_text_stays_text(tmp_path):
    (prompts := tmp_path / "p.csv").write_text(f"description,steps\n@SUM(A1){MARKUP},He bows.")
    setup, methods = Setup(tmp_path / "a.fmstudy", MARKUP), [Checkpoint("+" + MARKUP)]
    build_motion_study(setup, prompts, methods, ["score", "alignment"], [0], by_height)
    with Study(setup.path) as study:
        comment = f'=1+1,"é"\x1b[2J{MARKUP}'
        study.save(study.rater("-A"), 0, Answer({"text": 3, "quality": 2}, comment=comment))
        files, tables = files_of(study), Results(study).tables()
    page = Page(files.pop("report.html"))
    assert "svg" in page.tags and not page.tags & {"script", "img", "link", "a"}
    assert comment in page.texts
    assert rows(files["comments.csv"])[0]["comment"] == "'" + comment
    cells = [c for each in files.values() for row in rows(each) for c in (*row, *row.values())]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    assert "\x1b" not in "".join(map(report.as_text, tables))


def test_each_prompt_weighs_the_same_and_unfinished_answers_nothing(tmp_path):
    with Study(motion_study(tmp_path / "a.fmstudy")) as study:
        for name, item, value in (("A", 0, 1), ("B", 0, 2), ("C", 0, 3), ("A", 2, 5)):
            study.save(study.rater(name), item, Answer({"text": value, "quality": 3}))
        study.save(study.rater("B"), 2, Answer({"text": 1}, skipped=True))
        files = files_of(study)
    zebra, quokka = rows(files["text.csv"])
    assert [float(zebra[key]) for key in ("all", "drop", "ratings")] == pytest.approx([3.5, -3, 4])
    assert zebra["basic low"] == quokka["all"] == ""
    assert list(rows(files["raters.csv"])[1].values()) == ["B", "1", "1", "6"]


def test_a_study_with_no_answers_has_a_report(tmp_path):
    with Study(motion_study(tmp_path / "a.fmstudy", ["score", "preference", "alignment"])) as study:
        assert [row["alpha"] for row in rows(files_of(study)["agreement.csv"])] == [""] * 4


def test_each_opponent_weighs_the_same_in_a_win_rate(tmp_path):
    (prompts := tmp_path / "p.csv").write_text("description\nHe bows.")
    folder, setup = motion_folder(tmp_path / "real", ["1"]), Setup(tmp_path / "a.fmstudy")
    methods = [Folder("a", folder), Folder("b", folder), Checkpoint("c")]
    build_motion_study(setup, prompts, methods, ["preference"], range(3), by_height)
    with Study(setup.path) as study:
        for place, item in enumerate(study.design.items):  # a beats b, and c beats both
            beats_b = item.samples == (0, 1)
            study.save(study.rater("A"), place, Answer({"preference": float(beats_b)}))
        rates = [float(row["win rate"]) for row in rows(files_of(study)["win_rates.csv"])]
    assert rates == [0.5, 0, 1]
