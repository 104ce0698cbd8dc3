"""The station of a lab day. It can change its amplifier, and shows the cap check while no session runs."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from fastapi import APIRouter

from ..acquisition.cap.traces import NEEDED_S
from ..acquisition.channels.layout import layout_for
from ..acquisition.live.source import SourceError
from ..acquisition.settings import AmplifierSettings
from ..acquisition.timing.timeline import SampleBuffer
from ..configs.settings import Settings
from ..protocol.client import Baseline, Exclude
from ..protocol.day import DayRequest
from ..protocol.ports import Clients, Departed, Received
from ..protocol.state import State
from ..protocol.wording import prompt
from ..server.server import Server
from ..session.cap import CapMonitor
from ..session.live.runner import STATUS_EVERY_S
from ..session.start import Station
from ..session.store.session import Session


class LabStation(Station):
    measures_impedances = True

    def __init__(
        self,
        settings: Settings,
        announce: Callable[[str], None],
        on_start: Callable[[Session, Server], None],
        on_request: Callable[[DayRequest], None],
        operator_routes: APIRouter,
    ) -> None:
        super().__init__(settings, announce, on_start, operator_routes)
        self._on_request = on_request
        self._baselines: list[Baseline] = []
        self.excluded = frozenset[str]()
        """The channels that the operator has excluded since this participant sat down."""
        self.stand_in: Clients | None = None
        """If set, the next session is shown to this, and the scenes cannot drive it."""

    @property
    def clients(self) -> Clients:
        return self.stand_in or self.server

    def connect(self, amplifier: AmplifierSettings) -> None:
        self.disconnect()
        self._settings = self._settings.model_copy(update={"amplifier": amplifier})
        try:
            layout_for(self.source.description, self._settings.channels)  # refuses a stream that no session could use
        except Exception:
            self.disconnect()
            raise
        self.idle()

    def show_waiting(self, simulated: bool) -> None:
        """Take the last session off every page."""
        language, blackout_s = self._settings.speech.language, self._settings.session.blackout_s
        words = {"language": language, "prompt": prompt("between", language)}
        self.server.forget()
        self.server.publish(
            State(step=0, mode="live", phase="waiting", simulated=simulated, blackout_s=blackout_s, **words)  # pyright: ignore[reportArgumentType]
        )

    def receive(self, item: Received | Departed) -> None:
        match item:
            case Received(message=request) if isinstance(request, DayRequest):
                self._on_request(request)
            case Received(message=Baseline() as baseline):
                self._baselines.append(baseline)
            case Received(message=Exclude(channel=channel, excluded=excluded)):
                self.excluded = self.excluded | {channel} if excluded else self.excluded - {channel}
        if self.stand_in is None or (isinstance(item, Received) and item.role == "operator"):
            self.deliver(item)

    def carry_exclusions(self) -> None:
        """Tell the session that has just started."""
        for channel in sorted(self.excluded):
            self.deliver(Received(client=-1, role="operator", message=Exclude(channel=channel, excluded=True)))

    def deliver(self, item: Received | Departed) -> None:
        super().receive(item)

    def between_sessions(self, done: threading.Event) -> None:
        source, self._baselines = self.source, []
        layout = layout_for(source.description, self._settings.channels)
        buffer = SampleBuffer(source.description, layout, NEEDED_S)
        monitor, due_s = CapMonitor(buffer, source.description, layout), 0.0
        while not done.is_set():
            with suppress(SourceError):  # the monitor says that nothing comes
                if chunk := source.pull(0.05):
                    buffer.append(chunk)
            while self._baselines:
                monitor.take(self._baselines.pop(0))
            if time.monotonic() >= due_s:
                due_s = time.monotonic() + STATUS_EVERY_S
                for message in (monitor.report(self.excluded), *monitor.pictures()):
                    self.server.publish(message)
