"""The manual's own decoder in a live session, with faults on demand."""

import re
from pathlib import Path

import pytest

from dreamwalking.base.errors import InputError
from dreamwalking.configs.load import load_settings
from dreamwalking.decoder.own.host import HOST
from dreamwalking.protocol import client
from dreamwalking.session.offline.replay import replay, verified
from dreamwalking.tests.lab import CONCEPT, calibrate

PAGE = (Path(__file__).parents[2] / "docs/guides/own-decoder.md").read_text(encoding="utf-8")
FAULTS = """
import pathlib, time
def moody(info):
    def check(samples_uv):
        if (mood := pathlib.Path(__file__).with_name("fail")).exists():
            while mood.exists():
                time.sleep(0.05)
            print("not JSON"), 1 / 0
        return samples_uv
    return make_pipeline(FunctionTransformer(check), make(info))
"""


def test_a_decoder_that_is_slow_and_raises_costs_one_cloud_and_is_replayed_only_when_named(lab, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1] + FAULTS)
    calibrate()
    monkeypatch.setattr("dreamwalking.simulator.brain.WOBBLE", 0)  # or this simple decoder errs once in forty
    lab.live(toml='decoder.recipe = "mine:moody"')
    clouds = [lab.imagine("dog").guess]
    lab.say("dog")
    (tmp_path / "fail").touch()
    with lab.lock:
        lab.press("cup")
        lab.hurry(4.1)
    waiting = lab.scene.until("state", lambda state: state.phase == "fitting")
    (tmp_path / "fail").unlink()
    clouds.append((state := lab.scene.after(waiting, "cloud")).guess)
    lab.operator.until("status", lambda status: "ZeroDivisionError" in " ".join(status.problems))
    lab.scene.send(client.Drop(step=state.step))
    lab.scene.after(state, "ready")
    clouds.append(lab.imagine("apple").guess)
    lab.say("apple")
    lines = {line["trial"]: line for line in lab.end()}.values()
    assert [cloud.claim is None for cloud in clouds] == [False, True, False]
    assert [line["ranking"][0] for line in lines][::2] == [CONCEPT["dog"], CONCEPT["apple"]]
    assert ["undecoded" in line["flags"] for line in lines] == [False, True, False]

    with pytest.raises(InputError, match="never run because a stored file names it"):
        list(replay(lab.session, lab.session.manifest.settings))
    named = load_settings(tmp_path / "lab.toml")
    assert len(list(verified(replay(lab.session, named)))) == 3
    HOST.stop()
