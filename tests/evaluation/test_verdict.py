"""Designs and confounds, from samples to the verdict."""

import numpy as np
import pytest

from dreamwalking.evaluation.evaluate import decide

PAIR, FOUR = ["dog", "cup"], ["dog", "cat", "cup", "guitar"]


@pytest.fixture
def judge(studio):
    return lambda runs, **signal: decide(studio.data(runs, **signal).trials("imagine"), studio.catalogue)


def vetoes(result):
    return [name for name, control in result.controls.items() if control.outcome == "vetoes" and name != "remainder"]


def test_a_signal_is_found_on_held_out_recordings_despite_drift(studio, judge):
    result = judge(studio.shuffled(FOUR), gain=0.5, drift=0.3)
    assert (result.verdict, result.closed_set.chance, result.design.held_out) == ("signal", 0.25, "recordings")
    assert result.closed_set.low < result.closed_set.accuracy <= result.closed_set.high
    assert np.sum(result.closed_set.confusion, axis=1).tolist() == [18] * 4
    assert result.categories.same_category_share == pytest.approx(1 / 6)
    assert max(result.scalp["alpha"], key=result.scalp["alpha"].get) in ("O1", "O2")


def test_a_single_run_of_two_concepts_is_enough(studio, judge):
    result = judge(studio.shuffled(PAIR, runs=1), gain=0.5)
    assert (result.verdict, result.design.held_out) == ("signal", "blocks of consecutive trials")


def test_always_guessing_the_common_concept_is_no_signal(studio, judge):
    result = judge(studio.shuffled(["dog"] * 5 + ["cup"]), drift=0.5)
    assert (result.verdict, result.closed_set.chance) == ("no-signal", 0.5)
    assert result.closed_set.null_mean == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(
    ("control", "cause", "signal"),
    [
        ("eyes", "movements of the eyes", {"at": ("Fp1", "Fp2")}),
        ("muscle", "muscle activity", {"band": (38, 58)}),
        ("before_cue", "before the cue", {"during": (-1, 4)}),
        ("cue_response", "response to the cue", {"during": (0, 0.8)}),
    ],
)
def test_a_control_that_explains_the_score_vetoes_it(studio, judge, control, cause, signal):
    result = judge(studio.shuffled(PAIR), gain=1.0, **signal)
    assert (result.verdict, vetoes(result)) == ("confounded", [control])
    assert cause in result.reasons[0]


def test_a_control_under_half_of_the_score_only_warns(studio):
    runs = studio.shuffled([*FOUR, "apple", "chair"], runs=5)
    trials = studio.data(runs, gain=1.0).trials("imagine")
    trials.eyes[:] = studio.data(runs, gain=0.15, at=("Fp1",), seed=1).trials("imagine").eyes
    result = decide(trials, studio.catalogue)
    assert (result.verdict, result.controls["eyes"].outcome) == ("signal", "warns")
    assert any(reason.startswith("Warning: the eyes") for reason in result.reasons)


def test_strict_alternation_cannot_be_told_from_a_trace_of_the_previous_trial(judge):
    result = judge([PAIR * 12] * 3, gain=1.0, step_s=4)
    assert (result.verdict, vetoes(result)) == ("confounded", ["carry_over"])


@pytest.mark.parametrize(("during", "verdict"), [((0, 4), "signal"), ((4.5, 8.5), "confounded")])
def test_shuffled_pairs_give_away_part_of_the_order_and_only_what_goes_beyond_it_counts(judge, during, verdict):
    rng = np.random.default_rng(0)
    runs = [np.concatenate([rng.permutation(PAIR) for _ in range(16)]).tolist() for _ in range(3)]
    result = judge(runs, gain=1.0, step_s=4 if verdict == "signal" else 5, during=during)
    assert (result.verdict, vetoes(result)) == (verdict, ["carry_over"] * (verdict != "signal"))


@pytest.mark.parametrize(
    ("band", "verdict", "veto"),
    [((8, 13), "signal", []), ((1, 4), "confounded", ["eyes"]), ((18, 33), "confounded", ["muscle"])],
)
def test_without_channel_names_slow_and_fast_activity_stand_in_for_eyes_and_muscle(studio, judge, band, verdict, veto):
    result = judge(studio.shuffled(PAIR), gain=0.7, band=band, channels=tuple(f"Ch{n}" for n in range(6)))
    assert (result.verdict, vetoes(result)) == (verdict, veto)
    assert any("under 4 Hz stands in" in reason for reason in result.reasons)


def test_two_artefacts_cannot_cover_for_each_other(studio):
    runs = studio.shuffled(PAIR)
    necks = (samples for samples, _ in studio.record(runs, gain=1.0, band=(18, 30), seed=1))
    data = studio.data(runs, gain=1.0, during=(0, 0.8), damage=lambda samples: np.add(samples, next(necks), samples))
    result = decide(data.trials("imagine"), studio.catalogue)
    assert (result.verdict, result.controls["remainder"].outcome) == ("confounded", "vetoes")


def test_a_control_that_cannot_run_is_named_and_leaves_the_verdict_open(studio):
    data = studio.data(studio.shuffled(PAIR), gain=1.0, marker={"window_s": (0, 1.2), "length_s": 1.2})
    result = decide(data.trials("imagine"), studio.catalogue)
    assert (result.verdict, result.controls["cue_response"].outcome) == ("inconclusive", "not-run")
    assert "first second after the cue" in result.reasons[0]


@pytest.mark.parametrize("window_s", [(0, 0.8), (-1, 1.5)])
@pytest.mark.parametrize(("during", "verdict"), [((0, 4), "signal"), ((0, 0.8), "confounded")])
def test_what_follows_a_short_window_stands_in_for_its_later_part(studio, window_s, during, verdict):
    data = studio.data(studio.shuffled(PAIR), gain=1.0, during=during, step_s=7, marker={"window_s": window_s})
    assert decide(data.trials("imagine"), studio.catalogue).verdict == verdict


@pytest.mark.parametrize(
    ("runs", "cause"),
    [
        ([["dog"] * 24, ["cup"] * 24] * 2, "tied to recordings"),
        ([["dog"] * 20 + ["cup"] * 20], "blocked"),
        ([["dog"] * 12 + ["cup"] * 12] * 5, "blocked"),
    ],
)
def test_a_design_with_no_valid_comparison_is_confounded_and_gets_no_score(judge, runs, cause):
    result = judge(runs, drift=0.5)
    assert (result.verdict, result.closed_set) == ("confounded", None)
    assert cause in result.reasons[0]


def test_streaks_in_the_same_order_in_every_run_are_caught_by_time_alone(judge):
    result = judge([np.repeat(FOUR, 6).tolist()] * 5, drift=0.5)
    assert result.closed_set.p <= 0.01
    assert (result.verdict, vetoes(result)[0]) == ("confounded", "time")


def test_streaks_in_a_random_order_can_show_a_signal(judge):
    rng = np.random.default_rng(0)
    result = judge([np.repeat(rng.permutation(FOUR * 2), 4).tolist() for _ in range(4)], gain=0.7, drift=0.2)
    assert result.verdict == "signal"
    assert result.design.episodes <= 32


@pytest.mark.parametrize("one_file", [False, True])
@pytest.mark.parametrize(("gain", "verdict"), [(0, "confounded"), (1, "signal")])
def test_concepts_recorded_apart_are_compared_only_within_their_group(studio, judge, one_file, gain, verdict):
    runs = [*studio.shuffled(["dog", "cup", "apple"], runs=1), *studio.shuffled(["cat", "guitar", "chair"], runs=1)]
    result = judge([runs[0] + runs[1]] if one_file else runs, gain=gain, drift=0.5)
    assert result.verdict == verdict
    assert result.closed_set.chance == pytest.approx(1 / 3)
    assert any("remain valid are within" in reason for reason in result.reasons)


@pytest.mark.parametrize("runs", [[PAIR * 7], [["dog"] * 30], [["dog"] * 8, ["cup"] * 8], [list("abcdefghijkl") * 2]])
def test_too_few_trials_takes_precedence(judge, runs):
    result = judge(runs, gain=1.0)
    assert (result.verdict, result.closed_set) == ("too-few-trials", None)


def test_a_dead_channel_is_left_out_and_a_nan_costs_one_trial(studio):
    def damage(samples):
        samples[2] = np.nan
        samples[3, 300] = np.nan

    data = studio.data(studio.shuffled(PAIR), gain=0.5, damage=damage)
    result = decide(data.trials("imagine"), studio.catalogue)
    assert (result.verdict, result.trials, data.rejected.total()) == ("signal", 69, 3)
    assert "C3" in data.notes[0]
