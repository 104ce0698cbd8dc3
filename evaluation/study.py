"""A study's results: each person's, and the group's, in which the person is the unit of every test."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from scipy import stats

from ..base.errors import InputError
from ..base.plurals import counted
from ..configs.settings import Settings
from ..controls.checks import CONTROL_P, SIGNAL_P, TITLES
from ..controls.scores import Finding, Score
from ..controls.verdict import CAUSES
from ..retrieval.words import Vocabulary
from ..session.departures import departures_of
from ..session.store.studies import Member, members_of
from .claims import Claims
from .evaluate import SIMULATED, evaluate
from .loading import EvaluationData
from .results import Evaluation

GroupVerdict = Literal["signal", "no-signal", "confounded", "inconclusive", "too-few-people"]
CONTROLS = ("time", "before_cue", "eyes", "muscle", "remainder")
FEWEST_PEOPLE = 7
"""With fewer, flipping signs cannot reach p <= 0.01 however strong the signal."""


class Accepted(Finding):
    """Of the clouds that were answered, those whose word made them solid."""

    accepted: int
    answered: int

    @property
    def share(self) -> float:
        return self.accepted / self.answered


class PersonResult(Finding):
    participant: str
    vviq: int | None
    departures: tuple[str, ...]
    real: Accepted | None
    sham: Accepted | None
    evaluation: Evaluation

    @property
    def cued_claims(self) -> Claims | None:
        return self.evaluation.live and self.evaluation.live.cued_claims


class Effect(Finding):
    """A mean over people, its t interval within what is possible, and a one-sided test that flips each one's sign."""

    people: int
    mean: float
    low: float
    high: float
    p: float

    def __str__(self) -> str:
        return (
            f"{100 * self.mean:+.1f} points (95% interval {100 * self.low:+.1f} to {100 * self.high:+.1f}; "
            f"{self.people} people; p = {self.p:.2g})"
        )


class StudyResult(Finding):
    format: int = 1
    study: str
    verdict: GroupVerdict
    reasons: tuple[str, ...]
    simulated: bool
    above_chance: Effect | None
    """Held-out accuracy on cued trials, less chance."""
    controls: dict[str, Effect]
    """The same for each control. An artefact too weak to show in one person can still add up over a group."""
    objections: tuple[str, ...]
    """The controls that stand in the way of `signal`."""
    claims: Effect | None
    """On cued live trials, right less chance of what the cloud claimed, with fog as 0."""
    real_over_sham: Effect | None
    """The share of real clouds accepted, less that of sham ones."""
    people: tuple[PersonResult, ...]


def evaluate_study(
    study: Settings, progress: Callable[[str], None] = lambda _: None, catalogue_folder: Path | None = None
) -> StudyResult:
    (members, problems), people = members_of(study), []
    for member in members:
        progress(member.participant.id)
        try:
            people.append(_person(member, study, catalogue_folder))
        except InputError as error:
            problems.append(f"{member.participant.id} is left out: {error}")
    if not people:
        raise InputError(problems[-1])
    # Confounded people stay out: their accuracy is above chance for the wrong reason.
    tested = [person for person in people if person.evaluation.verdict in ("signal", "no-signal", "inconclusive")]
    scores = [score for person in tested if (score := person.evaluation.closed_set)]
    above = _above_chance(scores)
    shams = effect_of([person.real.share - person.sham.share for person in people if person.real and person.sham])
    cued = [person for person in tested if person.evaluation.live and person.evaluation.live.cued]
    claims = effect_of([person.cued_claims.gain if person.cued_claims else 0.0 for person in cued])
    controls = {name: effect for name in CONTROLS if (effect := _control(tested, name))}
    verdict, vetoes = group_verdict(above, controls)
    reasons = [f"{TITLES[name]} scores {controls[name]} above chance: {CAUSES[name]}" for name in vetoes]
    simulated = any(person.evaluation.simulated for person in people)
    catalogues = {session.manifest.catalogue.identity for member in members for session in member.sessions}
    return StudyResult(
        study=study.study.name or "",
        verdict=verdict,
        reasons=(
            *reasons,
            *_reasons(people, tested, above, shams, len(catalogues)),
            *[f"On cued live trials, right claims less their base rates come to {claims}."] * (claims is not None),
            *problems,
            *[SIMULATED] * simulated,
        ),
        simulated=simulated,
        above_chance=above,
        controls=controls,
        objections=tuple(vetoes),
        claims=claims,
        real_over_sham=shams,
        people=tuple(people),
    )


def group_verdict(above: Effect | None, controls: Mapping[str, Effect]) -> tuple[GroupVerdict, list[str]]:
    """Return the verdict, and the controls that stand in its way by the same rules as for one person."""
    if above is None or above.people < FEWEST_PEOPLE:
        return "too-few-people", []
    if above.p > SIGNAL_P:
        return "no-signal", []
    suspects = {name: effect for name, effect in controls.items() if name != "remainder"}
    if vetoes := [name for name, effect in suspects.items() if effect.p < CONTROL_P and effect.mean >= above.mean / 2]:
        return "confounded", vetoes
    if (left := controls.get("remainder")) and left.p > SIGNAL_P:
        return "confounded" if left.high < above.mean / 2 else "inconclusive", ["remainder"]
    return "signal", []


def _control(people: Sequence[PersonResult], name: str) -> Effect | None:
    controls = (person.evaluation.controls.get(name) for person in people)
    return _above_chance([each.score for each in controls if each and each.score])


def _above_chance(scores: Sequence[Score]) -> Effect | None:
    chance = sum(score.chance for score in scores) / max(len(scores), 1)
    return effect_of([score.accuracy - score.chance for score in scores], (-chance, 1 - chance))


def effect_of(differences: Sequence[float], possible: tuple[float, float] = (-1, 1)) -> Effect | None:
    if len(differences) < 2:
        return None
    values = np.array(differences)
    reach = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    test = stats.permutation_test(
        (values,), np.mean, permutation_type="samples", alternative="greater", n_resamples=2**16, rng=0
    )
    low, high = np.clip((values.mean() - reach, values.mean() + reach), *possible)
    return Effect(people=len(values), mean=values.mean(), low=low, high=high, p=float(test.pvalue))


def _person(member: Member, study: Settings, catalogue_folder: Path | None) -> PersonResult:
    """Everyone is analysed with the study's settings, whatever their sessions ran with."""
    catalogue = member.sessions[0].manifest.catalogue.open(catalogue_folder)
    start_s, stop_s = study.decoder.window_s
    stop_s = min(stop_s, *(session.manifest.settings.session.blackout_s for session in member.sessions))
    data = EvaluationData(study.changed("decoder", window_s=(start_s, stop_s)), Vocabulary(catalogue))
    data.add_paths([session.folder for session in member.sessions])

    def accepted(sham: bool) -> Accepted | None:
        words = [trial.word for trial in data.logged if trial.word and trial.sham == sham and trial.first_attempt]
        return Accepted(accepted=sum(word.matches for word in words), answered=len(words)) if words else None

    return PersonResult(
        participant=member.participant.id,
        vviq=member.participant.profile().vviq,
        departures=tuple(
            f"Session {number} ({session.manifest.plan.mode}): {departure}"
            for number, session in enumerate(member.sessions, start=1)
            for departure in departures_of(session, study)
        ),
        real=accepted(sham=False),
        sham=accepted(sham=True),
        evaluation=evaluate(data, catalogue),
    )


def _reasons(
    people: Sequence[PersonResult],
    tested: Sequence[PersonResult],
    above: Effect | None,
    shams: Effect | None,
    catalogues: int,
) -> list[str]:
    found = sum(person.evaluation.verdict == "signal" for person in tested)
    reasons = [f"On cued trials, held-out accuracy less chance is {above}."] if above else []
    if len(tested) < FEWEST_PEOPLE:
        reasons.append(f"The group test needs {FEWEST_PEOPLE} people with a valid result, and has {len(tested)}.")
    reasons.append(
        f"{found} of {counted(len(tested), 'person', 'people')} showed a signal of their own, where chance would give "
        f"{SIGNAL_P * len(tested):.2f}."
    )
    if others := [f"{person.participant} ({person.evaluation.verdict})" for person in people if person not in tested]:
        reasons.append(f"Left out of the group test: {', '.join(others)}.")
    if shams:
        reasons.append(f"Acceptance of real clouds less that of sham ones is {shams}. It does not decide the verdict.")
    if departing := [person.participant for person in people if person.departures]:
        reasons.append(f"Flagged, for sessions that depart from the study file: {', '.join(departing)}.")
    if catalogues > 1:
        reasons.append(f"Flagged: the sessions used {catalogues} different catalogues.")
    return reasons
