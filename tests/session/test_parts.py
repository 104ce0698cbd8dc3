"""The parts of the live loop, each on its own."""

from concurrent.futures import Future
from contextlib import closing

import numpy as np
import pytest

from dreamwalking.configs.settings import Settings
from dreamwalking.decoder.model import Decoding
from dreamwalking.retrieval.words import Vocabulary
from dreamwalking.session.engine import events
from dreamwalking.session.engine.ledger import Ledger, Trial
from dreamwalking.session.live import word_judge
from dreamwalking.session.live.diagnostics import Diagnostics
from dreamwalking.session.live.guess_builder import GuessBuilder
from dreamwalking.session.live.inbox import Inbox, at_once
from dreamwalking.session.live.jobs import Jobs
from dreamwalking.session.live.shams import Shams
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
        return Decoding(rng.normal(size=8), probabilities, np.argsort(-probabilities), probabilities.max(), None)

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


def test_only_the_spoken_concept_or_one_that_it_is_a_kind_of_turns_solid(monkeypatch):
    def matches(guessed, said):
        concept = Vocabulary(CATALOGUE).require(guessed)
        shown = events.ShownConcept(concept=concept, name="", probability=1, picture=guesses.pictures_of(concept, 1)[0])
        guess = events.ShownGuess.model_construct(hypotheses=(shown,))
        return judge.verdict(Trial(began(0), guess=guess), judge.read(said, "scene").result())[0].matches

    monkeypatch.setattr(type(CATALOGUE), "same_picture_threshold", -1.0)  # as if all pictures looked alike
    settings = Settings().changed("speech", enabled=False)
    guesses = GuessBuilder(CATALOGUE, settings)
    with closing(WordJudge(CATALOGUE, guesses, settings, Inbox(), Diagnostics(print), None, Jobs())) as judge:
        assert [matches(*pair) for pair in (("dog", "dog"), ("bird", "owl"), ("owl", "bird"), ("dog", "cat"))] == [
            True,
            True,
            False,
            False,
        ]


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
