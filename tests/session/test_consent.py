"""Consent, erasure, and whose EEG is whose. The stored participant is made to pass for a real person."""

import json
import shutil
from concurrent.futures import Future
from contextlib import closing
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from dreamwalking.base.errors import InputError
from dreamwalking.cli.calibrate import calibrate
from dreamwalking.cli.learn import learn
from dreamwalking.cli.live import live
from dreamwalking.cli.participants import describe, list_them
from dreamwalking.session.export.writing import export_session
from dreamwalking.session.live.diagnostics import Diagnostics
from dreamwalking.session.live.inbox import Inbox
from dreamwalking.session.live.learner import Learner
from dreamwalking.session.offline.retracted import CalibrationAsItWas
from dreamwalking.session.store.examples import Examples
from dreamwalking.session.store.owners import check_own, check_shareable
from dreamwalking.session.store.participant import Participant
from dreamwalking.session.store.session import Session
from dreamwalking.session.trials import check_one_person

STORED = Path(__file__).parents[1] / "stored/format-1/home"


def sit(pseudonym, consent="recording"):
    """Give someone a session of today's format, with the stored EEG and a header of its own."""
    describe(pseudonym, consent=consent)
    stored = Session(min(STORED.glob("participants/*/sessions/*")))
    changes = {"participant": pseudonym, "simulated": False}
    session = Session.create(Participant(pseudonym), stored.manifest.model_copy(update=changes))
    shutil.copy(stored.folder / "log.jsonl", session.folder)
    eeg = stored.eeg_path(1).read_bytes()
    session.eeg_path(1).write_bytes(eeg.replace(b"<datetime>2026", b"<datetime>" + session.manifest.key[:4].encode()))
    return session


@pytest.fixture(params=[1, 2], ids="format-{}".format)
def session(request, home):
    if request.param == 2:
        return sit("P01")
    shutil.copytree(STORED, home)
    (Participant("P01").folder / "profile.json").unlink()
    for path in home.rglob("manifest.json"):
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"simulated": False}))
    return Session(Participant("P01").session_folders()[0])


def shareable(folder):
    try:
        check_shareable(Session(folder))
    except InputError:
        return False
    return True


def test_export_takes_the_persons_present_consent_wherever_the_folder_is(session, home, tmp_path, monkeypatch):
    loose = shutil.copytree(session.folder, tmp_path / "loose")
    with pytest.raises(InputError, match="consent to sharing is not on record"):
        export_session(session, tmp_path / "bids", print)
    assert not shareable(loose) and not (tmp_path / "bids").exists()
    describe("P01", consent="sharing")
    backup = shutil.copytree(home, tmp_path / "backup") / session.folder.relative_to(home)
    assert all(map(shareable, (session.folder, loose, backup)))
    describe("P01", consent="recording")
    assert not any(map(shareable, (session.folder, loose, backup)))

    monkeypatch.setenv("DREAMWALKING_HOME", str(tmp_path / "another lab"))
    describe("P01", consent="recording,sharing")
    misfiled = shutil.copytree(loose, Participant("P01").folder / "sessions" / session.id)
    assert not any(map(shareable, (session.folder, loose, misfiled)))
    assert shareable(backup)


def test_a_copy_is_not_shared_on_the_word_of_the_next_person_with_that_id(session, tmp_path):
    loose = shutil.copytree(session.folder, tmp_path / "loose")
    Participant("P01").erase()
    describe("P01", consent="recording,sharing")
    assert not shareable(loose)


@pytest.mark.parametrize("consent", ["none", "audio,sharing"])
def test_nothing_is_stored_of_someone_who_did_not_agree_to_recording(home, consent):
    shutil.copytree(STORED, home)
    describe("P01", consent=consent)
    before, folders = sorted(home.rglob("*")), Participant("P01").session_folders()
    for command in (live, calibrate, lambda who: calibrate(who, folders), lambda who: learn(folders, who)):
        with pytest.raises(InputError, match="consent to recording"):
            command("P01")
    assert sorted(home.rglob("*")) == before


@pytest.mark.parametrize("deletions", [0, 1])
def test_an_interrupted_erase_leaves_nothing_usable_and_can_be_finished(home, monkeypatch, capsys, deletions):
    shutil.copytree(STORED, home)
    participant, allowed, rmtree = Participant("P01"), [None] * deletions, shutil.rmtree
    folder = participant.session_folders()[0]
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(shutil, "rmtree", lambda path: (allowed.pop(), rmtree(path)))
        participant.erase()
    uses = (
        lambda: Session.open(folder),
        lambda: Session.find(folder / "eeg-1.xdf"),
        lambda: describe("P01", consent="sharing"),
        lambda: calibrate("P01"),
        participant.calibration,
    )
    for use in uses:
        with pytest.raises(InputError, match="partly erased"):
            use()
    list_them()
    assert "participants erase P01" in capsys.readouterr().out
    participant.erase()
    assert not participant.folder.exists()


def test_another_persons_eeg_is_refused_in_every_guise(session, tmp_path, monkeypatch):
    describe("P01", consent="recording,sharing")
    (header,) = export_session(session, tmp_path / "bids", print)
    copy = Path(shutil.copy(session.eeg_path(1), tmp_path / "night.xdf"))
    guises = [
        Path(session.id),
        session.folder,
        session.eeg_path(1),
        copy,
        tmp_path / "bids",
        header.with_suffix(".eeg"),
    ]
    check_own(Participant("P01"), guises)
    for path in guises:
        with pytest.raises(InputError, match="holds the EEG of P01"):
            calibrate("NEW", [path])
    sidecar = json.loads(header.with_suffix(".json").read_bytes())
    del sidecar["DreamWalkingSubjectKey"]  # as format 1 wrote it
    header.with_suffix(".json").write_text(json.dumps(sidecar))
    with pytest.raises(InputError, match="holds the EEG of P01"):
        calibrate("NEW", [header])
    monkeypatch.setenv("DREAMWALKING_HOME", str(tmp_path / "another lab"))
    check_own(Participant("NEW"), [header])
    check_own(Participant("P01"), [session.folder])


def test_learn_refuses_another_person_and_calibrate_a_namesake(home, tmp_path, monkeypatch):
    shutil.copytree(STORED, home)
    describe("P01", consent="recording")
    with pytest.raises(InputError, match="holds the EEG of P02"):
        learn([sit("P02").folder], "P01")
    first = sit("P01")
    monkeypatch.setenv("DREAMWALKING_HOME", str(tmp_path / "another lab"))
    sit("P01")
    with pytest.raises(InputError, match="another P01"):
        calibrate("P01", [first.folder])


def test_erase_reaches_a_calibration_that_format_1_made_for_someone_else_from_their_session(home):
    shutil.copytree(STORED, home)
    calibrations = Participant("NEW").folder / "calibrations"
    for number in "12":
        shutil.copytree(Participant("P01").calibration().folder, calibrations / number)
    for path in (calibrations / "1").glob("*.json"):
        path.write_text(path.read_text().replace("P01-", "NEW-"))
    Participant("P01").erase()
    assert [path.name for path in calibrations.iterdir()] == ["1"]


def test_two_people_never_share_a_subject(tmp_path):
    first, again, *others = (sit(pseudonym, "recording,sharing") for pseudonym in ("P01", "P01", "P-01", "P_0-1"))
    (header,) = export_session(first, tmp_path / "bids", print)
    for other in others:
        with pytest.raises(InputError, match="may be another person"):
            export_session(other, tmp_path / "bids", print)
    assert export_session(again, tmp_path / "bids", print)[0].name.startswith("sub-P01_ses-02")
    shutil.rmtree(tmp_path / "bids/sub-P01/ses-02")
    header.with_suffix(".json").write_text('{"Simulated": false}')
    with pytest.raises(InputError, match="may be another person"):
        export_session(others[0], tmp_path / "bids", print)


def test_a_word_that_is_taken_back_or_corrected_leaves_no_eeg_and_its_session_can_give_it_again(home):
    shutil.copytree(STORED, home)
    calibration, session = Participant("P01").calibration(), Session(Participant("P01").session_folders()[1])
    spec = session.ledger().models[-1].spec
    spec = spec.model_copy(update={"words": calibration.spec(session.manifest.settings, "").words})
    files = calibration.files(spec)[1]
    dog, cup = map(Examples.load, files)
    calibration.set_word(f"{session.id} 1", None)
    calibration.set_word(f"{session.id} 3", dog)
    assert len(list(calibration.folder.glob("word-*"))) == 1 and not any(path.exists() for path in files)
    assert [Examples.load(path).items[0].samples_uv.size for path in calibration.folder.glob("retracted-*")] == [0, 0]
    then = CalibrationAsItWas(calibration, session)
    for word, again in zip((dog, cup), map(Examples.load, then.files(spec)[1]), strict=True):
        assert (again.items[0].label, again.targets.ids) == (word.items[0].label, word.targets.ids)
        np.testing.assert_array_equal(again.items[0].samples_uv, word.items[0].samples_uv)


def test_a_fit_that_loses_its_word_to_an_undo_is_no_failure(home):
    shutil.copytree(STORED, home)
    calibration, session = Participant("P01").calibration(), Session(Participant("P01").session_folders()[1])
    word, fitting, inbox, said = Examples.load(min(calibration.folder.glob("word-*"))), Future(), Inbox(), []
    model, process = session.model(session.manifest.model), SimpleNamespace(submit=lambda *_: fitting)
    models = Mock(calibration=calibration, catalogue=Mock(identity=""), get=lambda _: model, process=process)
    with closing(Learner(models, session, inbox, Diagnostics(said.append))) as learner:
        for examples, words in ((word, 3), (None, 2)):
            learner.learn(9, examples)
            while len(learner.wanted.words) != words:
                inbox.get(timeout=20)()
        fitting.set_exception(FileNotFoundError())
        while (call := inbox.get(timeout=20)) and getattr(call, "func", None) != learner._finish:
            call()
        call()
        assert learner.usable and learner.settled and not learner.failed and not said


def test_two_people_are_never_pooled_whichever_way_each_is_given(home, tmp_path):
    shutil.copytree(STORED, home)
    sessions = [sit(pseudonym, "recording,sharing") for pseudonym in ("A-1", "B")]
    first, second = (
        [each.folder, each.eeg_path(1), *export_session(each, tmp_path / "bids", print)] for each in sessions
    )
    assert check_one_person(first) == ["A-1"]
    for paths in product(first, second):
        with pytest.raises(InputError, match="of 2 people"):
            check_one_person(paths)
    for subject in "12":
        (tmp_path / f"sub-{subject}_eeg.edf").touch()
    assert check_one_person([first[0], tmp_path / "sub-1_eeg.edf"]) == ["A-1"]
    describe("P01", consent="recording")
    with pytest.raises(InputError, match="of 2 people"):
        learn(list(tmp_path.glob("*.edf")), "P01")
