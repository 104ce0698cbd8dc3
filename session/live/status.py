"""What the operator's console is told."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from ...acquisition.channels.layout import scalp_xy
from ...acquisition.channels.quality import channel_quality
from ...protocol.status import Channel, Clock, Status, Stream, Traces, TrialRow
from ...retrieval.words import name_of
from ..engine.ledger import Ledger, Trial
from ..results import accuracy
from ..store.session import Session
from .diagnostics import Diagnostics
from .recording import LiveRecording

QUALITY_S = 2.0
TRACE_S, TRACE_HZ = 4.0, 64
ROWS = 12
NO_SCENE = "No headset or scene is connected. Open the scene's link, or pair a headset."


def status(
    session: Session,
    recording: LiveRecording,
    ledger: Ledger,
    diagnostics: Diagnostics,
    clocks: tuple[Clock, ...],
    excluded: Collection[str],
    row: Callable[[Trial], TrialRow],
) -> Status:
    health, description = recording.recorder.health(), recording.description
    channels = _channels(recording, session.manifest.settings.amplifier.mains_hz, excluded)
    problems = diagnostics.problems()
    if not clocks and not recording.follows_markers:
        problems.append(NO_SCENE)
    if health.receiving:
        problems += _channel_problems(channels)
    choice, blind = session.manifest.plan.choice, session.manifest.plan.blind
    return Status(
        participant=session.manifest.participant,
        session=session.id,
        stream=Stream(
            name=description.name,
            receiving=health.receiving,
            nominal_rate_hz=description.rate_hz,
            effective_rate_hz=health.effective_rate_hz or None,
            recorded_s=health.samples / description.rate_hz,
            gaps=health.gaps,
        ),
        clocks=clocks,
        channels=channels,
        accuracy=accuracy(ledger.answers(), choice.chance) if choice and not blind else None,
        stages=tuple(stage for stage in diagnostics.stages() if not (blind and stage.name == "learning")),
        trials=tuple(map(row, reversed(ledger.trials[-ROWS:]))),
        problems=tuple(problems),
    )


def trial_row(trial: Trial) -> TrialRow:
    began, word = trial.began, trial.word
    marks = ["retry"] * bool(began.retry) + ["repeat"] * bool(began.builds_on)
    return TrialRow(
        trial=trial.number,
        guess=trial.guess.hypotheses[0].name if trial.guess else None,
        confidence=trial.guess.confidence if trial.guess else None,
        word=word.heard if word else began.cue and name_of(began.cue),
        outcome=", ".join((_outcome(trial), *marks, *(trial.measured.flags if trial.measured else ()))),
        correctable=False,
    )


def _outcome(trial: Trial) -> str:
    if not trial.accepted:
        return f"rejected: {trial.rejected}" if trial.rejected else "under way"
    if trial.decision is None:
        return trial.began.purpose
    if trial.word and trial.word.similarity is None:
        return "word not in the catalogue"
    if trial.truth is None:
        return "no word"
    shown = trial.guess.hypotheses[0].concept if trial.guess else None  # not the decision, which would show up a sham
    return "right" if shown == trial.truth else "wrong"


def traces(recording: LiveRecording) -> Traces | None:
    """Return the last seconds, from 1 Hz to half the display rate."""
    samples = np.nan_to_num(recording.buffer.recent(TRACE_S), posinf=0, neginf=0)
    if samples.shape[1] < round(TRACE_S * recording.description.rate_hz):
        return None
    # The transform joins the two ends, so the step between them is taken out first.
    samples = samples - np.linspace(samples[:, 0], samples[:, -1], samples.shape[1], axis=1, dtype=np.float32)
    length = round(TRACE_S * TRACE_HZ)
    spectrum = np.fft.rfft(samples, norm="forward")[:, : length // 2]
    spectrum[:, : round(TRACE_S)] = 0
    shown = np.fft.irfft(spectrum, length, norm="forward").clip(-9999, 9999).round().astype(int)
    return Traces(rate_hz=TRACE_HZ, channels=recording.layout.names, samples_uv=shown.tolist())


def _channels(recording: LiveRecording, mains_hz: float, excluded: Collection[str]) -> tuple[Channel, ...]:
    samples, rate_hz = recording.buffer.recent(QUALITY_S), recording.description.rate_hz
    if samples.shape[1] < rate_hz:
        return ()
    impedances = recording.description.impedances_kohm
    channels = []
    for quality, column in zip(
        channel_quality(samples, rate_hz, recording.layout.names, mains_hz), recording.layout.columns, strict=True
    ):
        x, y = scalp_xy(quality.name) or (None, None)
        channels.append(
            Channel(
                name=quality.name,
                x=x,
                y=y,
                problem=quality.problem,
                advice=quality.advice,
                rms_uv=float(np.nan_to_num(quality.rms_uv)),
                impedance_kohm=impedances[column] if impedances else None,
                excluded=quality.name in excluded,
            )
        )
    return tuple(channels)


def _channel_problems(channels: Sequence[Channel]) -> list[str]:
    troubled: dict[str, list[Channel]] = {}
    for channel in channels:
        if channel.problem and not channel.excluded:
            troubled.setdefault(channel.problem, []).append(channel)
    sentences = []
    for problem, group in troubled.items():
        names = ", ".join(channel.name for channel in group[:6]) + (f" and {len(group) - 6} more" * (len(group) > 6))
        sentences.append(f"{problem.capitalize()}: {names}. {group[0].advice}")
    return sentences
