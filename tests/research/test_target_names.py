import subprocess
import sys
from pathlib import Path

import pytest

from dreamwalking.base.errors import InputError
from dreamwalking.research.targets.spec import default_targets, parse_target
from dreamwalking.tests.needs import dev_group


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (" DINOv2-small:CLS", "dinov2:cls"),
        ("dinov2-large:24", "dinov2-large:24"),
        ("dinov2:08", "dinov2:8"),
        ("spiking", "spiking:16"),
    ],
)
def test_names_have_one_form(text, name):
    if text == "spiking":
        dev_group("spikingjelly")
    assert parse_target(text).name == name
    assert parse_target(text) == parse_target(name)


@pytest.mark.skipif(sys.platform == "win32", reason="it makes a folder named like a drive")
def test_a_drives_colon_belongs_to_the_file(tmp_path, monkeypatch):
    dev_group("spikingjelly")
    monkeypatch.chdir(tmp_path)
    Path("C:").mkdir()
    Path("C:/a.pth").touch()
    targets = map(parse_target, ["sew:C:/a.pth", "sew:8:C:/a.pth"])
    assert [(target.path, target.steps) for target in targets] == [(Path("C:/a.pth"), None), (Path("C:/a.pth"), 8)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("clip", "no target named 'clip'. Choose from dinov2"),
        ("resnet18:4", "no target named"),
        ("dinov2:0", "from 1 to 12"),
        ("dinov2-base:13", "from 1 to 12"),
        ("spiking:0", "no number of time steps"),
        ("spiking:2.5", "no number of time steps"),
        ("sew:absent.pth", "no file 'absent.pth'"),
        ("sew", "no file"),
    ],
)
def test_wrong_names_are_refused(text, message):
    if text.startswith("sew"):
        dev_group("spikingjelly")
    with pytest.raises(InputError, match=message):
        parse_target(text)


def test_with_the_extra_spiking_is_a_default():
    dev_group("spikingjelly")
    assert [target.name for target in default_targets()] == ["dinov2:cls", "dinov2:8", "resnet18", "spiking:16"]


def test_without_the_extra_spiking_is_no_default_and_names_its_cure(monkeypatch):
    monkeypatch.setitem(sys.modules, "spikingjelly", None)
    assert [target.name for target in default_targets()] == ["dinov2:cls", "dinov2:8", "resnet18"]
    with pytest.raises(InputError, match=r"\[spiking\]"):
        parse_target("spiking:8")


def test_the_caller_never_loads_torch():
    code = "from dreamwalking.research.targets import embed, spec; spec.default_targets(); import sys; "
    subprocess.run([sys.executable, "-c", code + "assert 'torch' not in sys.modules"], check=True)
