"""A study's results: each person's, and the group's, in which the person is the unit of every test."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from ..base.errors import InputError
from ..base.plurals import counted
from ..configs.settings import Settings
from ..controls.checks import SIGNAL_P, TITLES
from ..controls.scores import Finding
from ..controls.verdict import CAUSES
from ..retrieval.catalogue import Catalogue
from ..retrieval.words import Vocabulary
from ..session.export.derived import STUDY, Enrolled, ExportedStudy
from ..session.export.summary import summaries_of
from ..session.export.writing import enrolled
from ..session.store.studies import members_of
from ..session.trials import vectors_for
from .claims import Claims
from .decoders import Difference
from .evaluate import SIMULATED, SUBSET, evaluate
from .group import (
    Effect,
    GroupVerdict,
    ZeroShotVerdict,
    above_chance,
    effect_of,
    group_verdict,
    mean_differences,
    zero_shot_effect,
    zero_shot_verdict,
)
from .loading import EvaluationData
from .methods import methods_of
from .results import Evaluation
from .stats.power import FEWEST_PEOPLE, Needed, people_needed

CONTROLS = ("time", "before_cue", "eyes", "muscle", "remainder")
ZERO_SHOT = {
    "extends": "so the map extends to concepts that it was not fitted to",
    "no-evidence": "which is no evidence that the map extends to concepts that it was not fitted to",
    "not-tested": f"but a test needs {FEWEST_PEOPLE} people",
}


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
    zero_shot: Effect | None
    """Leave-pair-out by trial, less 50%."""
    zero_shot_verdict: ZeroShotVerdict
    needed: Needed | None
    """How many people an effect of this size would need."""
    differences: tuple[Difference, ...]
    """Between the decoders that were asked for, over people."""
    claims: Effect | None
    """On cued live trials, right less chance of what the cloud claimed, with fog as 0."""
    real_over_sham: Effect | None
    """The share of real clouds accepted, less that of sham ones."""
    methods: str
    people: tuple[PersonResult, ...]


def evaluate_study(
    study: Settings | Path,
    progress: Callable[[str], None] = lambda _: None,
    catalogue_folder: Path | None = None,
    concepts: Sequence[str] = (),
    decoders: Sequence[str] = (),
) -> StudyResult:
    """Take a study's settings, for its people in the data folder, or the folder of its export."""
    study, members, problems = _exported(study) if isinstance(study, Path) else _stored(study)
    people, encoders = list[PersonResult](), dict[str, None]()
    for member in members:
        progress(member.participant)
        try:
            catalogue = vectors_for([Path(member.sessions[0])], catalogue_folder)
            people.append(_person(member, study, catalogue, concepts, decoders))
            encoders[catalogue.encoder.model] = None
        except InputError as error:
            problems.append(f"{member.participant} is left out: {error}")
    if not people:
        raise InputError(problems[-1])
    # Confounded people stay out: their accuracy is above chance for the wrong reason.
    tested = [person for person in people if person.evaluation.verdict in ("signal", "no-signal", "inconclusive")]
    scores = [score for person in tested if (score := person.evaluation.closed_set)]
    above = above_chance(scores)
    shams = effect_of([person.real.share - person.sham.share for person in people if person.real and person.sham])
    cued = [person for person in tested if person.evaluation.live and person.evaluation.live.cued]
    claims = effect_of([person.cued_claims.gain if person.cued_claims else 0.0 for person in cued])
    controls = {name: effect for name in CONTROLS if (effect := _control(tested, name))}
    verdict, vetoes = group_verdict(above, controls)
    reasons = [f"{TITLES[name]} scores {controls[name]} above chance: {CAUSES[name]}" for name in vetoes]
    simulated = any(person.evaluation.simulated for person in people)
    catalogues = {identity for member in members for identity in member.catalogues}
    zero = zero_shot_effect([score for person in tested if (score := person.evaluation.zero_shot)])
    extends = zero_shot_verdict(zero, verdict)
    gains = [score.accuracy - score.chance for score in scores]
    needed = above and people_needed(above.mean, above.low, float(np.std(gains, ddof=1)))
    compared = mean_differences([person.evaluation.differences for person in tested])
    return StudyResult(
        study=study.study.name or "",
        verdict=verdict,
        reasons=(
            *reasons,
            *_reasons(people, tested, above, shams, len(catalogues)),
            *[f"Zero-shot: leave-pair-out less chance is {zero}, {ZERO_SHOT[extends]}."] * (zero is not None),
            *(f"Over people, {difference}." for difference in compared),
            *[str(needed)] * (needed is not None),
            *[SUBSET] * bool(concepts),
            *[f"On cued live trials, right claims less their base rates come to {claims}."] * (claims is not None),
            *problems,
            *[SIMULATED] * simulated,
        ),
        simulated=simulated,
        above_chance=above,
        controls=controls,
        objections=tuple(vetoes),
        zero_shot=zero,
        zero_shot_verdict=extends,
        needed=needed,
        differences=compared,
        methods=methods_of(
            [each.evaluation for each in people],
            " or ".join(encoders),
            _group_methods(len(tested), zero) or "The group was too small to be tested.",
        ),
        claims=claims,
        real_over_sham=shams,
        people=tuple(people),
    )


def _control(people: Sequence[PersonResult], name: str) -> Effect | None:
    controls = (person.evaluation.controls.get(name) for person in people)
    return above_chance([each.score for each in controls if each and each.score])


def _stored(study: Settings) -> tuple[Settings, list[Enrolled], list[str]]:
    members, problems = members_of(study)
    return study, [enrolled(member, study) for member in members], problems


def _exported(root: Path) -> tuple[Settings, list[Enrolled], list[str]]:
    study = ExportedStudy.load(root / STUDY)
    people = [
        each.model_copy(update={"sessions": tuple(str(root / folder) for folder in each.sessions)})
        for each in study.people
    ]
    absent = f"{counted(study.withheld, 'more person', 'more people')} took part, whose data are not shared."
    return study.settings, people, [absent] * bool(study.withheld)


def _person(
    member: Enrolled, study: Settings, catalogue: Catalogue, concepts: Sequence[str], decoders: Sequence[str]
) -> PersonResult:
    """Everyone is analysed with the study's settings, whatever their sessions ran with."""
    paths, (start_s, stop_s) = list(map(Path, member.sessions)), study.decoder.window_s
    stop_s = min([stop_s, *(summary.settings.session.blackout_s for summary in summaries_of(paths))])
    settings = study.changed("decoder", window_s=(start_s, stop_s))
    data = EvaluationData(settings, Vocabulary(catalogue, study.speech.language), only=concepts)
    data.add_paths(paths)

    def accepted(sham: bool) -> Accepted | None:
        answers = [t.accepted for t in data.logged if t.accepted is not None and t.sham == sham and t.first_attempt]
        return Accepted(accepted=sum(answers), answered=len(answers)) if answers else None

    return PersonResult(
        **member.model_dump(include={"participant", "vviq", "departures"}),
        real=accepted(sham=False),
        sham=accepted(sham=True),
        evaluation=evaluate(data, catalogue, decoders=decoders),
    )


def _group_methods(tested: int, zero: Effect | None) -> str:
    return (
        f"Over {counted(tested, 'person', 'people')} whose result was valid, accuracy less chance was tested by "
        f"flipping each person's sign (one-sided, p <= {SIGNAL_P}), and so were the controls."
    ) * (tested >= FEWEST_PEOPLE) + (
        " Leave-pair-out had to pass that test too, and one that dealt the vectors anew to all people at once."
    ) * bool(zero and zero.people >= FEWEST_PEOPLE)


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
