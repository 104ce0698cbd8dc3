"""A session's trials as a table, for exports and for a lab's own analysis."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isclose

from ..engine.ledger import Trial
from ..offline.replay import TOLERANCE, replay
from ..runs import Run
from ..store.session import Session

COLUMNS = {
    "trial": "The trial's number in its session. Rests are numbered too, and have no row.",
    "run": "Which of the session's recordings holds it, from 1. A session has one more for each time it was resumed.",
    "onset_s": "When the blackout or the picture began, in seconds from the start of that recording, lags allowed for.",
    "duration_s": "How long that lasted, in seconds.",
    "cue_s": "When the cue appeared, in seconds from the onset.",
    "condition": "practice, calibration, see (a picture was viewed), cued, free, or marker (another program began it).",
    "first_attempt": "False for a repeat, or a retry after the word was known.",
    "sham": "Whether another trial's cloud was shown.",
    "block": "The block that it was planned in, from 0.",
    "truth": "The id of the cue or, without one, of the word that was said after the cloud was seen.",
    "truth_name": "The truth's name, in English.",
    "picture": "The key of the picture in a viewing trial.",
    "rank": "The truth's place in the trial's own ranking, from 1.",
    "candidates": "How many concepts were ranked.",
    "guess": "The id of the trial's own first hypothesis.",
    "guess_name": "The guess's name, in English.",
    "confidence": "The guess's probability.",
    "shown": "The id of the concept that was displayed.",
    "spoken": "The id of the concept that was said or typed.",
    "accepted": "Whether the cloud turned solid.",
    "vividness": "The participant's rating, from 1 (no image) to 5 (like seeing).",
    "rejection": "Why the trial cannot be used.",
    "flags": "What was noticed in it, such as blink or gap, with spaces between.",
}


@dataclass(frozen=True)
class Place:
    """Where a trial lies in its session's recordings."""

    run: int
    onset_s: float
    duration_s: float
    cue_s: float | None
    fault: str | None


def places_in(run: Run, number: int) -> dict[int, Place]:
    events = ((trial.logged.number, trial.event, trial.epoch.fault) for trial in run.trials if trial.logged)
    return {trial: Place(number, each.onset_s, each.duration_s, each.cue_s, fault) for trial, each, fault in events}


def rows_of(session: Session, places: Mapping[int, Place]) -> list[dict[str, object]]:
    """Return a row of `COLUMNS` for each trial. None stands for what a trial does not have."""
    manifest, trials = session.manifest, session.ledger().trials
    rankings = {trial.number: trial.decision.ranking for trial in trials if trial.decision}
    offered = {trial.number: (trial.told or manifest.plan).candidates for trial in trials if trial.decision}
    # The log holds only the head of each ranking. A replay gives the rest, unless damage has made it another.
    lacking = any(trials[n].truth in offered[n] and trials[n].truth not in ranking for n, ranking in rankings.items())
    if lacking and not manifest.settings.decoder.is_own:
        again = replay(session, manifest.settings, ranking_length=None)
        rankings |= {
            each.now.trial: (*each.then.ranking, *(c for c in each.now.ranking if c not in each.then.ranking))
            for each in again
            if isclose(each.then.confidence, each.now.confidence, rel_tol=TOLERANCE)
        }

    def row(trial: Trial) -> dict[str, object]:
        place, decision, ranking = places.get(trial.number), trial.decision, rankings.get(trial.number, ())
        placed = place if place and not place.fault else None
        return {
            "trial": trial.number,
            "run": place and place.run,
            "onset_s": placed and placed.onset_s,
            "duration_s": placed and placed.duration_s,
            "cue_s": placed.cue_s if placed and trial.began.cue_onset else None,
            "condition": trial.began.purpose,
            "first_attempt": trial.first_attempt,
            "sham": trial.sham,
            "block": trial.began.block,
            "truth": trial.truth,
            "truth_name": trial.truth and manifest.catalogue.name(trial.truth),
            "picture": trial.began.picture,
            "rank": ranking.index(trial.truth) + 1 if trial.truth in ranking else None,
            "candidates": len(offered.get(trial.number, ())) or None,
            "guess": decision and decision.ranking[0],
            "guess_name": decision and manifest.catalogue.name(decision.ranking[0]),
            "confidence": decision and round(decision.confidence, 6),
            "shown": trial.guess and trial.guess.hypotheses[0].concept,
            "spoken": trial.word and trial.word.concept,
            "accepted": trial.word and trial.word.matches,
            "vividness": trial.vividness,
            "rejection": trial.rejected or (place.fault if place else "The program stopped."),
            "flags": " ".join(trial.measured.flags if trial.measured else ()) or None,
        }

    return [row(trial) for trial in trials if not trial.began.purpose.startswith("rest")]
