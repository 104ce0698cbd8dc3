"""The core on a real socket and its own clock, against the real command. It runs in real time."""

import json
import queue
import select
import socket
import subprocess
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from dreamwalking.tests.lab import CONCEPT, PATIENCE_S

SHORTEST = """
session.blackout_s = 1
decoder.window_s = [0, 1]
calibration.blocks = 2
calibration.practice_trials = 0
calibration.rest_open_s = 20
calibration.rest_closed_s = 5
calibration.preview_s = 0.3
calibration.cue_s = 0.3
calibration.gap_s = [1.5, 1.5]
calibration.vividness = true
"""


class Cable:
    """A relay on this machine, which can be pulled out without a word to either end."""

    def __init__(self):
        self._listener, self._ends, self.port = socket.create_server(("127.0.0.1", 0)), (), None
        threading.Thread(target=self._relay, daemon=True).start()

    def to(self, link):
        self.port = urlsplit(link).port
        return link.replace(f":{self.port}/", f":{self._listener.getsockname()[1]}/")

    def pull(self):
        self._ends[0].shutdown(socket.SHUT_RDWR)

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _relay(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                with near, suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as far:
                    self._ends = (near, far)
                    for end in self._ends:
                        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                    while data := (end := select.select(self._ends, [], [])[0][0]).recv(65536):
                        (far if end is near else near).sendall(data)


class Native:
    def __init__(self, process):
        self._process, self._lines, self.view, self.tones = process, queue.Queue(), None, 0
        threading.Thread(target=lambda: [*map(self._lines.put, process.stdout)], daemon=True).start()

    def do(self, *words):
        print(*words, file=self._process.stdin, flush=True)

    def until(self, condition):
        """Go through the views in order, from the one at hand."""
        while not (self.view and condition(self.view)):
            try:
                line = json.loads(self._lines.get(timeout=PATIENCE_S))
            except queue.Empty:
                pytest.fail(f"Waited in vain at {self.view}")
            self.tones += "tone" in line
            self.view = line if "link" in line else self.view
        return self.view

    def next_step(self):
        """Wait for another step or, since a stalled machine can have a press refused, for the call to press again."""
        old = self.view

        def moved(view):
            return view["step"] > old["step"] or any("did not reach" in line for line in view["main"])

        return self.until(lambda view: view is not old and not view["black"] and moved(view))


@pytest.fixture
def cable():
    cable = Cable()
    yield cable
    cable.close()


@pytest.fixture
def native(programs):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([programs / "client", "http://127.0.0.1"], **pipes) as process:
        yield Native(process)
        process.stdin.close()
        assert process.wait() == 0


def test_a_calibration_and_a_trial_each_outlive_a_dropped_connection(lab, native, cable):
    def join():
        lab.scene.close()
        native.do("connect", cable.to(lab.facts["links"]["scene"]))
        return native.until(lambda view: view["link"] == "open" and view["phase"] != "finished")

    lab.run("calibrate", "--anchors", "dog,cup", toml=SHORTEST)
    view, cue, dropped = join(), None, False
    while view["phase"] != "finished":
        lab.brain.eyes_closed = view["phase"] == "rest-closed"
        cue = view["main"][0] if view["phase"] == "cue" else cue
        if view["action"] == "imagine" and not dropped:
            with lab.lock:  # the EEG waits, so the trial cannot end before the cable is out
                native.do("press")
                native.until(lambda view: view["phase"] != "ready")
                cable.pull()
                native.until(lambda view: view["link"] == "lost")
            view, dropped = native.until(lambda view: view["link"] == "open" and not view["black"]), True
            continue
        if view["action"] == "imagine":
            lab.brain.imagine(CONCEPT[cue], 1)
        if view["action"] or view["phase"] == "rating":
            native.do("press" if view["action"] else "rate 4")
        view = native.next_step()

    (result,) = lab.finish()
    trials = [trial for trial in lab.session.ledger().trials if trial.began.cue]
    assert (result["trials"], trials[0].accepted) == (4, False)
    assert [trial.vividness for trial in trials if trial.accepted] == [4] * 4
    assert all(0 < trial.began.onset.uncertainty_s < 0.5 for trial in trials)
    assert {trial.began.onset.timed_by for trial in trials} == {"estimate"}
    assert native.tones >= 1 + len(trials)

    lab.live(toml="session.blackout_s = 1\ndecoder.window_s = [0, 1]")
    view = join()
    while view["phase"] != "cloud":
        if view["action"]:
            native.do("press")
        view = native.next_step()
    view = native.until(lambda view: view["particles"])
    guess = lab.operator.until("state", lambda state: state.guess).guess
    assert view["main"][0].lower().startswith(guess.claim.name if guess.claim else "too faint")
    assert view["mark"] == ["SIMULATED"] and 2990 < view["particles"] <= 3000

    cable.pull()
    native.until(lambda view: view["link"] == "lost")
    assert native.until(lambda view: view["link"] == "open")["step"] == view["step"]
    native.do("word", guess.hypotheses[0].name)
    view = native.until(lambda view: view["triangles"])
    assert view["main"][0] == "Right"
    assert lab.end()[0]["truth"] == guess.hypotheses[0].concept
