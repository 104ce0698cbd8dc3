"""How a session is run."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ..base.section import Section

Seconds = Annotated[float, Field(gt=0, le=120)]
MIN_GAP_S = 1.5


class SessionSettings(Section):
    blackout_s: Annotated[float, Field(ge=1, le=30)] = 4.0
    """How long the world stays black. `decoder.window_s` must end within it."""
    eyes: Literal["open", "closed"] = "open"
    """The one instruction about the eyes during the blackout."""
    retries: Annotated[int, Field(ge=0, le=10)] = 2
    """Further attempts after a wrong guess, before the spoken object is shown as given."""
    hypotheses: Annotated[int, Field(ge=1, le=5)] = 3
    """How many hypotheses, the claim's and its rivals', share the particles."""
    kind_probability: Annotated[float, Field(gt=0.5, lt=1)] = 0.7
    """How probable a narrower claim ("a mammal", "a dog") must be to replace a wider one that rose further."""
    markers: str | None = None
    """The name or source id of an LSL marker stream whose markers start trials."""
    publish_markers: bool = True
    """Publish events as an LSL marker stream, for LabRecorder. Spoken words are never published."""


class CalibrationSettings(Section):
    anchors: Annotated[int, Field(ge=2, le=200)] | tuple[str, ...] = 10
    """How many anchors to choose from the catalogue, or a list of words or wnids."""
    blocks: Annotated[int, Field(ge=2, le=200)] = 12
    """Each block holds every anchor once."""
    viewing_blocks: Annotated[int, Field(ge=0, le=200)] = 0
    """Further blocks, in which each anchor's picture is looked at. They serve research, and never train the decoder."""
    start_from: Literal["everyone"] | tuple[str, ...] = ()
    """The participants to start from, or "everyone" so far who consents to sharing. A study keeps to its own."""
    blocks_between_breaks: Annotated[int, Field(ge=1)] = 4
    practice_trials: Annotated[int, Field(ge=0, le=50)] = 3
    rest_open_s: Annotated[float, Field(ge=20, le=120)] = 60.0
    """Eyes-open rest, which aligns the day. A returning participant gives the same."""
    rest_closed_s: Annotated[float, Field(ge=5, le=120)] = 30.0
    preview_s: Seconds = 4.0
    """How long each anchor's pictures are shown beforehand."""
    cue_s: Seconds = 1.0
    gap_s: tuple[Seconds, Seconds] = (MIN_GAP_S, 2.5)
    """The range of the blank between the cue and the call to press, and before the picture of a viewing trial."""
    vividness: bool = False
    """Ask for a vividness rating after each trial of a calibration or a study, before any cloud is shown."""

    @model_validator(mode="after")
    def _gap_outlasts_reading(self) -> Self:
        if not MIN_GAP_S <= self.gap_s[0] <= self.gap_s[1]:
            raise ValueError(f"gap_s must rise from at least {MIN_GAP_S} s, or reading the cue would be decoded")
        return self


class StudySettings(Section):
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$")] | None = None
    """With a name, a live session runs the trials planned here, and belongs to that study."""
    authors: tuple[str, ...] = ()
    """Who an export names as its authors."""
    candidates: Literal["all", "mostly-anchors", "anchors"] | tuple[str, ...] = "anchors"
    """What the decoder chooses among: "all", "mostly-anchors", "anchors", or a list of words or wnids."""
    trials: Annotated[int, Field(ge=1, le=5000)] = 60
    """Live trials in a session."""
    cued_share: Annotated[float, Field(ge=0, le=1)] = 0.67
    """The share of them whose target is given. Only these can show that there is a signal."""
    sham_share: Annotated[float, Field(ge=0, le=0.4)] = 0.2
    """The share of them that show the cloud of another trial."""
    trials_between_breaks: Annotated[int, Field(ge=1)] = 20
    seed: Annotated[int, Field(ge=0)] = 0
    """With the participant's id and the number of their session, it fixes the order of all trials."""
