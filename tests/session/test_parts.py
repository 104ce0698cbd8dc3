"""The parts of the live loop, each on its own."""

from concurrent.futures import Future
from contextlib import closing

import numpy as np
import pytest

from dreamwalking.configs.settings import Settings
from dreamwalking.decoder.model import Decoding
from dreamwalking.retrieval.language.kinds import Kinds
from dreamwalking.retrieval.words import Vocabulary
from dreamwalking.session.engine import events
from dreamwalking.session.engine.ledger import Ledger, Trial
from dreamwalking.session.live import word_judge
from dreamwalking.session.live.diagnostics import Diagnostics
from dreamwalking.session.live.guessing.guess_builder import GuessBuilder
from dreamwalking.session.live.guessing.shams import Shams
from dreamwalking.session.live.inbox import Inbox, at_once
from dreamwalking.session.live.jobs import Jobs
from dreamwalking.session.live.word_judge import WordJudge
from dreamwalking.session.live.words import PendingWords
from dreamwalking.tests.lab import CATALOGUE

NOW = events.Moment(time_s=0, uncertainty_s=0, part=1, arrived_at=0)


def began(number, **details):
    return events.Began(trial=number, purpose="free", onset=NOW, window_s=(0, 4), **details)


def measured(number, rejected=None):
    return events.Measured(trial=number, start=0, stop=1, rejected=rejected)


def test_a_sham_has_an_earlier_trials_guess_and_percentages_that_nobody_has_seen():
    def decoding():
        probabilities = rng.dirichlet(np.ones(50))
        return Decoding(rng.normal(size=8), probabilities, np.argsort(-probabilities), probabilities.max(), None, None)

    rng, shams = np.random.default_rng(0), Shams()
    assert shams.instead_of(decoding()) is None
    earlier = [decoding() for _ in range(20)]
    for number, each in enumerate(earlier):
        shams.remember(number, each)
    shown = [(own := decoding(), *shams.instead_of(own)) for _ in earlier]
    assert sorted(number for _, number, _ in shown) == list(range(20))
    for own, number, sham in shown:
        assert sham.order[0] == earlier[number].order[0]
        assert sham.probabilities[sham.order].tolist() == own.probabilities[own.order].tolist()
    assert sum(sham.order[:3].tolist() == earlier[number].order[:3].tolist() for _, number, sham in shown) < 8


def test_a_correction_beats_a_word_whose_picture_is_still_being_painted():
    ledger, words, slow = Ledger([began(0), measured(0)]), PendingWords(), Future()
    words.add(ledger.trials[0], slow)
    assert not list(words.due(ledger))
    words.add(ledger.trials[0], correction := Future())
    slow.set_result("cat")
    assert not list(words.due(ledger))
    correction.set_result("dog")
    assert list(words.due(ledger)) == [(ledger.trials[0], "dog")]
    assert not list(words.due(ledger))


@pytest.mark.parametrize(("rejected", "answered"), [(None, 1), ("A blink.", 0)])
def test_a_word_waits_for_the_imagining_under_way(rejected, answered):
    ledger, words = Ledger([began(0), measured(0), began(1, builds_on=(0,))]), PendingWords()
    words.add(ledger.trials[0], at_once("dog"))
    assert not list(words.due(ledger))
    ledger.enter(measured(1, rejected))
    assert list(words.due(ledger)) == [(ledger.trials[answered], "dog")]


@pytest.mark.parametrize(
    ("guessed", "kind", "said", "verdict", "learnt"),
    [
        ("dog", None, "dog", "right", "dog"),
        ("bird", None, "owl", "right", "owl"),
        ("owl", None, "bird", "wrong", "bird"),
        ("dog", None, "cat", "wrong", "cat"),
        ("dog", None, "puppy", "right", "dog"),
        ("dog", "a mammal", "poodle", "right", "dog"),
        ("cat", None, "kitten", "right", "cat"),
        ("dog", "a mammal", "lamb", "right kind", "sheep"),
        ("dog", None, "labrador", "right", "dog"),
        ("table", None, "coffee table", "right", "table"),
        ("fish", None, "trout", "right", "fish"),
        ("fish", None, "goldfish", "right", "fish"),
        ("dog", "an animal", "goldfish", "right kind", "fish"),
        ("dog", "a mammal", "goldfish", "wrong", "fish"),
        ("dog", "a mammal", "walrus", "right kind", None),
        ("dog", "a mammal", "wheelbarrow", "wrong", None),
        ("dog", None, "n02075296", None, None),
        ("cup", "a container", "car", "wrong", "car"),
        ("dog", "fog", "walrus", None, None),
        ("dog", "fog", "cat", "wrong", "cat"),
    ],
)
def test_a_word_is_judged_through_its_kinds_and_learnt_where_a_concept_stands_for_it(
    monkeypatch, guessed, kind, said, verdict, learnt
):
    monkeypatch.setattr(type(CATALOGUE), "same_picture_threshold", -1.0)  # as if all pictures looked alike
    settings, require = Settings().changed("speech", enabled=False), Vocabulary(CATALOGUE).require
    guesses, concept = GuessBuilder(CATALOGUE, settings), require(guessed)
    shown = events.ShownConcept(concept=concept, name="", probability=1, picture=guesses.pictures_of(concept, 1)[0])
    roots = next((each.roots for each in Kinds(CATALOGUE.ids, {}).all if each.names["en"] == kind), None)
    claim = None if kind == "fog" else events.ShownClaim.model_construct(roots=roots)
    trial = Trial(began(0), guess=events.ShownGuess.model_construct(hypotheses=(shown,), claim=claim))
    with closing(WordJudge(CATALOGUE, guesses, settings, Inbox(), Diagnostics(print), None, Jobs())) as judge:
        judged, target = judge.verdict(trial, judge.read(said, "scene").result())
    assert (judged.verdict, target and target.ids) == (verdict, learnt and (require(learnt),))


def test_nobody_waits_for_whisper_without_end_and_each_failed_word_has_its_cause(monkeypatch):
    def cause(word):
        return judge.verdict(Trial(began(0)), word.result())[0].cause

    jobs, settings = Jobs(), Settings()
    monkeypatch.setattr(word_judge, "HEARING_S", 0.01)
    monkeypatch.setattr(jobs.speech, "submit", lambda *_: Future())
    guesses = GuessBuilder(CATALOGUE, settings)
    with closing(WordJudge(CATALOGUE, guesses, settings, Inbox(), Diagnostics(print), None, jobs)) as judge:
        assert cause(judge.hear(bytes(3200), 16_000)) == "no-speech"
        assert cause(judge.read("qzxv", "scene")) == "typed"
