"""The lab day over its socket: who may see it, what it refuses, and people who return."""

import json
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from dreamwalking.lab.result import result_of
from dreamwalking.protocol import day as asks
from dreamwalking.protocol.client import Control
from dreamwalking.session.store.participant import Participant
from dreamwalking.tests.lab import CATALOGUE, Client, calibrate

TESTS = Path(__file__).parents[1]


class Day:
    def __init__(self, start, config):
        self.facts = json.loads(start("lab", "--no-browser", "--json", "--config", config).stdout.readline())
        self.operator = self.join("operator")

    def join(self, role):
        return Client(self.facts["socket"], self.facts["links"][role])

    def ask(self, request, condition):
        self.operator.until("day", lambda day: not (day.busy or day.running))
        self.operator.send(request)
        return self.operator.until("day", lambda day: not day.busy and condition(day))

    def refuses(self, request, words):
        self.ask(request, lambda day: words in (day.problem or ""))

    def report(self, session, role):
        link = urlsplit(self.facts["links"][role or "operator"])
        headers = {"Authorization": f"Bearer {link.fragment.removeprefix('token=')}"} if role else {}
        return httpx.get(f"http://{link.netloc}/reports/{session}", headers=headers, trust_env=False)


def test_a_day_refuses_with_the_cause_realigns_who_returns_and_shows_people_to_the_operator_alone(start, lab, tmp_path):
    calibrate("P01")
    shutil.copy(TESTS / "acquisition/fake_pygds.py", tmp_path / "pygds.py")
    (tmp_path / "scene.json").write_text('{"serials": ["HA-1"], "faults": []}')
    day = Day(start, lab.config(f"amplifier.backend = 'gtec'\namplifier.pygds = '{tmp_path}'"))
    lab.scene, audience = day.join("scene"), day.join("audience")
    consents = ("recording",)

    day.refuses(asks.Calibrate(), "Nobody is in the chair")
    day.refuses(asks.Admit(participant="Ada Lovelace", consents=consents), "Use a pseudonym")
    day.refuses(asks.Admit(participant="P02", consents=()), "without their consent")
    day.refuses(asks.Connect(amplifier="gone"), "not in sight")
    assert [each.id for each in Participant.everyone()] == ["P01"]
    day.ask(asks.Admit(participant="P01", consents=()), lambda day: day.seat)
    day.refuses(asks.Calibrate(), "has not consented to recording")
    seated = day.ask(asks.Admit(participant="P01", consents=consents), lambda day: day.seat.person.consents)
    assert (seated.seat.result.advice, seated.seat.result.aligned, seated.people) == ("ready", False, ())
    day.refuses(asks.Admit(participant="P02", consents=consents), "still in the chair")
    day.refuses(asks.Calibrate(), "No amplifier is connected")

    day.ask(asks.Connect(amplifier="gtec"), lambda day: day.step == "cap")
    assert day.operator.until("cap", lambda cap: cap.channels).channels[0].impedance_kohm == 5
    day.refuses(asks.Calibrate(), "so far is simulated")

    found = day.operator.until("day", lambda day: len(day.amplifiers) == 3).amplifiers[1]
    day.ask(asks.Connect(amplifier=found.key), lambda day: day.amplifier and day.amplifier.simulated)
    day.refuses(asks.GoLive(candidates=("dog",), realign=True), "two or more candidates")
    assert not Participant("P01").session_folders()
    for _ in range(2):  # a double click starts one session
        day.operator.send(asks.GoLive(candidates="mostly-anchors", realign=True))
    day.operator.until("status", lambda status: status.stream.recorded_s > 0)
    assert lab.press().phase == "rest-open"
    lab.sit_through()
    assert len(lab.press().candidates.favoured) == 4
    assert lab.imagine("dog").phase == "cloud"
    day.operator.send(Control(action="end"))
    ended = day.operator.until("day", lambda day: day.step == "sessions" and not day.busy)
    (session,) = ended.seat.sessions
    assert (session.trials, ended.seat.result.aligned) == (1, True)
    day.refuses(asks.Revisit(session="../P02", action="replay"), "has no session")

    assert [day.report(session.id, role).status_code for role in (None, "scene", "audience")] == [403] * 3
    assert day.ask(asks.Dismiss(), lambda day: day.people).visit != ended.visit
    assert "Nobody is in the chair" in day.report(session.id, "operator").json()["detail"]
    for client in (lab.scene, audience):
        assert {*client.latest} <= {"welcome", "state", "cloud", "picture", "solid"}
    late = day.join("operator")
    late.until("cap")
    assert {*late.latest} <= {"welcome", "state", "day", "cap", "traces", "spectrum"}
    assert late["state"].phase == "waiting"


def test_a_result_names_a_confound_and_vouches_for_no_controls_that_never_ran(home):
    shutil.copytree(TESTS / "stored/format-1/home", home)
    calibration = Participant("P01").calibration()
    model = calibration.kept_model(
        calibration.spec(calibration.manifest.settings, calibration.manifest.catalogue.identity)
    )
    alpha, confounds = result_of(calibration, model, CATALOGUE, aligned=False).checks[:2]
    assert (alpha.status, confounds.status) == ("ok", "note") and "earlier release" in confounds.detail
    result = result_of(calibration, model.confounded("Keep a steady gaze."), CATALOGUE, aligned=False)
    assert (result.advice, result.reason, result.checks[1].status) == ("confounded", "Keep a steady gaze.", "fail")
