"""The state of the scene. Each message is a whole snapshot, so a client that reconnects needs nothing else."""

from typing import Literal

from pydantic import Field

from ..base.languages import own_table
from .message import Count, Message, Probability

Phase = Literal[
    "waiting",
    "instruction",
    "rest-open",
    "rest-closed",
    "preview",
    "cue",
    "gap",
    "ready",
    "imagine",
    "rating",
    "break",
    "fitting",
    "cloud",
    "listening",
    "verdict",
    "paused",
    "finished",
]


class Hypothesis(Message):
    concept: str
    name: str
    probability: Probability
    picture: str
    """The key of the picture that the search found for it."""


class Kind(Message):
    name: str
    """With its article: "an animal"."""
    probability: Probability


class Claim(Message):
    """The most specific thing that the cloud stands behind."""

    name: str
    """With its article: "an animal", or "a dog"."""
    probability: Probability
    chance: Probability
    """Its probability with no EEG."""
    example: str | None
    """For a kind, the first hypothesis with its article. It is no more than an example. Null for a concept."""
    rivals: tuple[Kind, ...]
    """What each further hypothesis stands for: another kind, or itself."""


class Guess(Message):
    trial: Count
    hypotheses: tuple[Hypothesis, ...]
    """The concept that best stands for the claim, and then one for each rival."""
    confidence: Probability
    """The probability that the first hypothesis is right."""
    coherence: Probability
    """How far the cloud condenses: how far the claim's probability has risen from its chance towards 1."""
    kind: Kind | None
    """The claim, if that is a kind."""
    repeats: Count
    """How many imaginings the guess rests on."""
    claim: Claim | None = None
    """Null for fog."""


class Verdict(Message):
    trial: Count
    outcome: Literal["solid", "dissolve", "given", "unknown"]
    """`given` shows the spoken object, though it was not decoded. `unknown`: the catalogue cannot show the word."""
    heard: str
    sense: str
    """The meaning that the word was taken in."""
    picture: str | None
    """The key of the picture, and of the solid, to show. Null unless the outcome is `solid` or `given`."""
    right_kind: bool = False
    """The claim was a kind that holds the word. The cloud does not scatter: if `given`, it flows into the object."""


class Candidates(Message):
    count: Count
    chance: Probability
    """How often the best guess without EEG would be right."""
    names: tuple[str, ...]
    """Empty when the choice is the whole catalogue."""
    favoured: tuple[str, ...] = ()
    """The names of those that the participant was told to keep to, mostly."""


class Progress(Message):
    done: Count
    total: Count


class Option(Message):
    concept: str
    name: str


class Demo(Message):
    """What a visitor can ask of the simulated participant."""

    options: tuple[Option, ...]
    chosen: str | None
    autoplay: bool
    anchors_only: bool = False
    """Whether the decoder chooses among the ten that it was calibrated on, instead of the whole catalogue."""


class State(Message):
    type: Literal["state"] = "state"
    step: Count
    """Changes when the phase does. Answer each new step with `shown`."""
    mode: Literal["calibration", "live", "replay"]
    phase: Phase
    simulated: bool
    """When true, the client says so at all times outside the blackout."""
    language: str = "en"
    captions: dict[str, str] = Field(
        default_factory=lambda fields: own_table(fields["language"])["captions"],
        exclude_if=lambda captions: not captions,
    )
    """A lab's own wording, which takes the place of the client's. It is absent if there is none."""
    prompt: str
    """What to do now, in that language. It names no button: the client adds the one for `action`."""
    notice: str | None = None
    """Why something did not go as expected."""
    action: Literal["imagine", "continue"] | None = None
    """What the A button does. For `imagine` the client goes black at once, without waiting for the server."""
    blackout_s: float
    """How long the client stays black, by its own clock, before it sounds the tone."""
    duration_s: float | None = None
    """How long this step lasts, if it ends by itself."""
    trial: Count | None = None
    """The trial that a `word`, a `rate` or audio belongs to."""
    can_speak: bool = False
    """Whether the microphone is wanted now. In the demo, with no `can_type`, speech chooses what to imagine."""
    can_type: bool = False
    can_drop: bool = False
    """Whether the participant may leave this object, with `drop`, and start afresh."""
    undoable: Count | None = None
    """The trial whose word the participant may still correct or, in the phase `listening`, withdraw."""
    can_miss: bool = False
    """Whether the participant may ask for the cue again, with `missed`."""
    cue: str | None = None
    """The word to show, in the phases `preview` and `cue`. A `preview` without one is a viewing trial."""
    pictures: tuple[str, ...] = ()
    """Keys of the pictures to show, in the phase `preview`. In a viewing trial, `shown` waits for its picture."""
    progress: Progress | None = None
    candidates: Candidates | None = None
    guess: Guess | None = None
    verdict: Verdict | None = None
    demo: Demo | None = None
    patch: bool | None = None
    """Not null while lag is measured. Show only black and, if true, a white patch in the middle of each eye."""
