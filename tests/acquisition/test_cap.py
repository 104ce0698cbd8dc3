"""The cap check on a stream, with a made-up clock."""

import numpy as np
import pytest

from dreamwalking.acquisition.cap.check import PUT_IT_ON, CapCheck
from dreamwalking.acquisition.cap.comparison import NOTHING
from dreamwalking.acquisition.cap.traces import NEEDED_S, TRACE_HZ, traces_of
from dreamwalking.acquisition.channels.layout import layout_of
from dreamwalking.acquisition.description import StreamDescription
from dreamwalking.acquisition.file_settings import ChannelSettings
from dreamwalking.acquisition.live.source import Chunk
from dreamwalking.acquisition.timing.timeline import SampleBuffer
from dreamwalking.tests.acquisition.test_quality import NAMES, eeg, read


class Rig:
    def __init__(self, samples, rate=256, names=NAMES, simulated=False):
        kinds, units = ("EEG",) * len(names), ("uV",) * len(names)
        self.stream = stream = StreamDescription("amp", "", "", rate, tuple(names), kinds, units, simulated=simulated)
        self.layout = layout = layout_of(stream.labels, kinds, units, ChannelSettings())
        self.buffer = SampleBuffer(stream, layout, 5)
        self.check = CapCheck(self.buffer, stream, layout)
        self.samples, self.rate, self.now, self.due = samples, rate, 100.0, 0.0

    def send(self, sends=None, stamps=None, block=8):
        """Let half a second pass at `sends` samples a second, stamped as if at `stamps`."""
        sends = self.rate if sends is None else sends
        self.now, self.due = self.now + 0.5, self.due + sends / 2
        if len(indices := np.arange(self.buffer.count, int(self.due) // block * block)):
            stamps_s = 100 + indices / stamps if stamps else self.now - (self.due - indices) / sends
            self.buffer.append(Chunk(self.samples[:, indices].T, stamps_s))

    def run(self, seconds, *sending, **options):
        """Return the stream's problem at each update."""
        problems = []
        for _ in range(round(2 * seconds)):
            self.send(*sending, **options)
            self.check.update(self.now)
            problems.append(self.check.problem)
        return problems

    def conditions(self):
        return {channel.problem for channel in self.check.channels}


def test_a_stream_that_dies_has_no_good_channel_until_it_is_back():
    rig = Rig(eeg(256, 20))
    assert not any(rig.run(10))
    assert rig.conditions() == {None}
    assert "No EEG is arriving" in rig.run(2, sends=0)[-1]
    assert (rig.conditions(), rig.check.spectrum_db, rig.check.settled) == ({"silent"}, None, False)
    rig.samples += 9000  # as an amplifier's offsets move when it is switched off and on
    assert not any(rig.run(3))
    assert rig.conditions() == {None}


def test_a_stream_that_never_starts_is_reported():
    assert "No EEG is arriving" in Rig(eeg(256)).run(6, sends=0)[-1]


@pytest.mark.parametrize("stamps", [None, 256], ids=["true stamps", "made-up stamps"])
@pytest.mark.parametrize("sends", [128, 200, 320])
def test_a_stream_that_sends_at_another_rate_than_it_declares_has_no_good_channel(sends, stamps):
    rig = Rig(eeg(256, 20))
    for _ in range(30):
        rig.run(0.5, sends, stamps, block=1)
        assert None not in rig.conditions()
    assert f"declares 256 Hz but sends {sends}" in rig.check.problem
    assert rig.conditions() == {"mistimed"}


@pytest.mark.parametrize("block", [1, 100, 256])
def test_large_blocks_a_gap_and_a_backlog_are_no_wrong_rate(block):
    rig = Rig(eeg(256, 70))
    rig.due = 2048
    rig.now += 8
    problems = rig.run(15, 256.2, block=block)
    rig.now += 1
    problems += rig.run(20, 256.2, block=block)
    assert not any(problems)


def test_the_simulator_may_hurry():
    assert not any(Rig(eeg(256, 50), simulated=True).run(5, sends=2560, stamps=256))


def test_the_comparison_names_what_the_headset_adds_and_is_quiet_otherwise(shared):
    samples, names, _ = read(shared / "data/eegmmidb/S001R04.edf")
    samples[names.index("Fp2"), 5600:] += 4 * np.sin(2 * np.pi * 72 * np.arange(samples.shape[1] - 5600) / 160)
    samples[names.index("P3"), 5600:] += np.random.default_rng(0).normal(0, 50, samples.shape[1] - 5600)
    rig = Rig(samples, 160, names)
    rig.run(5)
    rig.check.keep_as_off()
    assert rig.check.off is None
    rig.run(7)
    rig.check.keep_as_off()
    assert rig.check.comparison() == [PUT_IT_ON]
    rig.run(20)
    assert rig.check.comparison() == [NOTHING]
    rig.run(18)
    line, *_, noise, marked = rig.check.comparison()
    assert line == "A line at 72 Hz, of up to 2 µV rms, on Fp2."
    assert noise.startswith("From 35 to 79 Hz") and noise.endswith("on P3.")
    assert marked == "Newly marked muscle: P3."


@pytest.mark.parametrize("rate", [125, 256, 2400])
def test_traces_keep_eeg_and_show_nothing_of_mains_or_drift(rate):
    times = np.arange(round(NEEDED_S * rate)) / rate
    hums = [1000 * np.sin(2 * np.pi * hertz * times + phase) for hertz in (50, 60, 61.7) for phase in (0, 1.3)]
    alpha, *others = traces_of(np.array([20 * np.sin(2 * np.pi * 10 * times), 9e4 + 500 * times, *hums], np.float32))
    assert np.abs(others).max() < 2
    assert alpha.std() == pytest.approx(20 / np.sqrt(2), rel=0.03)
    assert np.abs(np.fft.rfft(alpha)).argmax() * TRACE_HZ / len(alpha) == 10
