"""torch's meta device stands in for a GPU that fails: nothing can be read back from it."""

import pytest
import torch
from numpy.testing import assert_allclose

from engine import Generator, Script, Step
from engine.batches import each_made

SCRIPT = Script("a person bows", (Step("", "He bows.", 1.5),))


def test_a_device_that_fails_is_left_for_the_cpu_with_one_line(generator, caplog):
    failing = Generator(generator._network, generator._encoder, torch.device("meta"))
    clip = failing.generate(SCRIPT, 3)
    assert_allclose(clip.root, generator.generate(SCRIPT, 3).root, atol=1e-5)
    assert failing.device.type == "cpu"
    (said,) = caplog.messages
    assert said.startswith("meta failed (") and said.endswith("carrying on with the CPU")


def test_a_device_too_full_for_the_weights_is_left_too(generator, caplog, monkeypatch):
    def full(*_):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 MiB.\nMore.")

    monkeypatch.setattr(type(generator._encoder), "copy_on", full)
    failing = Generator(generator._network, generator._encoder, torch.device("meta"))
    assert failing.generate(SCRIPT).seconds == 1.5
    assert caplog.messages == ["meta failed (CUDA out of memory); carrying on with the CPU"]


def test_an_error_on_the_cpu_is_not_hidden(generator, monkeypatch):
    def broken(*_):
        raise RuntimeError("a bug")

    monkeypatch.setattr(generator._director, "performance", broken)
    with pytest.raises(RuntimeError, match="a bug"):
        generator.generate(SCRIPT)


def test_clips_made_side_by_side_are_those_made_alone(generator):
    scripts = [Script(f"runner {n}", (Step("", f"Runner {n} jumps.", 1.0),)) for n in range(5)]
    threads, alone = torch.get_num_threads(), Generator.load("cpu")
    torch.set_num_threads(2)
    made = list(each_made(generator, scripts, lambda each: each, generator.generate))
    assert torch.get_num_threads() == 2
    torch.set_num_threads(threads)
    for script, clip in zip(scripts, made, strict=True):
        assert_allclose(clip.joint_positions(), alone.generate(script).joint_positions(), atol=1e-4)
