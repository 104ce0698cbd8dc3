"""What the operator's console is told."""

from collections.abc import Callable

from ...protocol.status import Cap, Clock, Status, TrialRow
from ...retrieval.words import name_of
from ..engine.ledger import Ledger, Trial
from ..results import accuracy
from ..store.session import Session
from .diagnostics import Diagnostics
from .recording import LiveRecording

ROWS = 12
NO_SCENE = "No headset or scene is connected. Open the scene's link, or pair a headset."


def status(
    session: Session,
    recording: LiveRecording,
    ledger: Ledger,
    diagnostics: Diagnostics,
    clocks: tuple[Clock, ...],
    cap: Cap,
    row: Callable[[Trial], TrialRow],
) -> Status:
    health, description = recording.recorder.health(), recording.description
    problems = diagnostics.problems()
    if not clocks and not recording.follows_markers:
        problems.append(NO_SCENE)
    if health.receiving:
        problems += cap.problems
    recorded = {
        "receiving": health.receiving,
        "effective_rate_hz": cap.stream.effective_rate_hz or health.effective_rate_hz or None,
        "recorded_s": health.samples / description.rate_hz,
        "gaps": health.gaps,
    }
    choice, blind = session.manifest.plan.choice, session.manifest.plan.blind
    return Status(
        participant=session.manifest.participant,
        session=session.id,
        stream=cap.stream.model_copy(update=recorded),
        clocks=clocks,
        channels=cap.channels,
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
