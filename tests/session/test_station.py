import threading

import pytest

from dreamwalking.acquisition.xdf.recovery import read_own
from dreamwalking.configs.settings import Settings
from dreamwalking.protocol import client
from dreamwalking.session.engine import events
from dreamwalking.session.engine.engine import Engine
from dreamwalking.session.start import Station
from dreamwalking.session.store.participant import Participant
from dreamwalking.session.training.models import open_models
from dreamwalking.tests.lab import Client, calibrate


def station_for(lab, operate, said=print):
    """`operate(session)` runs beside each session, with the lab's clients connected, and then ends it."""

    def on_start(session, server):
        def run():
            try:
                lab.scene = Client(server.socket_url, server.link("scene"))
                lab.scene.until("state", lambda state: state.phase == "ready")
                lab.operator = Client(server.socket_url, server.link("operator"))
                lab.operator.until("status", lambda status: status.stream.recorded_s > 0)
                operate(session)
            finally:
                station.end()

        threading.Thread(target=run).start()

    settings = Settings().changed("server", port=0).changed("amplifier", stream=lab.amplifier.source_id)
    return (station := Station(settings, said, on_start))


def live(station, lab, pseudonym):
    models, settings = open_models(Participant(pseudonym), config=lab.config())
    with models:
        return station.live(Participant(pseudonym), models, settings, "anchors", realign=False).session


def test_one_station_serves_two_people_and_nothing_of_the_first_reaches_the_second(lab):
    def operate(session):
        seen.append(set(lab.scene.latest))
        lab.imagine("dog")
        lab.scene.until("cloud")

    calibrate("P01", blocks=3), calibrate("P02", blocks=3)
    seen = []
    with station_for(lab, operate) as station:
        first = live(station, lab, "P01")
        lab.hurry(30)
        changed_over_s = lab.amplifier.now_s
        second = live(station, lab, "P02")
    assert seen == [{"welcome", "state"}] * 2
    assert [session.ledger().trials[0].accepted for session in (first, second)] == [True, True]
    assert read_own(second.eeg_path(1)).eeg.stamps_s[0] >= changed_over_s


def test_an_event_that_makes_the_engine_raise_stays_out_of_the_log(lab, monkeypatch):
    def handle(engine, event):
        outputs = real(engine, event)
        if isinstance(event, events.Noted):
            raise ZeroDivisionError
        return outputs

    def operate(session):
        sessions.append(session)
        lab.operator.send(client.Note(text="fault"))
        lab.operator.until("status", lambda status: any("fault" in problem for problem in status.problems))
        lab.imagine("dog")

    calibrate(blocks=3)
    real, sessions = Engine.handle, []
    monkeypatch.setattr(Engine, "handle", handle)
    with station_for(lab, operate) as station, pytest.raises(ZeroDivisionError):
        live(station, lab, "P01")
    engine = Engine(sessions[0].manifest.plan, Settings())
    engine.restore(sessions[0].events())
    assert engine.ledger.trials[0].decision
