"""A session in this process, so that its decoder can be made to stall or to fail."""

import threading
import time

import numpy as np
import pytest

from dreamwalking.acquisition.live.connect import open_source
from dreamwalking.acquisition.live.markers import Marker
from dreamwalking.acquisition.xdf.recovery import read_own
from dreamwalking.configs.settings import Settings
from dreamwalking.protocol.client import Control
from dreamwalking.protocol.ports import Received
from dreamwalking.protocol.state import State
from dreamwalking.session import planning
from dreamwalking.session.candidates import prior_of
from dreamwalking.session.live import live_runner
from dreamwalking.session.live.diagnostics import Diagnostics
from dreamwalking.session.live.guessing import deciding
from dreamwalking.session.live.inbox import Inbox
from dreamwalking.session.live.jobs import Jobs
from dreamwalking.session.live.runner import Connections
from dreamwalking.session.store.participant import Participant
from dreamwalking.session.training.models import ModelBuilder
from dreamwalking.tests.lab import CATALOGUE, calibrate


class Screens(list):
    publish = list.append

    def clocks(self):
        return ()


def test_a_decoder_that_stalls_and_then_fails_loses_no_sample_and_shows_nothing_stale(lab, monkeypatch, request):
    request.addfinalizer((jobs := Jobs()).close)
    done, participant, screens, said = calibrate(), Participant("P01"), Screens(), []
    settings = Settings().changed("speech", enabled=False).changed("adaptation", enabled=False)
    source = open_source(settings.changed("amplifier", stream=lab.amplifier.source_id).amplifier)
    plan = planning.live_plan(
        participant, CATALOGUE, settings, prior_of("anchors", CATALOGUE, "en", done.model.anchors), (), realign=False
    )
    session = planning.new_session(participant, plan, CATALOGUE, settings, source.description, model=done.model)
    connections, decide, calls = (
        Connections(screens, Inbox(), Diagnostics(said.append), jobs, source, None),
        deciding.decide,
        [],
    )

    def troubled(*arguments, **options):
        calls.append(None)
        if len(calls) == 1:
            time.sleep(10 * live_runner.LATE_S)
        if len(calls) >= 3:
            raise ZeroDivisionError
        return decide(*arguments, **options)

    def operate():
        for _ in range(3):
            lab.hurry(1)
            connections.inbox.later(runner.on_marker, Marker("imagine/dog", lab.amplifier.now_s))
            lab.hurry(4.5)
        while len(calls) < 3:
            time.sleep(0.05)
        lab.hurry(1)
        sent.append(lab.amplifier.now_s)
        connections.inbox.put(Received(0, "operator", Control(action="end")))

    monkeypatch.setattr(deciding, "decide", troubled)
    monkeypatch.setattr(live_runner, "LATE_S", 0.2)
    with ModelBuilder(done.calibration, CATALOGUE) as models:
        runner, sent = live_runner.LiveRunner(session, models, connections), []
        connections.inbox.later(threading.Thread(target=operate, daemon=True).start)
        with pytest.raises(ZeroDivisionError):
            runner.run()
    source.close()

    stamps_s = read_own(session.eeg_path(1))[1].stamps_s
    assert np.diff(stamps_s) == pytest.approx(1 / 128)
    assert stamps_s[-1] >= sent[0] - 2 / 128
    assert [trial.measured and trial.measured.late for trial in session.ledger().trials] == [True, True, None]
    assert not any(message.guess for message in screens if isinstance(message, State))
    assert any("Recording goes on" in text for text in said)
