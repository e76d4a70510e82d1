from engine import Script, Step
from finemotion_studio.document import Document


def texts_after(change):
    document = Document()
    steps = [Step("", text) for text in ("Walks.", "Jumps.", "Bows.", "Repeats step 2.")]
    document.set_plan(Script("", steps), "a test", "")
    change(document)
    return [step.text for step in document.state.steps]


def test_a_repeat_keeps_its_meaning_when_steps_go_or_move():
    assert texts_after(lambda d: d.delete([0])) == ["Jumps.", "Bows.", "Jumps."]
    assert texts_after(lambda d: d.move(3, 0)) == ["Jumps.", "Walks.", "Jumps.", "Bows."]


def test_a_repeat_that_still_holds_is_left_as_written():
    assert texts_after(lambda d: d.delete([2])) == ["Walks.", "Jumps.", "Repeats step 2."]
