"""Free reports on simulated nights, in which each thing that is named scales a rhythm of its own."""

import json

import mne
import numpy as np
import pytest
from scipy.signal import lfilter
from sklearn.metrics import roc_auc_score, roc_curve

from dreamwalking.base.errors import InputError
from dreamwalking.configs.settings import Settings
from dreamwalking.controls.scores import rotations
from dreamwalking.evaluation.loading import EvaluationData
from dreamwalking.research.free_reports import scoring
from dreamwalking.research.free_reports.decode import decode_reports
from dreamwalking.research.free_reports.synsets import base_synsets
from dreamwalking.research.free_reports.table import read_table
from dreamwalking.retrieval.language.nouns import nouns_in
from dreamwalking.retrieval.words import name_of
from dreamwalking.scripts.benchmarks.evaluation.nights import THINGS, night


def decode(studio, table, recordings, training=(), window_s=(-9, 0)):
    data = EvaluationData(Settings(), studio.vocabulary)
    return decode_reports(data, read_table(table), recordings, training, None, window_s, 10)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a dog in a street", "dog, street"),
        ("I saw a man walking two dogs in the park", "man, dogs, park"),
        ("A black cat sits on an orange chair", "cat, chair"),
        ("a bird flies over the house; flies on a cake", "bird, house, flies, cake"),
        ("We park the car. I can watch a big plane", "car, plane"),
        ("a saw, a can and a tennis ball", "saw, can, tennis ball"),
        ("I didn't see a dog or a cat in the street", "street"),
        ("no dog, just children", "children"),
        ("There was no dog, cat or bird. I dont see a car", ""),
        ("I can't remember anything except a man in a T-shirt", "man, t shirt"),
        ("It was dark, and I don't remember", ""),
    ],
)
def test_nouns_are_told_from_verbs_adjectives_and_denials(text, words):
    assert ", ".join(nouns_in(text).values()) == words


def test_italian_nouns_have_the_same_synsets():
    assert nouns_in("un cane e due gatti, non una mela", "it").keys() == nouns_in("a dog and cats").keys()


def test_rare_nouns_rise_to_the_most_specific_kind_that_is_common_enough():
    texts = ["a poodle", "a puppy", "a dog", "an eagle", "an owl", "a duck", "a horse", "a hammer", "a cloud"] * 2
    bases = base_synsets([nouns_in(text) for text in texts], 6)
    assert {name_of(wnid): rows for wnid, rows in bases.items()} == {
        "dog": {0, 1, 2, 9, 10, 11},
        "bird": {3, 4, 5, 12, 13, 14},
    }


def test_roc_and_its_area_are_scikit_learns():
    rng = np.random.default_rng(0)
    present = (np.arange(60) < 20)[rotations(np.zeros(60, int), 3)][..., None]
    scores = rng.standard_normal(present.shape) + present
    assert scoring.areas(scores, present)[:, 0] == pytest.approx([*map(roc_auc_score, present, scores)])
    false, true, _ = roc_curve(present[0], scores[0])
    found = scoring.roc(scores[..., 0], present[..., 0])
    assert found.true_rates == pytest.approx([true[false <= rate + 1e-9].max() for rate in found.false_rates])


def test_identification_falls_to_chance_with_scores_that_know_nothing():
    rng = np.random.default_rng(0)
    present = (rng.random((400, 12)) < 0.25)[rotations(np.zeros(400, int), 5)]
    for size, score in scoring.identification(rng.standard_normal(present.shape), present).items():
        assert score.null_mean == pytest.approx(1 / size, rel=0.3, abs=0.005)
    assert scoring.identification(present.astype(float), present)[10].accuracy > 0.95


def test_lasting_themes_and_drifting_scores_make_no_false_signal():
    runs, false = scoring.runs_of(np.zeros(120, int)), []
    for seed in range(60):
        themes, scores = lfilter([1], [1, -0.85], np.random.default_rng(seed).standard_normal((2, 120, 1)), axis=1)
        present = (themes > np.median(themes))[rotations(runs, 99)]
        areas = scoring.areas(np.broadcast_to(scores, present.shape), present)[:, 0]
        false.append(np.mean(areas >= areas[0]) <= 0.05)
    assert np.mean(false) <= 0.12


def test_the_command_decodes_reports_from_other_reports(cli, tmp_path):
    recording, table = night(tmp_path, gain=0.5)
    table.write_text(table.read_text().replace("I saw", "<b>=I saw", 1))
    report = tmp_path / "reports.html"
    result = json.loads(cli("reports", table, recording, "--json", "--report", report, "--figures", tmp_path).stdout)
    assert (result["trained_on"], result["used"]) == ("reports", 100)
    assert {synset["name"] for synset in result["synsets"]} == set(THINGS)
    assert all(synset["auc"]["accuracy"] > 0.75 and synset["corrected_p"] <= 0.05 for synset in result["synsets"])
    for score in (result["pairwise"]["within"], result["pairwise"]["across"], *result["identification"].values()):
        assert score["p"] <= 0.01
        assert score["low"] > score["null_mean"]
    page = report.read_text(encoding="utf-8")
    assert "&lt;b&gt;=I saw" in page
    assert (tmp_path / "simulated-roc.svg").exists()


def test_without_signal_nothing_is_found_though_the_eeg_drifts_and_themes_last(studio, tmp_path):
    recording, table = night(tmp_path, gain=0, drift=0.3, lasting=0.8)
    result = decode(studio, table, [recording])
    assert min(result.mean_auc.p, result.pairwise.all.p, result.identification[2].p) > 0.01
    assert result.pairwise.all.null_mean == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("gain", [0, 0.5])
def test_viewing_trials_can_teach_the_decoder(studio, tmp_path, gain):
    recording, table = night(tmp_path, gain=gain, viewed=list(THINGS)[:-1])
    result = decode(studio, table, [recording], [recording])
    assert result.trained_on == "see"
    assert {synset.name for synset in result.synsets} == set(list(THINGS)[:-1])
    assert (result.mean_auc.p <= 0.01) == (result.pairwise.all.accuracy > 0.75) == bool(gain)


def test_a_trial_inside_a_reports_window_is_not_learnt_from(studio, tmp_path):
    recording, table = night(tmp_path, gain=0.5)
    raw = mne.io.read_raw(recording, preload=True, verbose="error")
    rows = [(float(row.time) - 6, next(iter(nouns_in(row.text)))) for row in read_table(table).reports]
    raw.set_annotations(mne.Annotations([onset for onset, _ in rows], 4, [f"see/{wnid}" for _, wnid in rows]))
    raw.save(recording, overwrite=True, verbose="error")
    with pytest.raises(InputError, match="no usable viewing trials"):
        decode(studio, table, [recording], [recording])


def test_reports_are_placed_by_their_recordings_name_and_never_by_guess(studio, tmp_path):
    (first, table), (second, other) = (night(tmp_path / name, 0.5, seed=len(name), count=40) for name in ("a", "bb"))
    with pytest.raises(InputError, match=r"Line 2 .* names no recording"):
        decode(studio, table, [first, second])
    with pytest.raises(InputError, match=r"Line 3 .* would share EEG"):
        decode(studio, table, [first], window_s=(-30, 0))
    rows = [
        f"{name}\\{first.name},{line},{'cat' * (number == 0)}"
        for name, path in (("bb", other), ("a", table))
        for number, line in enumerate(path.read_text().splitlines()[1:])
    ]
    table.write_text("\n".join(["File,time,report,nouns", *rows]))
    result = decode(studio, table, [first, second])
    assert result.mean_auc.accuracy > 0.75
    assert [list(each.nouns.values()) for each in result.reports if each.line in (2, 42)] == [["cat"], ["cat"]]


def test_a_kind_that_is_often_named_keeps_its_subkinds():
    nouns = [nouns_in(text) for text in ["a dog", "a poodle", "a car", "a pug"] * 4]
    assert {name_of(wnid): len(rows) for wnid, rows in base_synsets(nouns, 4).items()} == {"dog": 12, "car": 4}


def test_a_file_for_each_awakening_still_makes_runs_to_hold_out():
    assert np.bincount(scoring.runs_of(np.arange(40))).tolist() == [8] * 5
    assert np.bincount(scoring.runs_of(np.repeat([0, 1, 2], [50, 48, 2]))).tolist() == [25, 25, 25, 25]
