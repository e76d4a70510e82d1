"""What a fine-tune tells its user: the actions that it adds, and how their captions are read."""

from collections.abc import Iterator

from engine.direction.acts import Interpreter
from engine.direction.doubts import doubts
from engine.model.language import Language
from engine.script import Script, Step
from trainer.finetuning.lessons import Lesson
from trainer.finetuning.wording import once, planned


def _scripts(caption: str) -> tuple[Script, Script]:
    """The caption as a description that the planner cuts into steps, and as a step by itself."""
    text = once(caption)[0]
    return Script(text, tuple(Step("", s) for s in planned(text))), Script("", (Step("", text),))


def _read_as(script: Script, language: Language) -> list[str]:
    """The action of each act; one that brings a warning counts as unknown."""
    interpreter, doubted = Interpreter(language), doubts(script, language)
    acts = interpreter.acts(script.steps, interpreter.described(script.description))
    return ["unknown" if act.places.start in doubted else act.label.action for act in acts]


def summary(lesson: Lesson, before: Language) -> str:
    takes, seconds = len(lesson.clips), sum(clip.seconds for clip in lesson.clips)
    kind = "ongoing" if lesson.ongoing else "done once"
    was = " + ".join(_read_as(_scripts(lesson.captions[0].text)[0], before))
    return f"{lesson.name}: {takes} take{'s' * (takes > 1)}, {seconds:.1f} s, {kind}; was {was}"


def misreadings(lesson: Lesson, language: Language) -> Iterator[str]:
    """A warning for each caption that will not give its own action."""
    for caption in lesson.captions:
        readings = (_read_as(script, language) for script in _scripts(caption.text))
        if wrong := next((each for each in readings if each != [lesson.name]), None):
            yield (
                f"{caption.place}: {caption.text!r} is read as {' + '.join(wrong)}, "
                f"not as {lesson.name}; give it a word that other actions do not have"
            )
