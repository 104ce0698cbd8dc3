"""Text messages from a client to the server. `time_s` is always on the clock that the client answers pings with."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from .day import DayRequest
from .message import Count, Message

Text = Annotated[str, Field(min_length=1, max_length=200)]
TimedBy = Literal["prediction", "frame", "estimate"]
"""The headset's predicted display time, the time at which the frame was begun, or that plus a fixed delay."""


class Hello(Message):
    """The first message. The token decides the client's role."""

    type: Literal["hello"] = "hello"
    protocol: int
    token: Text
    clock: Literal["own", "amplifier"] = "own"
    """`amplifier` is for a client whose times are already on the EEG stream's clock, such as the simulator."""


class Pong(Message):
    """The answer to a ping, sent at once."""

    type: Literal["pong"] = "pong"
    id: Count
    time_s: float


class Shown(Message):
    """The first frame of a step was displayed. A step's `duration_s` counts from here."""

    type: Literal["shown"] = "shown"
    step: Count
    time_s: float
    timed_by: TimedBy | None = None


class Press(Message):
    """The A button. Where the state's `action` is `imagine`, `time_s` is the display time of the first black frame."""

    type: Literal["press"] = "press"
    step: Count
    time_s: float
    timed_by: TimedBy | None = None


class Drop(Message):
    """Where the state has `can_drop`: put the cloud aside, or go on without the retries."""

    type: Literal["drop"] = "drop"
    step: Count


class Interrupt(Message):
    """The scene lost focus or visibility, so a trial under way cannot be trusted."""

    type: Literal["interrupt"] = "interrupt"


class Missed(Message):
    """The participant missed the cue, or forgot it. It is shown again."""

    type: Literal["missed"] = "missed"
    step: Count


class Word(Message):
    """What was imagined, typed in place of speech."""

    type: Literal["word"] = "word"
    trial: Count
    text: Text


class Correct(Message):
    """Replace the word of a trial or, with null, take it back. The scene may do so for the latest word only."""

    type: Literal["correct"] = "correct"
    trial: Count
    text: Text | None


class Rate(Message):
    """How vivid the image was, from 1 (none) to 5 (like seeing)."""

    type: Literal["rate"] = "rate"
    trial: Count
    vividness: Annotated[int, Field(ge=1, le=5)]


class Choose(Message):
    """In the demo: what the simulated participant imagines next, and whether it plays by itself."""

    type: Literal["choose"] = "choose"
    concept: Text | None
    autoplay: bool
    text: Text | None = None
    """A word for anything in the catalogue, in place of `concept`."""
    anchors_only: bool | None = None
    """Switch between the anchors and the whole catalogue."""


class Control(Message):
    """Operator only. `start` also resumes after a pause or a break. `fit` ends a calibration's trials early."""

    type: Literal["control"] = "control"
    action: Literal["start", "pause", "skip", "fit", "end"]
    step: Count | None = None
    """The step that a `start` or a `skip` is meant for. In any other it is ignored."""


class Exclude(Message):
    """Operator only: decode without a channel, or with it again. It is recorded either way."""

    type: Literal["exclude"] = "exclude"
    channel: Text
    excluded: bool


class Baseline(Message):
    """Operator only: keep the cap's last seconds as headset off, to compare with, or forget them."""

    type: Literal["baseline"] = "baseline"
    keep: bool


class Block(Message):
    """Operator only: hide a picture now, and never show it again; or take that back."""

    type: Literal["block"] = "block"
    picture: Text
    blocked: bool = True


class Tell(Message):
    """Operator only: what the participant has been told to imagine, from the next trial on."""

    type: Literal["tell"] = "tell"
    told: Literal["anything", "mostly-anchors", "anchors", "these"]
    words: Annotated[tuple[Text, ...], Field(max_length=1000)] = ()
    """For `these`: two or more words or wnids."""


class Note(Message):
    """Operator only: a remark for the session's log."""

    type: Literal["note"] = "note"
    text: Annotated[str, Field(min_length=1, max_length=2000)]


OperatorOnly = Control | Exclude | Baseline | Block | Tell | Note | DayRequest
ClientMessage = Hello | Pong | Shown | Press | Drop | Interrupt | Missed | Word | Correct | Rate | Choose | OperatorOnly
CLIENT_MESSAGE: TypeAdapter[ClientMessage] = TypeAdapter(Annotated[ClientMessage, Field(discriminator="type")])
