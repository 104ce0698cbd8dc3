import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from dreamwalking.configs.load import load_study
from dreamwalking.evaluation.group import effect_of, group_verdict
from dreamwalking.session.departures import departures_of
from dreamwalking.session.store.participant import Participant
from dreamwalking.tests.lab import WORDS, calibrate
from dreamwalking.tests.needs import dev_group

STUDY = f"""
study = {{ name = "small", trials = 16, cued_share = 0.5, sham_share = 0.25 }}
adaptation.enabled = false
[calibration]
anchors = {json.dumps(WORDS)}
blocks = 10
viewing_blocks = 1
rest_open_s = 20
rest_closed_s = 5
vividness = true
"""


def test_a_rehearsal_finds_the_signal_is_not_fooled_by_an_obliging_person_and_exports_who_consented(cli, tmp_path):
    (study := tmp_path / "small.toml").write_text(STUDY)
    out = tmp_path / "rehearsal"
    result = json.loads(cli("rehearse", study, "--out", out, "--people", 3, "--json").stdout)
    assert (result["verdict"], result["simulated"]) == ("too-few-people", True)
    assert [person["evaluation"]["verdict"] for person in result["people"]] == ["signal", "signal", "no-signal"]
    assert [person["departures"] for person in result["people"]] == [[], [], []]
    obliging = result["people"][2]
    assert (obliging["real"], obliging["sham"]) == ({"accepted": 12, "answered": 12}, {"accepted": 4, "answered": 4})
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "Real and sham clouds" in page and "of 8 trials claimed a concept or a kind" in page
    assert result["claims"]["mean"] > 0
    assert not Participant.everyone()

    assert sorted(path.name for path in (out / "bids").glob("sub-*")) == ["sub-simulated01", "sub-simulated02"]
    again = json.loads(cli("evaluate", out / "bids", "--json").stdout)  # the data folder is empty
    for person in (*result["people"], *again["people"]):
        del person["evaluation"]["sources"]
    assert again["people"] == result["people"][:2]
    assert "2 people" in again["methods"] and "1 more person took part" in " ".join(again["reasons"])
    with (out / "bids/derivatives/dreamwalking/trials.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["rejection"] == "n/a"]
    assert len(rows) == 2 * (3 + 40 + 4 + 16)
    seen = [(row["block"], row["vividness"], len(row["picture"])) for row in rows if row["condition"] == "see"]
    assert seen == [("10", "n/a", 16)] * 8
    events = (out / "bids/sub-simulated01/ses-01/eeg").glob("*_events.tsv")
    assert sum(path.read_text(encoding="utf-8").count("\tsee/n") for path in events) == 4
    live = [row for row in rows if row["condition"] in ("cued", "free")]
    assert all((row["rank"] == "1") == (row["guess"] == row["truth"]) and row["vividness"] in "2345" for row in live)

    dev_group("bids_validator_deno")
    validator = [Path(sys.executable).with_name("bids-validator-deno"), out / "bids", "--json"]
    issues = json.loads(subprocess.run(validator, capture_output=True, check=False).stdout)["issues"]["issues"]
    assert [issue for issue in issues if issue["severity"] == "error"] == []


def test_a_sham_shows_another_trials_cloud_gives_nothing_away_and_teaches_nothing(lab, tmp_path):
    (study := tmp_path / "free.toml").write_text(
        'study = { name = "s", trials = 8, cued_share = 0, sham_share = 0.25 }'
    )
    calibration = calibrate().calibration
    lab.run("live", "--no-realign", "--study", study, toml="adaptation.enabled = true\nsession.blackout_s = 4.5")
    shown = []
    for word in WORDS * 2:
        lab.press()
        state = lab.imagine(word)
        assert state.action is None
        shown.append(state.guess.hypotheses)
        lab.say(word)
    status = lab.operator.until("status", lambda status: len(status.trials) == 8 and status.trials[0].guess)
    assert status.accuracy is None
    assert [row.guess for row in reversed(status.trials)] == [hypotheses[0].name for hypotheses in shown]
    assert "sham" not in (status.model_dump_json() + lab.scene["state"].model_dump_json()).replace(lab.session.id, "")
    lab.press()
    results = lab.finish()

    shams = [trial for trial in lab.session.ledger().trials if trial.sham]
    assert [result["trial"] for result in results if result["sham"]] == [trial.number for trial in shams]
    assert len(shams) == 2
    assert all(shown[trial.number][0].concept == shown[trial.measured.sham_of][0].concept for trial in shams)
    assert len({hypotheses[1].probability for hypotheses in shown}) == 8
    assert all(trial.measured.sham_of < trial.number for trial in shams)
    assert len(calibration.spec(lab.session.manifest.settings, "").words) == 6
    assert departures_of(lab.session, load_study(study)) == (
        "`session.blackout_s` is 4.5, not 4.0.",
        "The participant's calibration was not made under this study.",
    )


def test_the_group_test_takes_people_as_its_unit():
    assert effect_of([0.01, 0.02, 0.03, 0.01, 0.02, 0.03, 0.01, 0.9]).p == pytest.approx(1 / 256)
    assert effect_of([0.9, -0.01, 0.01, -0.02, 0.02, -0.03, 0.03, 0]).p > 0.2


def test_a_weak_artefact_that_everyone_shares_confounds_the_group():
    small = [0.02, 0.03, 0.04, 0.02, 0.03, 0.04, 0.02, 0.03]
    assert group_verdict(effect_of(small), {"eyes": effect_of(small)}) == ("confounded", ["eyes"])
    assert group_verdict(effect_of([10 * each for each in small]), {"eyes": effect_of(small)}) == ("signal", [])


def test_the_groups_effect_must_survive_without_the_suspect_parts():
    above, nothing = effect_of([0.2, 0.3] * 4), [0.01, -0.01] * 4
    assert group_verdict(above, {"remainder": effect_of(nothing)}) == ("confounded", ["remainder"])
    assert group_verdict(above, {"remainder": effect_of([0.5, -0.1] * 4)}) == ("inconclusive", ["remainder"])
    assert group_verdict(above, {"remainder": above}) == ("signal", [])


def test_an_interval_over_few_people_stops_at_what_is_possible():
    effect = effect_of([0.1, 0.7], possible=(-0.25, 0.75))
    assert (effect.low, effect.high, effect_of([-0.2, 0.9]).high) == (-0.25, 0.75, 1)


def test_consent_is_recorded_and_a_participant_can_be_erased(cli, home):
    calibrate(blocks=3)
    cli("participants", "set", "P01", "--vviq", 55, "--consent", "recording, Sharing")
    (person,) = json.loads(cli("participants", "list", "--json").stdout)
    assert (person["id"], person["vviq"], person["consents"]) == ("P01", 55, ["recording", "sharing"])
    cli("participants", "erase", "P01", "--yes")
    assert not [path for path in home.rglob("*") if path.is_file()]
