"""The shipped weights and CLIP and, if both are there, whether they make a motion."""

from collections.abc import Iterator

from engine import Generator, Script, Step
from engine.errors import FineMotionError
from engine.model import download
from engine.model.weights import SHIPPED, load_weights
from finemotion_studio.doctor.finding import REINSTALL, Finding


def _weights() -> Finding:
    try:
        load_weights(SHIPPED)
    except FineMotionError as error:
        return Finding("fault", "Weights", str(error), REINSTALL)
    return Finding("ok", "Weights", f"{SHIPPED} ({SHIPPED.stat().st_size / 1e6:.0f} MB)")


def _clip() -> Finding:
    if path := download.cached_clip():
        return Finding("ok", "CLIP", str(path))
    remedy = (
        f"Generate once while online: that fetches {download.MEGABYTES} MB "
        f"into {download.cache_folder()}."
    )
    return Finding("note", "CLIP", "not downloaded yet, or not whole", remedy)


def check() -> Iterator[Finding]:
    findings = [_weights(), _clip()]
    yield from findings
    if all(each.level == "ok" for each in findings):
        clip = Generator.load("cpu").generate(Script("", (Step("", "He waves.", 1.0),)))
        yield Finding("ok", "Motion", f"a trial made {len(clip)} frames on the CPU")
