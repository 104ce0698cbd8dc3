"""The state of the scene. Each message is a whole snapshot, so a client that reconnects needs nothing else."""

from typing import Literal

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
    """The most specific kind of thing that is probably right."""

    name: str
    probability: Probability


class Guess(Message):
    trial: Count
    hypotheses: tuple[Hypothesis, ...]
    """Best first."""
    confidence: Probability
    """The probability that the first hypothesis is right."""
    coherence: Probability
    """How far the cloud condenses: confidence, rescaled so that chance is 0."""
    kind: Kind | None
    repeats: Count
    """How many imaginings the guess rests on."""


class Verdict(Message):
    trial: Count
    outcome: Literal["solid", "dissolve", "given", "unknown"]
    """`given` shows the spoken object after the retries ran out. `unknown`: the catalogue lacks the word."""
    heard: str
    sense: str
    """The meaning that the word was taken in."""
    picture: str | None
    """The key of the picture, and of the solid, to show. Null unless the outcome is `solid` or `given`."""


class Candidates(Message):
    count: Count
    chance: Probability
    names: tuple[str, ...]
    """Empty when the choice is the whole catalogue."""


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


class State(Message):
    type: Literal["state"] = "state"
    step: Count
    """Changes when the phase does. Answer each new step with `shown`."""
    mode: Literal["calibration", "live", "replay"]
    phase: Phase
    simulated: bool
    """When true, the client says so at all times outside the blackout."""
    language: str = "en"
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
    """Whether the microphone is wanted now."""
    can_type: bool = False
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
