"""What the operator alone is sent."""

from typing import Literal

from .message import Count, Message, Probability


class Channel(Message):
    name: str
    x: float | None
    y: float | None
    """With `x`, its place on the unit disc, nose up, if the name is a standard one."""
    problem: str | None
    advice: str
    rms_uv: float
    impedance_kohm: float | None
    excluded: bool


class Stream(Message):
    name: str
    receiving: bool
    nominal_rate_hz: float
    effective_rate_hz: float | None
    recorded_s: float
    gaps: Count
    wrong_rate: bool = False
    """Samples do not come at the nominal rate."""


class Clock(Message):
    """How well one scene's clock is known."""

    uncertainty_ms: float
    drift_ppm: float


class Accuracy(Message):
    """First attempts only, each scored before it was learnt from."""

    hits: Count
    trials: Count
    chance: Probability
    low: Probability
    high: Probability
    """With `low`, the 95% interval."""
    fixed: bool = False
    """Whether every label was fixed before its cloud was seen. Otherwise the score is no evidence of a signal."""


class Stage(Message):
    name: str
    latest_ms: float
    p95_ms: float


class TrialRow(Message):
    trial: Count
    guess: str | None
    confidence: Probability | None
    word: str | None
    outcome: str
    correctable: bool


class NoteRow(Message):
    at: str | None
    """The local time, in ISO 8601. Notes of release 0.1.0 have none."""
    text: str


class BlockedPicture(Message):
    picture: str
    name: str


class RunningScore(Message):
    """A calibration's held-out accuracy after each block."""

    scores: tuple[Accuracy, ...]
    enough: bool
    """Whether more blocks are needless. However often this is read, noise makes it true under once in a hundred."""
    scoring: bool = False
    """Whether a newer score is being worked out."""


class Status(Message):
    """Sent twice a second."""

    type: Literal["status"] = "status"
    participant: str
    session: str
    stream: Stream
    clocks: tuple[Clock, ...]
    channels: tuple[Channel, ...]
    accuracy: Accuracy | None
    claims: Accuracy | None = None
    """The same for the clouds that were not fog. Where some labels were fixed beforehand, only those count."""
    stages: tuple[Stage, ...]
    trials: tuple[TrialRow, ...]
    """The latest few, newest first."""
    problems: tuple[str, ...]
    """Whatever is wrong, each as a sentence with its cure. The newest come first."""
    study: str | None = None
    blind: bool = False
    """Whether the accuracy is withheld, since it would show up the shams."""
    departures: tuple[str, ...] = ()
    """How the session departs from its study."""
    notes: tuple[NoteRow, ...] = ()
    blocked: tuple[BlockedPicture, ...] = ()
    """In this session."""
    uncalibrated: tuple[str, ...] = ()
    """The channels that the calibration left out, which cannot be included."""
    running_score: RunningScore | None = None
    outcome: str | None = None
    """How a calibration's fit went."""


class Traces(Message):
    """The latest seconds of EEG, filtered and thinned for display."""

    type: Literal["traces"] = "traces"
    rate_hz: float
    channels: tuple[str, ...]
    samples_uv: tuple[tuple[int, ...], ...]
    """One row a channel."""


class Cap(Message):
    """The cap check while no session runs, in place of `status`."""

    type: Literal["cap"] = "cap"
    stream: Stream
    channels: tuple[Channel, ...]
    problems: tuple[str, ...]


class Spectrum(Message):
    """The mean of the latest seconds, and what the headset has changed."""

    type: Literal["spectrum"] = "spectrum"
    channels: tuple[str, ...]
    power_db: tuple[tuple[int, ...], ...]
    """One row a channel: decibels over 1 µV²/Hz, at 1 Hz, 2 Hz and so on."""
    settled: bool
    """Whether a `baseline` would be kept now."""
    off_db: tuple[tuple[int, ...], ...] | None
    """The same with the headset off, once a `baseline` is kept."""
    comparison: tuple[str, ...]
    """Sentences."""
