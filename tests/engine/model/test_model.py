import json
import re

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from safetensors.torch import save_file

from engine import FineMotionError, Script, Step
from engine.model import features, flow, weights
from engine.model.text import TextEncoder
from engine.model.tokens import token_ids
from engine.model.vocabulary import Habit
from engine.motion import editing
from tests.motions import apart, gesturing


def test_features_come_back_as_the_same_motion():
    clip = gesturing()
    decoded, _ = features.decode(features.encode(clip), clip.fps)
    assert apart(editing.moved_to(decoded, clip, 0, 0), clip) < 0.005


def test_mirrored_features_are_those_of_the_mirrored_clip():
    clip = gesturing()
    assert_allclose(
        features.mirror(features.encode(clip)), features.encode(clip.mirrored()), atol=1e-5
    )


def test_the_solver_turns_noise_into_a_known_gaussian():
    mean, deviation = 3.0, 0.5

    def denoise(x_t, t):
        variance = (1 - t) ** 2 * deviation**2 + t**2
        return mean + (1 - t) * deviation**2 / variance * (x_t - (1 - t) * mean)

    epsilon = torch.tensor([-1.0, 0.0, 2.0])
    found = flow.solve(denoise, epsilon, flow.levels(500))
    assert_allclose(found, mean + deviation * epsilon, atol=0.02)


def test_text_features_are_clips_own_and_long_text_is_not_cut():
    import open_clip

    from engine.model.download import clip_weights

    padding = "and he keeps on moving in just the same way " * 12
    short, left, right = TextEncoder(torch.device("cpu")).encode_all(
        ["a person bows", padding + "left", padding + "right"]
    )
    assert len(left.tokens) == 121 + 2
    assert not np.allclose(left.mean, right.mean, atol=1e-3)

    whole = open_clip.create_model("ViT-B-32-quickgelu", pretrained=str(clip_weights())).eval()
    with torch.no_grad():
        expected = whole.encode_text(open_clip.tokenize(["a person bows"]))[0]
        assert_allclose(
            torch.from_numpy(short.tokens[-1]) @ whole.text_projection, expected, atol=1e-3
        )


def test_the_shipped_weights_are_small():
    assert weights.SHIPPED.stat().st_size <= 30e6


def test_weights_that_are_too_new_or_not_weights_are_refused(tmp_path):
    path = tmp_path / "model.safetensors"
    save_file({"a": torch.zeros(1)}, path, {"version": "99", "config": json.dumps({})})
    with pytest.raises(FineMotionError, match="format 99 and this program reads up to 3"):
        weights.load_weights(path)
    path.write_text("not weights")
    with pytest.raises(FineMotionError, match="damaged"):
        weights.load_weights(path)


def as_format_1(tensors):
    return {name: each for name, each in tensors.items() if not re.search("phases|centres", name)}


def test_weights_of_format_1_still_generate(generator, tmp_path):
    """They have no phases, and their habits have fewer fields."""
    network = weights.load_weights(weights.SHIPPED)
    config = network.config.as_dict()
    del config["guidance"]
    fields = Habit._fields[: Habit._fields.index("metres") + 1]
    habits = config["vocabulary"]["habits"]
    config["vocabulary"]["habits"] = {n: {f: h[f] for f in fields} for n, h in habits.items()}
    header = {"version": "1", "preset": "studio", "config": json.dumps(config)}
    save_file(as_format_1(network.state_dict()), tmp_path / "old.safetensors", header)
    old = type(generator).load("cpu", tmp_path / "old.safetensors")
    clip = old.generate(Script("", (Step("", "He sits down."), Step("", "He walks."))))
    assert (clip.root[:, 1].min() < 0.7, clip.root[-1, 2] > 0.5) == (True, True)


@pytest.mark.parametrize(
    ("version", "learnt", "windows"), [("2", {}, [2, 2, 2, 2, 1]), ("3", {"guidance": 2}, [1] * 5)]
)
def test_weights_get_the_guidance_that_they_lack(generator, tmp_path, version, learnt, windows):
    network = weights.load_weights(weights.SHIPPED)
    config = {name: each for name, each in network.config.as_dict().items() if name != "guidance"}
    header = {"version": version, "preset": "studio", "config": json.dumps(config | learnt)}
    save_file(network.state_dict(), tmp_path / "model.safetensors", header)
    loaded, seen = type(generator).load("cpu", tmp_path / "model.safetensors"), []
    loaded._network.register_forward_pre_hook(lambda _, inputs: seen.append(len(inputs[0])))
    assert loaded.generate(Script("", (Step("", "He sits down."),))).root[:, 1].min() < 0.7
    assert seen == windows


@pytest.mark.parametrize(
    "text",
    ["", "He\u2019s 12.5° café 他向前走 🙂 &amp; \ud800 İ", "DON'T\u00a0side-step,\n\ttwice!"],
)
def test_tokens_are_clips_own(text):
    import open_clip

    assert token_ids(text) == open_clip.SimpleTokenizer().encode(text)
