import json
from pathlib import Path

from dreamwalking.configs.settings import Settings
from dreamwalking.session.store import upgrade
from dreamwalking.session.store.session import Session

STORED = Path(__file__).parents[1] / "stored"


def keys(tree):
    return {(section, key) for section, values in tree.items() if isinstance(values, dict) for key in values}


def test_every_setting_that_was_added_or_retired_since_a_stored_format_has_its_upgrade():
    """If this fails, enter the setting in session/store/upgrade.py. Otherwise old sessions get today's default."""
    today, paths = Settings().model_dump(), [*STORED.rglob("manifest.json"), *STORED.rglob("calibration.json")]
    assert paths
    for path in paths:
        assert keys(upgrade.upgraded(json.loads(path.read_bytes()))["settings"]) == keys(today)
    for path in STORED.rglob("log.jsonl"):
        for record in map(upgrade.upgraded, map(json.loads, path.read_bytes().splitlines())):
            if record["type"] == "model":
                assert keys(record["spec"]) == keys({name: today[name] for name in ("decoder", "adaptation")})


def test_an_old_session_keeps_its_behaviour_and_opens_without_a_retired_setting(monkeypatch, tmp_path):
    manifest = json.loads(min(STORED.glob("format-1/**/manifest.json")).read_bytes())
    manifest["settings"]["session"]["chime"] = True
    del manifest["settings"]["session"]["retries"]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    monkeypatch.setitem(upgrade.RETIRED, "session", {"chime", *upgrade.RETIRED.get("session", ())})
    monkeypatch.setitem(upgrade.ADDED, "session", upgrade.ADDED.get("session", {}) | {"retries": 7})
    assert Session(tmp_path).manifest.settings.session.retries == 7
