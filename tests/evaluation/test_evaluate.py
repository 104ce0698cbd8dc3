"""Files and sessions in, JSON, report and figures out."""

import csv
import json
import re
from pathlib import Path

import edfio
import numpy as np
import pytest
from scipy.io import savemat
from typer.testing import CliRunner

from dreamwalking.acquisition.description import StreamDescription
from dreamwalking.acquisition.live.source import Chunk
from dreamwalking.acquisition.xdf.writer import XdfWriter
from dreamwalking.base.errors import InputError
from dreamwalking.cli.app import app
from dreamwalking.configs.settings import Settings
from dreamwalking.session.engine import events
from dreamwalking.session.engine.plan import Plan
from dreamwalking.session.store.documents import CatalogueReference
from dreamwalking.session.store.session import Session, SessionManifest

EXAMPLES = Path(__file__).parents[2] / "configs/examples"
CHANNELS, RATE_HZ = ("Fp1", "Fp2", "C3", "C4", "O1", "O2"), 128
PAIR, SIX = ["dog", "cup"], ["dog", "cat", "cup", "guitar", "apple", "chair"]


def evaluate(*arguments):
    """The command, in this process."""
    done = CliRunner().invoke(app, ["evaluate", "--json", *map(str, arguments)], catch_exceptions=False)
    return json.loads(done.stdout)


def test_real_imagined_left_against_right_is_a_signal(shared):
    runs = [shared / f"data/eegmmidb/S002R{run:02}.edf" for run in (4, 8, 12)]
    result = evaluate(*runs, "--event", "T1=dog", "--event", "T2=cup")
    assert (result["verdict"], result["simulated"], result["zero_shot"]) == ("signal", False, None)
    assert result["closed_set"]["accuracy"] > 0.75 and result["closed_set"]["chance"] == 0.5
    assert "at least 6 concepts" in result["missing"]["zero_shot"]


def test_the_published_result_without_imagery_is_confounded(virtual_participant, photo_catalogue):
    files = sorted(virtual_participant("--design", "by-category", "--microvolts", 0).iterdir())
    result = evaluate(*files, "--catalogue", photo_catalogue)
    assert result["verdict"] == "confounded" and "tied to recordings" in result["reasons"][0]
    assert min(result["closed_set"]["p"], result["zero_shot"]["p"]) > 0.05
    careless = result["uncontrolled"]
    assert max(careless["closed_set"]["p"], careless["zero_shot"]["p"]) <= 0.01
    assert careless["zero_shot"]["accuracy"] > 0.64


def test_the_report_is_one_page_with_the_verdict_first_and_figures_come_with_their_numbers(studio, tmp_path):
    files = studio.files(tmp_path, studio.shuffled(SIX), gain=0.8)
    result = evaluate(*files, "--report", tmp_path / "new/report.html", "--figures", tmp_path / "figures")
    assert (result["verdict"], result["simulated"], result["zero_shot"]["pairs"]) == ("signal", True, 15)
    assert result["retrieval"]["seen"]["top"]["1"]["p"] <= 0.01
    page = (tmp_path / "new/report.html").read_text(encoding="utf-8")
    assert page.index("Simulated EEG") < page.index("<h1>Signal</h1>") < page.index("<img")
    assert set(re.findall(r'(?:src|href)="([^:"]*)', page)) == {"data"}
    assert (page.count("image/svg"), page.count("image/webp")) == (6, 24)
    assert re.findall(r"<b>S(\d+)</b>", page) == [str(number) for number in range(1, 11)]
    assert "No tested trial has a rating" in page
    with (tmp_path / "figures/simulated-imagine-confusion.csv").open(encoding="utf-8") as file:
        assert [list(map(int, row[1:])) for row in list(csv.reader(file))[1:]] == result["closed_set"]["confusion"]
    assert "guitar" in (tmp_path / "figures/simulated-imagine-confusion.svg").read_text(encoding="utf-8")


def test_labels_that_the_catalogue_lacks_are_still_tested_and_stay_text(studio, tmp_path):
    labels = ["n01776313", "=<b>$x^$"]
    files = studio.files(tmp_path, studio.shuffled(labels, runs=1), gain=1)
    result = evaluate(*files, "--report", tmp_path / "r.html", "--figures", tmp_path)
    assert (result["verdict"], result["zero_shot"], result["retrieval"]) == ("signal", None, None)
    assert "--catalogue" in result["missing"]["zero_shot"]
    assert "=<b>" not in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "\n'=<b>$x^$," in (tmp_path / "simulated-imagine-confusion.csv").read_text(encoding="utf-8")


def test_viewing_is_never_pooled_with_imagery(studio, tmp_path):
    seen = studio.files(tmp_path, studio.shuffled(PAIR, runs=1), task="see", gain=1)
    result = evaluate(*seen, *studio.files(tmp_path, studio.shuffled(PAIR, runs=1), seed=1))
    assert (result["verdict"], result["trials"]) == ("no-signal", 24)
    assert (result["see"]["verdict"], result["see"]["trials"]) == ("signal", 24)


def test_bad_input_is_refused_with_its_cause(studio, tmp_path):
    (file,) = studio.files(tmp_path, [PAIR])
    (unmarked,) = studio.files(tmp_path, [PAIR], task="other")
    with pytest.raises(InputError, match="the same trials"):
        evaluate(file, file)
    with pytest.raises(InputError, match=r"other/cup.*--event"):
        evaluate(unmarked)
    with pytest.raises(InputError, match="not an HTML file"):
        evaluate("--report", unmarked, file)


def test_a_subset_of_the_concepts_is_scored_alone_and_decoders_are_compared_on_it(studio, tmp_path):
    files = studio.files(tmp_path, studio.shuffled([*PAIR, "apple"], runs=2), gain=1)
    result = evaluate(*files, "--concepts", f"{PAIR[0]}, apples", "--decoder", "default", "--decoder", "plain")
    assert (sorted(result["names"].values()), result["closed_set"]["chance"]) == (sorted([PAIR[0], "apple"]), 0.5)
    ours, plain = (each["score"]["accuracy"] for each in result["decoders"].values())
    assert ours == result["live_decoder"]["accuracy"] and result["differences"][0]["mean"] == pytest.approx(
        ours - plain
    )
    assert (
        f"{result['trials']} imagery trials of 2 concepts" in result["methods"] and "zero-shot" not in result["methods"]
    )
    with pytest.raises(InputError, match="No trial is of 'tiger'"):
        evaluate(*files, "--concepts", "apple,tiger")


def write_session(studio, folder, words, describe, mode, **signal):
    """`describe(number, concept, moment)` gives a trial's own fields, and the events that follow it."""
    ((samples, cues),) = studio.record([words], step_s=8, **signal)
    folder.mkdir()
    catalogue, plan = CatalogueReference.of(studio.catalogue), Plan(mode=mode, agenda=())
    facts = {"version": "0", "participant": "P01", "simulated": True, "channels": CHANNELS, "model": None}
    SessionManifest(**facts, catalogue=catalogue, settings=Settings(), plan=plan).save(folder / "manifest.json")
    session = Session(folder)
    writer = XdfWriter(
        session.eeg_path(1), StreamDescription("EEG", "amp", "lab", RATE_HZ, CHANNELS, ("EEG",) * 6, ("uV",) * 6)
    )
    writer.write_samples(Chunk(samples.T, np.arange(samples.shape[1]) / RATE_HZ))
    writer.close()
    log = []
    for number, (sample, word) in enumerate(cues):
        concept, onset = (
            studio.vocabulary.require(word),
            events.Moment(time_s=sample / RATE_HZ, uncertainty_s=0, part=1, arrived_at=0),
        )
        fields, later = describe(number, concept, onset)
        said = {"name": "", "probability": 0.8, "chance": 0.5, "coherence": 0.6, "example": concept, "roots": None}
        claim = events.DecidedClaim(**said) if number % 2 else None
        decision = events.Decision(
            model="", mask=(), ranking=(concept,), probabilities=(0.8,), confidence=0.8, chance=0.5, claim=claim
        )
        window = {"start": sample, "stop": sample + 4 * RATE_HZ, "decision": decision if mode == "live" else None}
        log += (
            events.Began(trial=number, onset=onset, window_s=(0, 4), **fields),
            events.Measured(trial=number, rejected=None, **window),
            *later,
        )
    (folder / "log.jsonl").write_text("".join(event.model_dump_json() + "\n" for event in log), encoding="utf-8")
    return folder


def test_a_calibration_is_judged_from_before_its_cue_and_not_from_before_the_press(studio, tmp_path):
    def describe(number, concept, onset):
        cue_onset = onset.model_copy(update={"time_s": onset.time_s - 2.5})
        fields = {"purpose": "calibration" if number else "practice", "cue": concept, "cue_onset": cue_onset}
        return fields | {"block": number // 4}, [events.Rated(trial=number, vividness=1 + number % 3)]

    words = [word for run in studio.shuffled(PAIR, runs=2) for word in run]
    folder = write_session(studio, tmp_path / "session", words, describe, "calibration", gain=1, during=(-1.5, 4))
    result = evaluate(folder)
    assert (result["verdict"], result["trials"], result["protocol"]["eyes"]) == ("signal", 47, "open")
    assert result["controls"]["before_cue"]["outcome"] == "clear"
    assert result["claims"]["accuracy"] > 0.8 and result["claims"]["chance"] == pytest.approx(0.5)
    assert result["vividness"]["ratings"] == {"1": 15, "2": 16, "3": 16}


def test_words_spoken_after_the_guess_and_retries_never_make_a_signal(studio, tmp_path):
    def describe(number, concept, _):
        word = {"heard": "", "by": "voice", "sense": "", "similarity": 1, "matches": True, "picture": None}
        judged = [events.Judged(trial=number, concept=concept, **word)] if number else []
        return {"purpose": "free", "retry": int(number % 4 == 3)}, judged

    words = [word for run in studio.shuffled(PAIR, runs=2) for word in run]
    folder = write_session(studio, tmp_path / "session", words, describe, "live", gain=1)
    result = evaluate(folder, "--report", tmp_path / "r.html")
    assert (result["verdict"], result["closed_set"]) == ("too-few-trials", None)
    live = result["live"]
    assert (live["spoken"]["trials"], live["spoken"]["accuracy"], live["unanswered"]) == (35, 1, 1)
    assert (live["repeats"], live["cued"]) == ({"trials": 12, "right": 12}, None)
    assert (live["cued_claims"], live["spoken_claims"]["claims"], live["spoken_claims"]["trials"]) == (None, 12, 35)
    assert live["reliability"]["calibration_error"] == pytest.approx(0.2)
    assert "35 first attempts, named after the guess" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_the_gao_layout_is_confounded_and_its_three_valid_groups_are_named(studio, tmp_path):
    for seed, (task, codes) in enumerate({"AVI": [1, 2, 3], "FVI": [1, 2, 3], "OVI": [1, 2, 3, 4]}.items()):
        ((samples, cues),) = studio.record(studio.shuffled(codes, runs=1), drift=0.3, seed=seed)
        signals = [
            edfio.BdfSignal(row, RATE_HZ, label=name, physical_dimension="uV")
            for row, name in zip(samples, CHANNELS, strict=True)
        ]
        edfio.Bdf(signals).write(tmp_path / f"sub-01_ses-01_task-{task}_eeg.bdf")
        table = "latency\tvalue\n" + "".join(f"{sample}\t{code}\n" for sample, code in cues)
        (tmp_path / f"sub-01_ses-01_task-{task}_events.tsv").write_text(table, encoding="utf-8")
    result = evaluate(tmp_path, "--config", EXAMPLES / "gao.toml")
    groups = sorted(sorted(result["names"][concept] for concept in group) for group in result["design"]["groups"])
    assert groups == [["bird", "dog", "fish"], ["chair", "cup", "scissors", "watch"], ["circle", "square", "star"]]
    assert (result["verdict"], result["closed_set"]["chance"]) == ("confounded", pytest.approx(0.3))


def test_in_the_wilson_layout_an_eog_channel_that_explains_the_score_vetoes_it(studio, tmp_path):
    words = [word for run in studio.shuffled(["flower", "guitar", "penguin"], runs=2) for word in run]
    ((samples, cues),) = studio.record([words], gain=1, at=("Fp1", "C3"))
    stem, names = tmp_path / "sub-013_ses-01_task-experiment_run-01", ["HEOGR", "Cz", *CHANNELS[2:]]
    eeg = {"data": samples, "nbchan": 6, "pnts": samples.shape[1], "trials": 1, "srate": float(RATE_HZ), "xmin": 0}
    eeg |= {"chanlocs": np.rec.fromarrays([names], names=["labels"]), "event": []}
    savemat(f"{stem}_eeg.set", {"EEG": eeg})
    rows = (f"{sample / RATE_HZ}\t0\t0, Imagination_image_{word}_c###my_stream_name\n" for sample, word in cues)
    Path(f"{stem}_events.tsv").write_text("onset\tduration\tvalue\n" + "".join(rows), encoding="utf-8-sig")
    result = evaluate(tmp_path, "--config", EXAMPLES / "wilson.toml")
    assert (result["verdict"], result["trials"], result["eye_channels"]) == ("confounded", 48, ["HEOGR"])
