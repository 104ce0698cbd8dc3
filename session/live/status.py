"""What the operator's console is told."""

from collections.abc import Callable

from ...protocol.status import Cap, Clock, Status, TrialRow
from ...retrieval.language.kinds import belongs
from ..engine.ledger import Ledger, Trial
from ..results import Result, accuracy, claim_accuracy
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
    blind = session.manifest.plan.blind
    answered = (trial for trial in ledger.trials if trial.decision and trial.truth and trial.first_attempt)
    results = [] if blind else [Result.logged(session.id, trial, session.manifest.simulated) for trial in answered]
    return Status(
        participant=session.manifest.participant,
        session=session.id,
        stream=cap.stream.model_copy(update=recorded),
        clocks=clocks,
        channels=cap.channels,
        accuracy=accuracy(results),
        claims=claim_accuracy(results),
        stages=tuple(stage for stage in diagnostics.stages() if not (blind and stage.name == "learning")),
        trials=tuple(map(row, reversed(ledger.trials[-ROWS:]))),
        problems=tuple(problems),
    )


def trial_row(trial: Trial, name_of: Callable[[str], str]) -> TrialRow:
    began, word, guess = trial.began, trial.word, trial.guess
    marks = ["fog"] * bool(guess and not guess.claim)
    marks += ["retry"] * bool(began.retry) + ["repeat"] * bool(began.builds_on)
    return TrialRow(
        trial=trial.number,
        guess=guess and (guess.kind or guess.hypotheses[0]).name,
        confidence=guess and (guess.kind or guess.hypotheses[0]).probability,
        word=word.heard if word else began.cue and name_of(began.cue),
        outcome=", ".join((_outcome(trial), *marks, *(trial.measured.flags if trial.measured else ()))),
        correctable=False,
    )


def _outcome(trial: Trial) -> str:
    if not trial.accepted:
        return f"rejected: {trial.rejected}" if trial.rejected else "under way"
    if trial.decision is None:
        return trial.began.purpose
    if trial.word and not trial.began.cue:
        return trial.word.verdict or "word not in the catalogue"
    if trial.truth is None or (guess := trial.guess) is None:
        return "no word"
    # By what was shown, since the decision would show up a sham.
    if belongs(trial.truth, [guess.hypotheses[0].concept]):
        return "right"
    return "right kind" if guess.claim and belongs(trial.truth, guess.claim.roots or ()) else "wrong"
