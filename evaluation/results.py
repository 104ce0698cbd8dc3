"""Everything that an evaluation finds. This is also its JSON."""

from pydantic import Field

from ..controls.checks import ControlResult
from ..controls.closed_set import Categories, ClosedSet
from ..controls.scores import Finding
from ..controls.verdict import Verdict
from .claims import Claims
from .decoders import DecoderResult, Difference
from .live import Live, Reliability
from .stats.power import Needed
from .stats.retrieval import Collapse, Dependence, Retrieval
from .stats.zero_shot import ZeroShot


class DesignSummary(Finding):
    recordings: int
    stretches: int
    episodes: int
    folds: int
    held_out: str
    ties: tuple[str, ...]
    groups: tuple[tuple[str, ...], ...]
    """Only concepts of one group can be compared."""
    order: tuple[tuple[int, str], ...] = Field(exclude=True, repr=False)
    """Each trial's recording and concept."""


class EegSummary(Finding):
    channels: int
    rates_hz: tuple[float, ...]
    bands: int
    window_s: tuple[float, float]


class Uncontrolled(Finding):
    """What shuffled folds and free permutations make of a design with ties. It is shown as a warning."""

    closed_set: ClosedSet
    zero_shot: ZeroShot | None


class RetrievalExample(Finding):
    trial: int
    truth: str
    photos: tuple[int, ...]


class Searches(Finding):
    """All but `unseen` need concepts that recur."""

    unseen: Retrieval | None = None
    seen: Retrieval | None = None
    between_categories: Dependence | None = None
    within_categories: Dependence | None = None
    collapse: Collapse | None = None
    recovery: float | None = None
    """The share of the concepts whose own vector finds one of their photos."""
    examples: tuple[RetrievalExample, ...] = ()


class Vividness(Finding):
    ratings: dict[int, int]
    correlation: float | None
    """Spearman's, with the held-out probability of the truth. None if either never varies."""
    p: float | None


class TaskResult(Finding):
    task: str
    verdict: Verdict
    reasons: tuple[str, ...]
    closed_set: ClosedSet | None = None
    """The quick classifier's, which decides the verdict."""
    live_decoder: ClosedSet | None = None
    """What the decoder that drives the cloud scores on the same folds."""
    claims: Claims | None = None
    """What that decoder would have claimed on those folds, choosing among the recorded concepts."""
    decoders: dict[str, DecoderResult] = Field(default_factory=dict)
    """Those that were asked for by name, on the same folds and under the controls."""
    differences: tuple[Difference, ...] = ()
    zero_shot: ZeroShot | None = None
    needed: Needed | None = None
    """How many trials an effect of this size would need."""
    eeg: EegSummary | None = None
    trials: int = 0
    names: dict[str, str] = Field(default_factory=dict)
    design: DesignSummary | None = None
    controls: dict[str, ControlResult] = Field(default_factory=dict)
    uncontrolled: Uncontrolled | None = None
    categories: Categories | None = None
    retrieval: Searches | None = None
    reliability: Reliability | None = None
    vividness: Vividness | None = None
    eye_channels: tuple[str, ...] = ()
    scalp: dict[str, dict[str, float]] = Field(default_factory=dict)
    """By band and channel, the share of the variance in log power that the concept explains."""
    missing: dict[str, str] = Field(default_factory=dict)
    """Why a result is null."""


class SessionProtocol(Finding):
    """What a session's manifest says of how its trials were run."""

    eyes: str
    cue_s: float
    gap_s: tuple[float, float]
    window_s: tuple[float, float]


class Evaluation(TaskResult):
    """The result for imagery or, where there is none, for viewing."""

    format: int = 1
    occasion: tuple[str, ...] = Field(exclude=True)
    """Who was recorded and when, as far as the sources say."""
    simulated: bool
    sources: tuple[str, ...]
    notes: tuple[str, ...]
    rejected: dict[str, int]
    protocol: SessionProtocol | None
    subset: bool
    """Whether only some of the recorded concepts were asked for."""
    methods: str = ""
    live: Live | None
    see: TaskResult | None
    """Viewing trials, where there is imagery too."""
