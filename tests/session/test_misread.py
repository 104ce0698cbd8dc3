"""Recordings that are easy to misread, through the loader that every command uses."""

from collections import Counter

import numpy as np
import pytest

from dreamwalking.base.errors import InputError
from dreamwalking.configs.load import settings_from
from dreamwalking.session.trials import read_runs
from dreamwalking.tests.lab import calibrate


@pytest.fixture
def read(shared):
    def read(name, events=("1=dog", "2=cup"), **channels):
        settings = settings_from(None, list(events)).changed("channels", **channels)
        (run,) = read_runs([shared / "data/misread" / name], settings)
        return run

    return read


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("bids-own-latency-column", {}),
        ("bids-event-value-column", {}),
        ("bids-response-shares-codes", {"events": ["stimulus/1=dog", "stimulus/2=cup"]}),
        ("epoch-holds-next-cue.set", {}),
        ("epoch-holds-three-events.set", {}),
        ("marker-columns-code-block.xdf", {"events": ["cues.1:1=dog", "cues.1:2=cup"]}),
        ("marker-columns-time-code-time.xdf", {}),
        ("three-marker-channels.edf", {}),
        ("trigger-bits-skewed.bdf", {"events": ["1=dog", "3=cup"]}),
        ("trigger-upper-byte-high.bdf", {}),
        ("trigger-named-dtrig.edf", {}),
        ("nanovolts.edf", {}),
        ("millivolts-no-unit.edf", {"unit": "mV"}),
        ("microvolts-declared-mv.edf", {"unit": "uV"}),
        ("quality-columns.edf", {}),
        ("v-amp/a.ahdr", {}),
        ("half-the-declared-rate.xdf", {}),
    ],
)
def test_each_gives_the_trials_of_the_plain_recording(read, name, options):
    run, plain = read(name, **options), read("control.bdf")
    assert (run.channels, run.rate_hz, len(run.trials)) == (plain.channels, plain.rate_hz, 20)
    for trial, wanted in zip(run.trials, plain.trials, strict=True):
        assert (trial.label, trial.epoch.fault) == (wanted.label, None)
        np.testing.assert_allclose(trial.epoch.samples_uv, wanted.epoch.samples_uv, atol=0.6)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bids-response-shares-codes", "20 of stimulus.*20 of response"),
        ("marker-columns-code-block.xdf", r"cues\.1.*cues\.2"),
        ("one-line-a-code_raw.fif", "DIN2.*DIN1"),
        ("millivolts-no-unit.edf", "`unit`"),
        ("microvolts-declared-mv.edf", "`unit`"),
    ],
)
def test_what_is_ambiguous_is_refused(read, name, cause):
    with pytest.raises(InputError, match=cause):
        read(name)


def test_lines_are_mapped_by_name_and_repeated_markers_count_once(read):
    lines = read("one-line-a-code_raw.fif", ["DIN1=dog", "DIN2=cup"])
    assert Counter(trial.label for trial in lines.trials) == {"dog": 9, "cup": 9}
    assert len(read("noise-markers-repeated/n4_4.vhdr").trials) == 20


def test_trials_in_bad_spans_are_left_out_and_counted(read):
    run = read("bad-spans_raw.fif")
    assert len(run.trials) == 14 and "6 of the 20" in run.notes[0]


def test_markers_on_another_clock_say_so(read):
    assert all("different clocks, 1.7e+09 s" in t.epoch.fault for t in read("stamped-in-unix-time.xdf").trials)


def test_a_live_session_ends_on_a_first_trial_of_a_size_that_eeg_cannot_have(lab):
    calibrate()
    lab.live(toml='channels.unit = "mV"')
    with lab.lock:
        lab.hurry(lab.press("dog").blackout_s + 0.1)
    assert lab.process.wait(60) != 0
    assert "cannot be EEG in these units" in lab.session.ledger().trials[0].rejected
