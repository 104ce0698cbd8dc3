"""Everything that happens in a session. Each event is one line of its log.

These are stored for good, so none is a message of the socket, which may change.
"""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from ...decoder.settings import AdaptationSettings, DecoderSettings
from .plan import Prior
from .record import Record

Purpose = Literal["rest-open", "rest-closed", "practice", "calibration", "see", "cued", "free", "marker"]


class Moment(Record):
    """A time, placed on the recording."""

    time_s: float
    """On the amplifier's clock, with the display and amplifier lags allowed for."""
    uncertainty_s: float
    part: int
    """Which of the session's XDF files."""
    arrived_at: int
    """How many samples that file held when we learnt of it, which tells apart two segments of a clock that reset."""
    timed_by: str | None = None
    """For a frame, what the scene said that it took the time from: `prediction`, `frame` or `estimate`."""


class ModelSpec(Record):
    """All that a model is a function of."""

    calibration: int
    catalogue: str
    decoder: DecoderSettings
    adaptation: AdaptationSettings
    days: tuple[str, ...] = ()
    """The days of re-alignment, oldest first. The model decodes the last, or else the day of calibration."""
    excluded: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    """The replay buffer: the names of its entries, in the order heard."""


class DecidedClaim(Record):
    """The most specific thing that a decision stands behind: a kind, or one concept."""

    name: str
    """In English, with its article."""
    probability: float
    chance: float
    coherence: float
    example: str
    """The likeliest concept that it holds."""
    roots: tuple[str, ...] | None
    """For a kind, what belongs to it, as `kinds.belongs` takes it. None for the concept `example` alone."""


class Decision(Record):
    model: str
    mask: tuple[str, ...]
    """The channels left out."""
    ranking: tuple[str, ...]
    probabilities: tuple[float, ...]
    """Of each concept in `ranking`."""
    confidence: float
    chance: float
    """The probability of the first of `ranking` with no EEG."""
    claim: DecidedClaim | None = None
    """None for fog."""


class ShownConcept(Record):
    concept: str
    name: str
    probability: float
    picture: str


class ShownKind(Record):
    name: str
    probability: float


class ShownClaim(Record):
    name: str
    probability: float
    chance: float
    example: str | None
    rivals: tuple[ShownKind, ...]
    roots: tuple[str, ...] | None = None


class ShownGuess(Record):
    """What a cloud showed. The protocol's `Guess` explains the fields."""

    trial: int
    hypotheses: tuple[ShownConcept, ...]
    confidence: float
    coherence: float
    kind: ShownKind | None
    repeats: int
    claim: ShownClaim | None = None


class Opened(Record):
    """The program started on this session, for the first time or after a stop."""

    type: Literal["opened"] = "opened"
    part: int
    at: str
    version: str


class Displayed(Record):
    type: Literal["shown"] = "shown"
    step: int
    moment: Moment


class Elapsed(Record):
    type: Literal["elapsed"] = "elapsed"
    step: int


class Pressed(Record):
    type: Literal["pressed"] = "pressed"
    step: int
    moment: Moment


class Dropped(Record):
    """The participant left an object: a cloud without a word, or a wrong one without the retries."""

    type: Literal["dropped"] = "dropped"
    step: int


class Told(Prior):
    """What the participant is told to imagine from now on, which is the prior of later trials."""

    type: Literal["told"] = "told"


class Marked(Record):
    """A marker stream announced a trial."""

    type: Literal["marked"] = "marked"
    concept: str | None
    moment: Moment


class Interrupted(Record):
    """The scene that drives the session was hidden, slept or went away."""

    type: Literal["interrupted"] = "interrupted"


class MissedCue(Record):
    """The cue must be shown again: the participant said so, or the scene went away after it."""

    type: Literal["missed"] = "missed"


class Signal(Record):
    """EEG stopped arriving, or came back."""

    type: Literal["signal"] = "signal"
    receiving: bool


class Delayed(Record):
    """A trial's samples are in, but the model that must decode them is still being fitted."""

    type: Literal["delayed"] = "delayed"


class Measured(Record):
    """A trial's samples are in."""

    type: Literal["measured"] = "measured"
    trial: int
    start: int
    stop: int
    rejected: str | None
    dead: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    alpha_ratio: float | None = None
    decision: Decision | None = None
    guess: ShownGuess | None = None
    """What was shown."""
    sham_of: int | None = None
    """In a sham trial, the trial whose guess that was. The decision is still this trial's own."""
    late: bool = False
    """True if the program had fallen behind, so that the result is no longer news."""


class Blocked(Record):
    """The operator blocked a picture, or took that back."""

    type: Literal["blocked"] = "blocked"
    picture: str
    trial: int | None
    guess: ShownGuess | None
    """That of the trial on display, illustrated without the pictures that are now blocked."""
    blocked: bool = True


class Spoke(Record):
    type: Literal["spoke"] = "spoke"
    trial: int


class Misheard(Record):
    type: Literal["misheard"] = "misheard"
    trial: int
    reason: str
    cause: Literal["unclear", "no-object", "typed", "no-speech"] = "unclear"


class Judged(Record):
    """What was imagined is known. A second one for the same trial is a correction."""

    type: Literal["judged"] = "judged"
    trial: int
    heard: str
    by: Literal["voice", "scene", "operator"]
    concept: str | None
    """What the word names or, if the catalogue lacks that, what it was taken as: a dog for a poodle."""
    sense: str
    similarity: float | None
    """The cosine between truth and hypothesis. None where there is no truth for the word."""
    matches: bool
    picture: str | None
    """A picture of the spoken concept."""
    painted: tuple[float, ...] | None = None
    """The truth vector, if a text-to-image model made it."""
    in_claim: bool | None = None
    """Whether the claim holds the word. None for fog, and for a word too wide to tell."""

    @property
    def verdict(self) -> Literal["right", "right kind", "wrong"] | None:
        """None where the word could not be judged."""
        if self.matches or self.in_claim:
            return "right" if self.matches else "right kind"
        return None if self.similarity is None and self.in_claim is None else "wrong"


class Retracted(Record):
    type: Literal["retracted"] = "retracted"
    trial: int


class ModelChanged(Record):
    type: Literal["model"] = "model"
    identity: str
    spec: ModelSpec
    reason: str


class Fitted(Record):
    """The agenda's fitting is over, for better or worse."""

    type: Literal["fitted"] = "fitted"
    outcome: str


class Rated(Record):
    type: Literal["rate"] = "rate"
    trial: int
    vividness: int


class Chosen(Record):
    """The demo's visitor said what the simulated participant imagines next."""

    type: Literal["choose"] = "choose"
    concept: str | None
    autoplay: bool
    name: str | None = None
    refusal: str | None = None
    """The key of a sentence that says why the visitor's word changed nothing."""


class Controlled(Record):
    type: Literal["control"] = "control"
    action: Literal["start", "pause", "skip", "fit", "end"]


class Excluded(Record):
    type: Literal["exclude"] = "exclude"
    channel: str
    excluded: bool


class Noted(Record):
    type: Literal["note"] = "note"
    text: str
    at: str | None = None


class Began(Record):
    """The engine started a trial."""

    type: Literal["began"] = "began"
    trial: int
    purpose: Purpose
    onset: Moment
    window_s: tuple[float, float]
    cue: str | None = None
    """The concept, where it was fixed before any feedback."""
    cue_onset: Moment | None = None
    picture: str | None = None
    """In a viewing trial, the key of the picture. Its `cue` is that picture's concept, and no word was shown."""
    block: int | None = None
    builds_on: tuple[int, ...] = ()
    """Earlier imaginings of the same object, whose evidence adds to this one's."""
    retry: int = 0
    """Above 0, the word was already known."""
    sham: bool = False


class Abandoned(Record):
    """The engine gave a trial up before its samples were in."""

    type: Literal["abandoned"] = "abandoned"
    trial: int
    reason: str


class Instructed(Record):
    """The engine gave the participant an instruction, in these words."""

    type: Literal["instructed"] = "instructed"
    text: str


Input = (
    (Opened | Displayed | Elapsed | Pressed | Marked | Interrupted | MissedCue | Signal | Delayed | Measured | Blocked)
    | (Spoke | Misheard | Judged | Retracted | ModelChanged | Fitted)
    | (Dropped | Told | Rated | Chosen | Controlled | Excluded | Noted)
)
Output = Began | Abandoned | Instructed
Event = Input | Output
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])
