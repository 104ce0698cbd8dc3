"""A small lab for tests: the real command in a process of its own, an amplifier on LSL, and clients on the socket."""

import json
import threading
import time
from contextlib import suppress
from unittest.mock import patch
from urllib.parse import urlsplit

import numpy as np
from websockets.sync.client import connect

from dreamwalking.configs.settings import Settings
from dreamwalking.protocol import client
from dreamwalking.protocol.binary import read_frame
from dreamwalking.protocol.message import VERSION
from dreamwalking.protocol.server import SERVER_MESSAGE
from dreamwalking.retrieval.catalogue import STARTER, Catalogue
from dreamwalking.retrieval.words import Vocabulary
from dreamwalking.session.store.days import RECORDINGS
from dreamwalking.session.store.examples import Example, Label
from dreamwalking.session.store.participant import Participant
from dreamwalking.session.store.session import Session
from dreamwalking.session.training.calibrating import CalibrationData
from dreamwalking.simulator.amplifier import Amplifier
from dreamwalking.simulator.brain import Brain

CATALOGUE = Catalogue.open(STARTER)
WORDS = ("dog", "cup", "apple", "guitar")
CONCEPT = {
    word: Vocabulary(CATALOGUE).require(word) for word in (*WORDS, "house", "horse", "car", "banana", "hammer", "goat")
}
PATIENCE_S = 90


class FaultyBrain(Brain):
    """`damage`, if set, edits each block of samples in place."""

    damage = None

    def __init__(self, signal_uv=8.0, noise_seed=1):
        super().__init__(CATALOGUE, signal_uv, rate_hz=128.0, noise_seed=noise_seed)

    def take(self, count):
        samples = super().take(count)
        if self.damage:
            self.damage(samples)
        return samples


def calibrate(pseudonym="P01", signal_uv=8.0, noise_seed=0, blocks=8, words=WORDS):
    """Store a calibration of the simulated person, without a session or the controls, which would double its cost."""
    brain = FaultyBrain(signal_uv, noise_seed)
    collection = CalibrationData(Settings(), CATALOGUE, brain.channels, simulated=True)
    for block in range(blocks):
        for word in words:
            brain.imagine(CONCEPT[word], 4)
            label = Label(concept=CONCEPT[word], day=RECORDINGS, rate_hz=128, window_s=(0, 4), block=block)
            collection.items.append(Example(label, brain.take(512)))
    participant = Participant(pseudonym)
    unchecked = patch("dreamwalking.session.training.calibrating.objection_to", return_value=None)
    with participant.claimed(), unchecked:
        return collection.calibrate(participant)


class Client:
    """Keeps the latest message of each type, as `client["state"]`."""

    def __init__(self, url, link, clock=None):
        """With a `clock` of its own it answers pings; without, its times are the amplifier's."""
        self.latest, self.pictures, self._clock = {}, {}, clock
        self._socket = connect(url, max_size=None, proxy=None).__enter__()
        token = urlsplit(link).fragment.removeprefix("token=")
        self.send(client.Hello(protocol=VERSION, token=token, clock="own" if clock else "amplifier"))
        threading.Thread(target=self._listen, daemon=True).start()
        self.until("state")

    def __getitem__(self, kind):
        return self.latest[kind]

    def send(self, message):
        self._socket.send(message.to_bytes() if hasattr(message, "to_bytes") else message.to_text())

    def until(self, kind, condition=lambda message: True):
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            if (message := self.latest.get(kind)) is not None and condition(message):
                return message
            time.sleep(0.005)
        raise AssertionError(f"Waited in vain. The last {kind} was {getattr(message, 'header', message)}")

    def after(self, state, *phases):
        """Wait for a later step than `state`, in one of these phases."""
        return self.until("state", lambda new: new.step > state.step and (not phases or new.phase in phases))

    def close(self):
        self._socket.close()

    def _listen(self):
        with suppress(Exception):
            for data in self._socket:
                if isinstance(data, bytes):
                    frame = read_frame(data)
                    self.latest[frame.header.type] = frame
                    if frame.header.type == "picture":
                        self.pictures[frame.header.key] = frame
                elif (message := SERVER_MESSAGE.validate_json(data)).type == "ping":
                    self.send(client.Pong(id=message.id, time_s=self._clock()))
                else:
                    self.latest[message.type] = message


class Lab:
    def __init__(self, start, folder):
        self._start, self._folder = start, folder
        self.brain = FaultyBrain()
        self.amplifier = Amplifier(self.brain)
        self.amplifier.keep_sending()

    @property
    def lock(self):
        return self.amplifier.lock

    def config(self, toml=""):
        """Settings in dotted form. Torch is left out unless a test asks for it."""
        values = {"server.port": "0", "speech.enabled": "false", "adaptation.enabled": "false"}
        values["amplifier.stream"] = f'"{self.amplifier.source_id}"'
        values |= dict(line.strip().split(" = ", 1) for line in toml.strip().splitlines())
        path = self._folder / "lab.toml"
        path.write_text("".join(f"{key} = {value}\n" for key, value in values.items()))
        return path

    def run(self, *arguments, toml="", clock=None):
        options = () if "--resume" in arguments else ("--config", self.config(toml))
        self.process = self._start(*arguments, "--participant", "P01", "--json", *options)
        self.facts = json.loads(self.process.stdout.readline())
        self.session = Session.open(self._folder / self.facts["folder"])
        self.operator = self.connect("operator")
        self.operator.until("status", lambda status: status.stream.recorded_s > 0)
        self.scene = self.connect("scene", clock)

    def live(self, *arguments, **options):
        self.run("live", "--no-realign", "--candidates", "anchors", *arguments, **options)

    def connect(self, role, clock=None):
        return Client(self.facts["socket"], self.facts["links"][role], clock)

    def hurry(self, seconds):
        self.amplifier.hurry(seconds)

    def press(self, word=None):
        """Press A, and wait for the next step."""
        state = self.scene.until("state", lambda state: state.action)
        with self.lock:
            if word:
                self.brain.imagine(CONCEPT[word], state.blackout_s)
            self.scene.send(client.Press(step=state.step, time_s=self.amplifier.now_s))
            return self.scene.after(state)

    def imagine(self, word, damage=None):
        """Play a whole blackout, and return the state that follows it."""
        with self.lock:
            state = self.press(word)
            self.brain.damage, before = damage or self.brain.damage, self.brain.damage
            self.hurry(state.blackout_s + 0.1)
            self.brain.damage = before
        return self.scene.until("state", lambda new: new.step > state.step and (new.progress or new.phase != "fitting"))

    def say(self, text):
        state = self.scene["state"]
        self.scene.send(client.Word(trial=state.trial, text=text))
        return self.scene.after(state)

    def sit_through(self):
        """Show a timed step, and return the state that follows it."""
        state = self.scene["state"]
        with self.lock:
            self.brain.eyes_closed = state.phase == "rest-closed"
            self.scene.send(client.Shown(step=state.step, time_s=self.amplifier.now_s))
            self.hurry(state.duration_s + 0.05)
        return self.scene.after(state)

    def end(self):
        self.operator.send(client.Control(action="end"))
        return self.finish()

    def finish(self):
        """Return the JSON lines that the command printed after its first."""
        lines = self.process.stdout.read().splitlines()
        assert self.process.wait() == 0
        return [json.loads(line) for line in lines]

    def close(self):
        self.amplifier.close()


def freeze(samples):
    samples[:] = samples[:, :1]


def one_nan(samples):
    samples[3, samples.shape[1] // 2] = np.nan
