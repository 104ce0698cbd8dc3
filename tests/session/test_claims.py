"""The choice of a claim from a posterior and a prior, and the score of claims."""

import numpy as np
import pytest

from dreamwalking.decoder.model import Decoding
from dreamwalking.evaluation.live import live_results
from dreamwalking.retrieval.language.kinds import Kinds, belongs
from dreamwalking.retrieval.words import Vocabulary
from dreamwalking.session.claims.choice import choose, rivals
from dreamwalking.session.engine.events import Decision
from dreamwalking.session.export.summary import DecodedTrial
from dreamwalking.session.results import Result, ScoredClaim, accuracy, claim_accuracy
from dreamwalking.tests.lab import CATALOGUE

KINDS, IDS, CONCEPT = Kinds(CATALOGUE.ids, {}), np.array(CATALOGUE.ids), Vocabulary(CATALOGUE).require
ROOTS = {kind.names["en"]: kind.roots for kind in KINDS.all}


def spread(words):
    chosen = np.isin(IDS, [CONCEPT(word) for word in words.split()]) if words else np.ones(len(IDS))
    return chosen / chosen.sum()


def decoding(posterior, prior=""):
    order = np.argsort(-posterior, kind="stable")
    return Decoding(None, posterior, order[spread(prior)[order] > 0], posterior.max(), None, spread(prior))


def name(standing):
    return standing and (standing.kind.names["en"] if standing.kind else CATALOGUE.name(IDS[standing.row]))


@pytest.mark.parametrize(
    ("words", "claimed"),
    [
        ("dog", "dog"),
        ("dog cat horse", "a mammal"),
        ("dog owl shark frog", "an animal"),
        ("owl penguin duck", "a bird"),
        ("apple pear banana", "a fruit"),
        ("car aeroplane boat", "a vehicle"),
        ("chair hammer hat guitar cup", "an everyday object"),
        ("chair hammer hat guitar house car", "something man-made"),
        ("", None),
    ],
)
def test_the_claim_is_the_narrowest_that_the_posterior_stands_behind(words, claimed):
    assert name(choose(KINDS, decoding(spread(words)), 0.7)) == claimed


def test_a_concept_that_is_sure_is_named_though_its_kind_is_surer():
    assert name(choose(KINDS, decoding(0.72 * spread("dog") + 0.28 * spread("cat horse cow")), 0.7)) == "dog"


def test_more_of_the_same_evidence_walks_down_the_tree():
    nearness = [ROOTS["an animal"], ROOTS["a mammal"], [CONCEPT("dog")]]
    scores = sum(
        weight * np.array([belongs(c, roots) for c in IDS])
        for weight, roots in zip((1.5, 0.6, 0.5), nearness, strict=True)
    )
    posteriors = [np.exp(repeats * scores) / np.exp(repeats * scores).sum() for repeats in (0.1, 1.5, 6, 14)]
    assert [name(choose(KINDS, decoding(each), 0.7)) for each in posteriors] == [None, "an animal", "a mammal", "dog"]


def test_what_the_prior_already_says_is_no_claim():
    told = "dog cat horse cow cup"
    assert choose(KINDS, decoding(spread(told), told), 0.7) is None
    claim = choose(KINDS, decoding(spread("dog cat horse cow"), told), 0.7)
    assert name(claim) not in ("a mammal", "an animal")
    assert claim.coherence == pytest.approx((claim.probability - claim.chance) / (1 - claim.chance))


def test_a_kind_is_shown_by_its_likeliest_concept_beside_rivals_of_other_kinds():
    animals = np.array([belongs(concept, ROOTS["an animal"]) for concept in IDS])
    posterior = (
        0.75 * animals / animals.sum() + 0.02 * spread("owl") + 0.08 * spread("pear") + 0.15 * spread("car truck van")
    )
    claim = choose(KINDS, decoding(posterior), 0.7)
    assert (name(claim), IDS[claim.row], claim.probability) == ("an animal", CONCEPT("owl"), pytest.approx(0.77))
    others = rivals(KINDS, decoding(posterior), claim, 2)
    assert [(name(each), round(each.probability, 2)) for each in others] == [("a motor vehicle", 0.15), ("pear", 0.08)]


def test_a_best_concept_that_is_a_claim_in_itself_is_never_left_for_another_kind():
    told = "dog cat horse apple cup car hammer hat guitar house"
    claim = choose(KINDS, decoding(0.3 * spread("apple") + 0.7 * spread("dog cat horse"), told), 0.7)
    assert IDS[claim.row] == CONCEPT("apple")


def result(guess, truth, kind=None, chance=0.1, **details):
    shown = {"name": "", "probability": 0.8, "chance": chance, "coherence": 0.5, "example": CONCEPT(guess)}
    claim = kind and ScoredClaim(roots=ROOTS[kind], right=belongs(CONCEPT(truth), ROOTS[kind]), **shown)
    details |= {"ranking": (CONCEPT(guess),), "chance": chance, "claim": claim}
    return Result(source="", trial=0, truth=CONCEPT(truth), simulated=True, **details)


def test_guessing_a_habit_is_not_above_chance():
    score = accuracy([result("dog", "dog")] * 10 + [result("dog", "cup")] * 10)
    assert score.low < score.chance == pytest.approx(0.5)
    assert accuracy([result("dog", "dog")] * 2).chance == 0.1
    assert accuracy([result(each, each) for each in IDS[-20:].tolist()]).chance == pytest.approx(0.1)
    assert claim_accuracy([result("dog", word, "an animal") for word in ("cat", "owl", "bee")] * 4).chance == 1


def test_each_claim_has_its_own_chance_and_labels_fixed_beforehand_displace_spoken_ones():
    spoken = [result("dog", "cat", "an animal", 0.2, fixed=False), result("cup", "cup", fixed=False)]
    score = claim_accuracy(spoken)
    assert (score.hits, score.trials, score.chance, score.fixed) == (1, 1, 0.2, False)
    cued = [result("dog", "cup", "an animal", 0.2), result("cup", "car", "something man-made", 0.6)]
    score = claim_accuracy(spoken + cued)
    assert (score.hits, score.trials, score.chance, score.fixed) == (1, 2, pytest.approx(0.4), True)
    assert [each.verdict for each in spoken + cued] == ["right kind", "right", "wrong", "right kind"]


@pytest.mark.parametrize(("truth", "hits"), [("bird", 1), ("owl", 1), ("chair", 0)])
def test_the_panel_and_the_report_score_the_concept_that_the_scene_showed(truth, hits):
    trial = result("bird", truth, "an animal").model_copy(update={"ranking": (CONCEPT("chair"), CONCEPT("bird"))})
    decision = Decision(
        model="",
        mask=(),
        **trial.model_dump(include={"ranking", "probabilities", "confidence", "chance"}),
        claim=trial.claim,
    )
    logged = DecodedTrial(
        truth=trial.truth, cued=True, first_attempt=True, sham=False, accepted=None, decision=decision
    )
    report = live_results([logged, logged.model_copy(update={"first_attempt": False})])
    assert accuracy([trial]).hits == (trial.verdict == "right") == hits
    assert report.cued.accuracy == report.first_attempts[0].right == report.repeats.right == hits
