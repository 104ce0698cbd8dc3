"""What users stored with a release must open, whole, in every later one. Never edit the files in tests/stored."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from dreamwalking.configs.settings import Settings
from dreamwalking.retrieval.catalogue import Catalogue
from dreamwalking.session.candidates import prior_of
from dreamwalking.session.offline.decode import decode_recordings
from dreamwalking.session.offline.replay import replay, verified
from dreamwalking.session.recorded import session_runs
from dreamwalking.session.store.participant import Participant
from dreamwalking.session.store.session import Session
from dreamwalking.session.training.models import ModelBuilder, open_models

STORED = Path(__file__).parents[1] / "stored" / "format-1"


@pytest.fixture
def participant(home):
    shutil.copytree(STORED / "home", home)
    return Participant("P01")


def test_a_session_of_format_1_verifies(participant):
    calibration, live = map(Session, participant.session_folders())
    assert sum(trial.accepted for trial in calibration.ledger().trials) == 2 + 20
    results = list(verified(replay(live, live.manifest.settings)))
    assert [bool(result.ranking) for result in results] == [True, False, True]
    assert [trial.word and trial.word.heard for trial in live.ledger().trials] == [None, "dog", None, "cup"]


def test_a_session_of_format_1_is_decided_again_among_all_that_its_model_knew(participant):
    live = Session(participant.session_folders()[1])
    whole = prior_of("all", live.manifest.catalogue.open(), "en", ())
    first, *_ = replay(live, live.manifest.settings, restated=lambda _: whole, ranking_length=None)
    assert len(first.now.ranking) == 456 < len(whole.candidates)


def test_a_participant_of_format_1_keeps_their_profile_words_and_model_and_can_be_refitted(participant):
    assert (participant.profile().vviq, participant.profile().consents) == (55, ("sharing",))
    calibration = participant.calibration()
    settings, catalogue = calibration.manifest.settings, calibration.manifest.catalogue.open()
    spec = calibration.spec(settings, calibration.manifest.catalogue.identity)
    assert (len(spec.words), len(spec.days)) == (2, 1)
    assert calibration.kept_model(spec).score.trials == 20
    runs = session_runs(Session(participant.session_folders()[0]))
    frozen = Settings(decoder=settings.decoder).changed("adaptation", enabled=False)
    results = list(decode_recordings(runs, ModelBuilder(calibration, catalogue), frozen, "anchors"))
    assert sum(result.ranking[0] == result.truth for result in results) >= 17


def test_a_participant_of_format_1_keeps_its_rules_only_where_todays_would_differ(participant):
    assert {Session(folder).manifest.settings.channels.rules for folder in participant.session_folders()} == {1}
    assert open_models(participant)[1].channels.rules == 2
    path = participant.calibration().folder / "calibration.json"
    path.write_text(path.read_text().replace('"unit": ""', '"unit": "mV"'))
    assert open_models(participant)[1].channels.rules == 1


def test_a_calibration_of_format_1_knows_its_trials_under_another_name(participant, tmp_path):
    calibration = participant.calibration()
    settings = Settings(decoder=calibration.manifest.settings.decoder).changed("adaptation", enabled=False)
    renamed = [
        replace(run, path=tmp_path / "other.xdf") for run in session_runs(Session(participant.session_folders()[0]))
    ]
    models = ModelBuilder(calibration, calibration.manifest.catalogue.open())
    assert {result.held_out for result in decode_recordings(renamed, models, settings, "anchors")} == {False}


def test_a_catalogue_of_format_1_is_searched():
    catalogue = Catalogue.open(STORED / "catalogue")
    assert sorted(map(catalogue.name, catalogue.ids)) == ["apple", "cup", "dog"]
    for photo in range(catalogue.photo_count):
        assert catalogue.search(catalogue.vector(photo), 1)[0].photo == photo
        assert catalogue.picture(photo).width
