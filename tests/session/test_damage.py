"""One bad file, line or stamp spoils nothing else."""

import errno
import json
import math
import re
import shutil
import struct
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from dreamwalking.acquisition.formats import bids
from dreamwalking.acquisition.timing.headset_clock import HeadsetClock
from dreamwalking.acquisition.timing.timeline import bounded
from dreamwalking.base.errors import InputError
from dreamwalking.cli import main
from dreamwalking.cli.participants import describe, list_them
from dreamwalking.configs.settings import Settings
from dreamwalking.evaluation.study import evaluate_study
from dreamwalking.retrieval.catalogue import STARTER, Catalogue
from dreamwalking.session.engine import events
from dreamwalking.session.engine.engine import Engine
from dreamwalking.session.export.table import rows_of
from dreamwalking.session.export.writing import export_session, export_study
from dreamwalking.session.store.documents import CatalogueReference
from dreamwalking.session.store.participant import Participant
from dreamwalking.session.store.session import Session
from dreamwalking.session.training.donors import choose_donors, donor_files, fitting_donors
from dreamwalking.session.training.fitting import build
from dreamwalking.session.training.models import open_models
from dreamwalking.session.trials import read_runs

STORED = Path(__file__).parents[1] / "stored/format-1"


@pytest.fixture
def sessions(home):
    """A calibration and a live session."""
    shutil.copytree(STORED / "home", home)
    return list(map(Session, Participant("P01").session_folders()))


def edit_log(session, change):
    path = session.folder / "log.jsonl"
    lines = list(map(json.loads, path.read_bytes().splitlines()))
    change(lines)
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))


def resettled(session, section, **values):
    settings = session.manifest.settings.changed(section, **values)
    session.manifest.model_copy(update={"settings": settings}).save(session.folder / "manifest.json")
    return Session(session.folder)


def trials_of(path):
    return [
        trial
        for run in read_runs([path], Settings().changed("decoder", window_s=(0, 2)))
        for trial in run.of_task("imagine")
    ]


def test_damage_and_stray_copies_are_named_and_the_rest_is_listed_evaluated_and_exported(sessions, tmp_path, capsys):
    good, bad = (resettled(session, "study", name="s") for session in sessions)
    edit_log(bad, lambda lines: lines.insert(3, "zeros"))
    shutil.copytree(good.folder, good.folder.with_name(f"{good.id} (1)"))
    shutil.copy(good.eeg_path(1), good.folder / "eeg-1 (1).xdf")
    shutil.copytree(folder := Participant("P01").folder, folder.with_name("sub-P01 copy"))
    list_them(as_json=True)
    printed = capsys.readouterr()
    (person,) = json.loads(printed.out)
    assert [session["id"] for session in person["sessions"]] == [good.id]
    assert "Line 4" in person["problems"][0] and "sub-P01 copy" in printed.err
    assert Session.open(Path(good.id)).folder == good.folder

    result, said = evaluate_study(good.manifest.settings), []
    assert len(result.people) == 1 and any(bad.id in reason for reason in result.reasons)
    assert export_study(good.manifest.settings, tmp_path / "bids", said.append) == (["P01"], [])
    assert bad.id in said[-1]
    assert [path.name for path in (tmp_path / "bids").rglob("*.vhdr")] == [
        "sub-P01_ses-01_task-imagery_run-01_eeg.vhdr"
    ]


@pytest.mark.parametrize("which", [0, 1, -1])
def test_a_missing_began_line_is_an_error_and_never_shifts_the_trials(sessions, which):
    edit_log(sessions[1], lambda lines: lines.remove([line for line in lines if line["type"] == "began"][which]))
    with pytest.raises(InputError, match="has lost or repeats a line"):
        sessions[1].ledger()


def test_a_log_of_format_1_with_events_that_the_engine_refused_can_be_resumed(sessions, monkeypatch):
    def restored():
        engine = Engine(sessions[1].manifest.plan, sessions[1].manifest.settings)
        return engine.restore(sessions[1].events()), engine.phase, engine.step, engine.ledger.trials, engine.skipped

    def handle(engine, event, sound=Engine.handle):
        return 1 / 0 if event == events.Noted(text="fatal") else sound(engine, event)

    before = restored()
    monkeypatch.setattr(Engine, "handle", handle)
    for line in ({"type": "retracted", "trial": 99}, {"type": "note", "text": "fatal"}):
        edit_log(sessions[1], lambda lines, line=line: lines.insert(len(lines) // 2, line))
    *after, skipped = restored()
    assert (*after, None) == before and "`note`" in skipped and "ZeroDivisionError" in skipped


def spoil(path):
    content = bytearray(path.read_bytes())
    content[1000:1100] = bytes(100)
    path.write_bytes(content)


def test_a_damaged_word_or_donor_costs_only_itself(sessions, monkeypatch):
    shutil.copytree(Participant("P01").folder, Participant("P02").folder)
    describe("P02", consent="recording,sharing")
    models, settings = open_models(Participant("P01"))
    own, donors = (
        models.calibration,
        choose_donors(Participant("P01"), settings.changed("calibration", start_from=["P02"])),
    )
    spoil(Participant("P02").calibration().examples_file)
    spoil(own.word_files()[0])
    kept, (reason,) = fitting_donors(donors, own.examples(), True, models.catalogue.ids)
    assert not kept and "Cannot start from P02" in reason
    unadapted = SimpleNamespace(
        adapt=lambda model, _, words, *__: SimpleNamespace(model=model, reason=f"{len(words)}.")
    )
    monkeypatch.setitem(sys.modules, "dreamwalking.decoder.learning.adapt", unadapted)
    built = build(replace(models.order(own.spec(settings, models.catalogue.identity)), donors=donor_files(donors)))
    assert not built.model.donors and re.fullmatch(r"1\. Left out, as damaged.*: 1 word\.", built.reason)


@pytest.mark.parametrize("time_s", [1e308, -1e308])
def test_an_absurd_time_that_format_1_stored_costs_one_trial(sessions, tmp_path, time_s):
    session = sessions[0]
    pressed, shown = (trial.logged.began for trial in trials_of(session.folder)[:2])

    def stamp(lines):
        began = [line for line in lines if line["type"] == "began"]
        began[pressed.trial]["onset"]["time_s"], began[shown.trial]["cue_onset"]["time_s"] = time_s, time_s

    edit_log(session, stamp)
    eeg, marker = session.eeg_path(1).read_bytes(), struct.pack("<dBI", pressed.onset.time_s, 4, len("imagine/") + 9)
    session.eeg_path(1).write_bytes(eeg.replace(marker, struct.pack("<d", time_s) + marker[8:]))
    export_session(session, tmp_path / "bids", print)
    for path in (session.folder, session.eeg_path(1), tmp_path / "bids"):
        usable = [trial for trial in trials_of(path) if not trial.epoch.fault]
        assert len(usable) == 19 and all(abs(trial.event.cue_s or 0) < 60 for trial in usable)


def test_a_killed_export_leaves_nothing_in_the_data_set_and_the_next_clears_up(sessions, tmp_path, monkeypatch):
    root = tmp_path / "out" / "bids"
    (root / ".k3_x9a0z/sub-P01").mkdir(parents=True)  # where format 1 wrote its draft
    (root / ".datalad").mkdir()
    with monkeypatch.context() as killed, pytest.raises(ZeroDivisionError):
        killed.setattr(bids, "_publish", lambda draft, *_: (shutil.copytree(draft, f"{draft}x"), 1 / 0))
        export_session(sessions[0], root, print)
    assert [*root.iterdir()] == [root / ".datalad"] and len([*root.parent.iterdir()]) == 2
    export_session(sessions[0], root, print)
    assert [*root.parent.iterdir()] == [root]


def test_an_export_names_the_maker_and_the_reference_that_are_known(sessions, tmp_path):
    def facts(session, name):
        sidecar = json.loads(export_session(session, tmp_path / name, print)[0].with_suffix(".json").read_bytes())
        return sidecar["Manufacturer"], sidecar["EEGReference"]

    session = sessions[0]
    assert facts(session, "unknown") == ("n/a", "n/a")
    eeg = session.eeg_path(1).read_bytes()
    at = eeg.index(b"\2\0\1\0\0\0<") - 4
    said = b"<acquisition><manufacturer>g.Tec</manufacturer></acquisition><reference><label>A2</label></reference>"
    length = struct.pack("<I", struct.unpack_from("<I", eeg, at)[0] + len(said))
    session.eeg_path(1).write_bytes(eeg[:at] + length + eeg[at + 4 :].replace(b"</desc>", said + b"</desc>", 1))
    assert facts(session, "header") == ("g.Tec", "A2")
    session = resettled(session, "amplifier", manufacturer="BioSemi", wired_reference="the nose")
    assert facts(session, "settings") == ("BioSemi", "the nose")
    assert facts(resettled(session, "channels", reference=("average",)), "applied") == ("BioSemi", "average")


def test_a_replaced_catalogue_is_used_only_on_request_but_for_the_starter(tmp_path, caplog):
    folder = shutil.copytree(STORED / "catalogue", tmp_path / "catalogue")
    reference = CatalogueReference.of(Catalogue.open(folder))
    assert reference.open().path == folder and not caplog.text
    replaced = reference.model_copy(update={"identity": "earlier"})
    with pytest.raises(InputError, match="is not the one that was there"):
        replaced.open()
    assert replaced.open(folder).path == folder and str(folder) in caplog.text
    assert CatalogueReference(folder=None, identity="earlier").open().path == STARTER.resolve()


def test_a_write_that_fails_ends_in_one_sentence(monkeypatch):
    monkeypatch.setattr("dreamwalking.cli.app.app", Mock(side_effect=OSError(errno.EIO, "Input/output error")))
    with pytest.raises(SystemExit, match="error: Reading or writing failed: Input/output error"):
        main()


@pytest.mark.parametrize("time_s", [1e308, -1e308, math.inf, math.nan])
def test_an_absurd_time_is_placed_on_no_clock_and_in_no_recording(time_s):
    clock = HeadsetClock()
    clock.add(0.0, 5.0, 0.01)
    assert not clock.add(1.0, time_s, 1.01) and clock.to_host(time_s) is None and clock.to_host(6.0)
    assert events.Moment(time_s=bounded(time_s), uncertainty_s=0, part=1, arrived_at=0).time_s > 1e11


def test_damage_to_the_eeg_changes_no_rank_that_the_log_holds(sessions):
    def shorten(lines):
        """Leave the last truth out of its ranking, as happens among many candidates."""
        decision = [line["decision"] for line in lines if line.get("decision")][-1]
        decision["ranking"] = [concept for concept in decision["ranking"] if concept != live.ledger().trials[3].truth]

    live = sessions[1]
    logged = [row["rank"] for row in rows_of(live, {})]
    edit_log(live, shorten)
    assert rows_of(live, {})[-1]["rank"]
    live.eeg_path(1).write_bytes(live.eeg_path(1).read_bytes()[:20_000])
    assert logged[0] and [row["rank"] for row in rows_of(live, {})] == [*logged[:-1], None]
