"""The lab day, as `dreamwalking lab` shows it to the operator, and what the operator asks of it."""

from typing import Annotated, Literal

from pydantic import Field

from .message import Count, Message
from .status import Accuracy, NoteRow

Step = Literal["amplifier", "participant", "cap", "calibration", "result", "live", "sessions"]
Agreement = Literal["recording", "audio", "sharing"]
Name = Annotated[str, Field(min_length=1, max_length=500)]


class AmplifierRow(Message):
    key: str
    name: str
    detail: str
    simulated: bool = False


class CheckRow(Message):
    """One of `doctor`'s findings, how a model is loading, or a check of a calibration."""

    name: str
    status: Literal["ok", "note", "fail", "loading"]
    detail: str


class PersonRow(Message):
    id: str
    consents: tuple[Agreement, ...]
    sessions: Count
    calibrated: bool
    problem: str | None = None


class StudyRow(Message):
    name: str
    detail: str


class SessionRow(Message):
    id: str
    participant: str
    mode: Literal["calibration", "live"]
    began: str
    """The local date and time."""
    trials: Count
    study: str | None
    simulated: bool
    resumable: bool
    unfitted: bool
    """A calibration that has trials, and has not been fitted."""
    notes: tuple[NoteRow, ...]


class CalibrationResult(Message):
    advice: Literal["ready", "record-more", "no-signal", "confounded"]
    reason: str
    score: Accuracy
    anchors: tuple[str, ...]
    checks: tuple[CheckRow, ...]
    """The alpha check, the controls, and what was left out."""
    study: str | None
    """The one that it was made under."""
    simulated: bool
    aligned: bool
    """Whether the model has been aligned to the cap since the participant sat down."""


class Seat(Message):
    """Who is in the chair."""

    person: PersonRow
    study: str | None
    sessions: tuple[SessionRow, ...]
    """Newest first."""
    result: CalibrationResult | None


class Day(Message):
    """A whole snapshot, sent when it changes."""

    type: Literal["day"] = "day"
    visit: str
    """Changes when a participant leaves. A console then drops all that it holds."""
    step: Step = "amplifier"
    running: bool = False
    """Whether a session or a replay has the scene."""
    busy: str | None = None
    """What is being done. Requests are ignored meanwhile, and while `running`."""
    stoppable: bool = False
    """Whether a `control` with the action `end` stops what the day is `busy` with."""
    problem: str | None = None
    """Why the last request failed."""
    news: str | None = None
    """What the last request did."""
    amplifiers: tuple[AmplifierRow, ...] = ()
    amplifier: AmplifierRow | None = None
    checks: tuple[CheckRow, ...] = ()
    models: tuple[CheckRow, ...] = ()
    scenes: Count = 0
    scene_link: str = ""
    audience_link: str = ""
    people: tuple[PersonRow, ...] = ()
    """Empty while someone is in the chair."""
    studies: tuple[StudyRow, ...] = ()
    interrupted: tuple[SessionRow, ...] = ()
    """Sessions that a crash cut short, and that can go on."""
    seat: Seat | None = None


class Turn(Message):
    """Operator only, as are all requests of the day: go to a step."""

    type: Literal["turn"] = "turn"
    step: Step


class Connect(Message):
    type: Literal["connect"] = "connect"
    amplifier: Name
    """Its `key`."""


class MeasureLag(Message):
    """Flash a patch in the scene, for a photodiode. The result comes as `news`."""

    type: Literal["measure-lag"] = "measure-lag"


class Admit(Message):
    """Seat a participant, who is added if they are new. `consents` replaces what is on record."""

    type: Literal["admit"] = "admit"
    participant: Name
    consents: tuple[Agreement, ...]
    study: Name | None = None


class Calibrate(Message):
    type: Literal["calibrate"] = "calibrate"
    more: bool = False


class GoLive(Message):
    type: Literal["go-live"] = "go-live"
    candidates: Literal["all", "mostly-anchors", "anchors"] | Annotated[tuple[Name, ...], Field(max_length=1000)] | None
    """Null for the study's, or else all."""
    realign: bool


class Revisit(Message):
    """Do something with a recorded session."""

    type: Literal["revisit"] = "revisit"
    session: Name
    action: Literal["resume", "fit", "replay", "export"]


class Dismiss(Message):
    """The participant leaves."""

    type: Literal["dismiss"] = "dismiss"


DayRequest = Turn | Connect | MeasureLag | Admit | Calibrate | GoLive | Revisit | Dismiss
