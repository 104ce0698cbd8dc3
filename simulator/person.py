"""A simulated person in a headset, who knows only what the scene shows."""

import random
import ssl
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from websockets.exceptions import ConnectionClosed, InvalidHandshake
from websockets.sync.client import connect

from ..protocol import client
from ..protocol.binary import Audio, Frame
from ..protocol.message import VERSION, Message
from ..protocol.server import SERVER_MESSAGE
from ..protocol.state import State
from .amplifier import Amplifier

TICK_S = 0.02
PAUSE_S = {"instruction": 1.0, "ready": 1.5, "cloud": 6.0, "verdict": 4.0}
"""How long the person lingers in real time, so that a visitor can watch."""


class SimulatedPerson(threading.Thread):
    """Follows calibration by itself. In a live session it plays when hurried or asked to, and otherwise imagines what
    the visitor chose whenever the visitor's blackout begins."""

    def __init__(
        self,
        amplifier: Amplifier,
        names: Mapping[str, str],
        url: str,
        token: str,
        *,
        hurried: bool,
        certificate: Path | None = None,
        seed: int = 0,
    ) -> None:
        """`names` gives the word for each concept that the person may be cued with or think of."""
        super().__init__(name="simulated person", daemon=True)
        self.pause_s = dict.fromkeys(PAUSE_S, 0.0) if hurried else dict(PAUSE_S)
        self.obliging = False
        """Whether the person names whatever the cloud shows."""
        self._amplifier, self._names, self._hurried = amplifier, names, hurried
        self._url, self._token, self._certificate = url, token, certificate
        self._random = random.Random(seed)
        self._state: State | None = None
        self._concept = next(iter(names))
        self._act_at_s: float | None = None
        self._pressed = self._cued = False
        self._left = threading.Event()

    def run(self) -> None:
        context = ssl.create_default_context(cafile=self._certificate) if self._certificate else None
        with (
            suppress(ConnectionClosed, ConnectionError, InvalidHandshake),
            connect(self._url, ssl=context, max_size=None, proxy=None) as self._socket,
        ):
            self.send(client.Hello(protocol=VERSION, token=self._token, clock="amplifier"))
            while not self._left.is_set():
                self._amplifier.keep_up()
                with suppress(TimeoutError):
                    self.receive(self._socket.recv(TICK_S))
                with self._amplifier.lock:  # so that a press and the imagining begin at the same sample
                    self._act()

    def receive(self, data: str | bytes) -> None:
        if isinstance(data, str) and isinstance(message := SERVER_MESSAGE.validate_json(data), State):
            with self._amplifier.lock:
                self._see(message)

    def answer(self, trial: int, word: str) -> None:
        self.send(client.Word(trial=trial, text=word))

    def leave(self) -> None:
        """Take the headset off."""
        self._left.set()

    def send(self, message: Message | Frame[Audio]) -> None:
        self._socket.send(message.to_bytes() if isinstance(message, Frame) else message.to_text())

    def _see(self, state: State) -> None:
        before, self._state = self._state, state
        if before and (before.step, before.action) == (state.step, state.action):
            return
        amplifier = self._amplifier
        amplifier.keep_up()
        amplifier.brain.eyes_closed = state.phase == "rest-closed"
        self.send(client.Shown(step=state.step, time_s=amplifier.now_s))
        if state.phase == "cue":
            self._concept = next(concept for concept, name in self._names.items() if name == state.cue)
            self._cued = True
        elif state.phase == "preview" and state.cue is None and state.duration_s:
            amplifier.brain.see(state.pictures[0], state.duration_s)
        elif state.phase == "imagine" and not self._pressed and state.demo and state.demo.chosen:
            self._concept = state.demo.chosen
            amplifier.brain.imagine(self._concept, state.blackout_s)
        self._pressed &= state.phase == "imagine"
        if self._hurried and (seconds := state.blackout_s if state.phase == "imagine" else state.duration_s):
            amplifier.hurry(seconds + 0.05)
        self._act_at_s = amplifier.now_s + self.pause_s.get(state.phase, 0.0)

    def _act(self) -> None:
        state, now_s = self._state, self._amplifier.now_s
        if state is None or self._act_at_s is None or now_s < self._act_at_s:
            return
        if state.demo and not (state.demo.autoplay or self._hurried):
            return
        self._act_at_s = None
        if state.phase == "rating" and state.trial is not None:
            self.send(client.Rate(trial=state.trial, vividness=self._random.randint(2, 5)))
        elif state.phase == "listening":
            return  # a typed word would replace the one that is being heard
        elif state.can_type and state.trial is not None:
            agrees = self.obliging and state.guess
            self.answer(state.trial, agrees.hypotheses[0].name if agrees else self._names[self._concept])
        elif state.action:
            if state.action == "imagine":
                self._begin_trial(state)
            self.send(client.Press(step=state.step, time_s=now_s))

    def _begin_trial(self, state: State) -> None:
        retrying = state.verdict is not None and state.verdict.outcome == "dissolve"
        if not (self._cued or retrying):
            listed = state.demo.options if state.demo and state.demo.anchors_only else ()
            self._concept = self._random.choice([option.concept for option in listed] or list(self._names))
            if state.demo:
                self.send(client.Choose(concept=self._concept, autoplay=state.demo.autoplay))
        self._amplifier.brain.imagine(self._concept, state.blackout_s)
        self._pressed, self._cued = True, False
