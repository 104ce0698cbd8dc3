import re
import tomllib

import pytest

from dreamwalking.base.errors import InputError
from dreamwalking.configs.load import DEFAULTS, load_settings
from dreamwalking.configs.settings import Settings


def load(tmp_path, text):
    (tmp_path / "lab.toml").write_bytes(text.encode())
    return load_settings(tmp_path / "lab.toml")


def test_the_default_file_names_every_setting_with_the_value_that_python_gives_it():
    assert load_settings() == Settings()
    uncommented = re.sub(r"^# (\w+ = )", r"\1", DEFAULTS.read_text(encoding="utf-8"), flags=re.MULTILINE)
    named = {section: set(values) for section, values in tomllib.loads(uncommented).items()}
    assert named == {section: set(values) for section, values in Settings().model_dump().items()}


@pytest.mark.parametrize("path", sorted(DEFAULTS.parent.glob("examples/*.toml")), ids=lambda path: path.stem)
def test_each_example_loads_and_changes_something(path):
    assert load_settings(path) != Settings()


def test_a_file_from_notepad_changes_only_what_it_names(tmp_path):
    assert load(tmp_path, "\ufeff[session]\r\nretries = 1\r\n") == Settings().changed("session", retries=1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[session]\nblackot_s = 3", "`session.blackot_s` is not a setting. The nearest is `session.blackout_s`"),
        ("[sesion]\nretries = 1", "The nearest is `session`"),
        ("[decoder]\nmains_hz = 60", "The nearest is `amplifier.mains_hz`"),
        ("[calibration]\ngap_s = [0.5, 2]", "at least 1.5 s"),
        ("[session]\nblackout_s = nan", "`session.blackout_s`"),
        ("[session]\nblackout_s = 3,5", "line 2"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        load(tmp_path, text)


def test_a_changed_setting_is_checked():
    with pytest.raises(InputError, match=r"`calibration\.anchors`"):
        Settings().changed("calibration", anchors=1)
    with pytest.raises(InputError, match=r"`session\.retrys`"):
        Settings().changed("session", retrys=1)
