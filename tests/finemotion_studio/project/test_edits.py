from dataclasses import replace

import numpy as np
import pytest

from engine import FineMotionError, Route, Step
from finemotion_studio.project import clipboard, edits, splitting
from finemotion_studio.project.document import Document
from finemotion_studio.project.state import Plan
from finemotion_studio.project.suggestions import suggestions
from tests.motions import gesturing

WALK, BOW = Step("walk", "He walks.", 2), Step("bow", "He bows.")
PLAN = Plan(steps=(WALK, BOW, Step("", "He repeats step 2.")))


def texts(plan):
    return [step.text for step in plan.active]


def test_a_repeat_keeps_its_meaning_when_the_numbers_change():
    assert texts(edits.deleted(PLAN, [0])) == ["He bows.", "He bows."]
    assert texts(edits.switched(PLAN, [0], False)) == ["He bows.", "He bows."]
    assert texts(edits.moved(PLAN, [2], 0)) == ["He bows.", "He walks.", "He bows."]
    assert texts(edits.duplicated(PLAN, [1]))[-1] == "He repeats step 2."


def test_a_locked_repeat_guards_the_step_that_it_repeats():
    with pytest.raises(FineMotionError, match="step 3 is locked"):
        edits.put(edits.locked(PLAN, [2], True), 1, replace(BOW, text="He jumps."))
    assert (
        edits.put(edits.locked(PLAN, [1], True), 1, replace(BOW, name="thanks")).steps[1].name
        == "thanks"
    )


def test_a_name_follows_the_text_unless_the_user_chose_it():
    assert edits.put(PLAN, 1, replace(BOW, text="He jumps.")).steps[1].name == "jump"
    named = edits.put(PLAN, 1, replace(BOW, name="beat 4"))
    assert edits.put(named, 1, replace(named.steps[1], text="He jumps.")).steps[1].name == "beat 4"


def test_splitting_and_merging_keep_the_time_poses_and_route():
    step = replace(WALK, seconds=4, poses=[gesturing().key_pose(3, 0.5)], route=Route([(1, 2)]))
    parts = splitting.split(Plan(steps=(step,)), 0, None, 0.25)
    assert [(s.seconds, len(s.poses), bool(s.route)) for s in parts.steps] == [
        (1, 0, False),
        (3, 1, True),
    ]
    assert splitting.merged(parts, [0, 1]).steps == (step,)
    two = Plan(steps=(Step("", "He walks, then bows.", 4),))
    assert [(s.name, s.seconds) for s in splitting.split(two, 0, None).steps] == [
        ("walk", 2),
        ("bow", 2),
    ]
    with pytest.raises(FineMotionError, match="follow each other"):
        splitting.merged(PLAN, [0, 2])


def test_twins_that_change_places_and_a_run_of_typing_are_each_one_edit():
    document = Document()
    document.edit(Plan(steps=(WALK, edits.copy_of(WALK))))
    document.edit(edits.moved(document.plan, [0], 2))
    for typed in ("a", "ab", "abc"):
        document.describe(typed)
    document.undo()
    assert (document.plan.description, document.plan.steps[1].id) == ("", WALK.id)
    document.undo()
    assert document.plan.steps[0].id == WALK.id


@pytest.mark.parametrize(
    "text",
    [
        "walk\tHe walks.\t2\r\nbow\tHe bows.\t\r\n",
        "1\twalk\tHe walks.\t2,0\n2\tbow\tHe bows.\n\t\t\n",
        'Name\tSeconds\tText\nwalk\t2 s\t"He\nwalks."\nbow\t\tHe bows.',
        "1. walk: He walks. (2 s)\n\n2. bow: He bows.",
        "1.\twalk: He walks. (2 s)\n2.\tbow: He bows.",
        "\twalk: He walks for 2 seconds.\n\tbow: He bows.",
        "<step 1: walk>He walks. (2 s)</step 1: walk>\t<step 2: bow>He bows.</step 2: bow>",
    ],
)
def test_what_people_paste(text):
    assert clipboard.from_text(text) == (WALK, BOW)


def test_copied_text_is_no_formula_and_comes_back_whole():
    steps = (Step("=1+1", '@He says "hi"', 2.5), Step("", "He bows."), Step("12", "'-x"))
    text = clipboard.to_text(steps)
    assert text.startswith("'=1+1\t\"'@He")
    assert clipboard.from_text(text) == steps


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("cartw", "A person does a cartwheel"),
        ("She wal", "She walks forward at an ordinary pace, several steps"),
        ("An old man kicks ri", "An old man kicks forward with the right leg"),
        ("He walks while cla", "He walks while clapping the hands repeatedly"),
    ],
)
def test_suggestions(typed, first):
    assert suggestions(typed, ("walk", "kick", "clap", "cartwheel"))[0] == first


def test_a_split_cuts_the_route_where_the_figure_was_and_never_doubles_an_amount():
    step = replace(WALK, route=Route([(0, 1), (0, 3), (0, 4)], facing=90))
    walked = np.linspace((0, 0), (0, 4), 61)
    first, second = splitting.split(Plan(steps=(step,)), 0, walked).steps
    assert (first.route, second.route) == (Route([(0, 1), (0, 2)]), Route([(0, 3), (0, 4)], 90))
    with pytest.raises(FineMotionError, match="whole amount"):
        splitting.split(Plan(steps=(Step("", "He walks 4 metres."),)), 0, walked)
    assert not splitting.split(Plan(steps=(WALK,), off=frozenset([WALK.id])), 0, None).active


def test_a_written_out_repeat_keeps_its_length_and_takes_no_route():
    plan = Plan(
        steps=(BOW, replace(WALK, route=Route([(1, 1)])), Step("", "He repeats step 2.", 9))
    )
    last = edits.deleted(plan, [0]).steps[-1]
    assert (last.text, last.seconds, last.route) == ("He walks.", 9, None)


def test_what_could_not_be_generated_is_refused_as_an_edit():
    three = Plan(steps=(WALK, BOW, edits.copy_of(WALK)))
    with pytest.raises(FineMotionError, match="two locked steps together"):
        edits.deleted(edits.locked(three, [0, 2], True), [1])
    with pytest.raises(FineMotionError, match="loop cannot follow"):
        edits.looped(Plan(steps=(replace(WALK, route=Route([(1, 1)])),)), True)
