"""Simulated EEG: 1/f background, alpha, blinks, mains, and rhythms whose size depends on what is imagined or seen."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..acquisition.channels.electrodes import scalp_xy
from ..acquisition.channels.montage import PRESETS
from ..retrieval.catalogue import Catalogue
from .noise import Noise

CAP_64, CAP_32 = tuple(PRESETS["gtec64"].split()), tuple(PRESETS["acticap64"].split()[:32])
SOURCES = 8
BACKGROUND_UV, ALPHA_UV, BLINK_UV, MAINS_UV = 9.85, 5.0, 120.0, 2.0
CLOSED_EYES_GAIN = 3.0
SEEING_GAIN, EVOKED_GAIN = 1.5, 3.0
"""Against imagining: how much further seeing moves each rhythm, and how large the evoked response is."""
WOBBLE = 0.2
"""How much the logarithm of a rhythm's size varies between imaginings of one concept."""
EVOKED_S, PEAK_WIDTH_S = 0.5, 0.04
BLINK_S, BLINKS_PER_S = 0.3, 0.2
CORNERS_HZ = (0.3, 1.5, 7.0, 35.0)
"""Low-passed noises of equal power, with corners evenly spaced in log frequency, add up to 1/f."""


class Brain:
    """One simulated person. `seed` fixes their anatomy, and `noise_seed` the run.

    The signal follows the catalogue's own middle-layer geometry, which the decoder assumes too. So it exercises the
    software, and is no evidence of accuracy.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        signal_uv: float,
        rate_hz: float = 256.0,
        seed: int = 0,
        noise_seed: int = 0,
        channels: tuple[str, ...] = CAP_64,
    ) -> None:
        self.channels, self.rate_hz = channels, rate_hz
        self.eyes_closed = False
        anatomy = np.random.default_rng(seed)
        self._random = np.random.default_rng((seed, noise_seed, 1))
        places = np.array([scalp_xy(name) for name in self.channels])

        def spots(centres: NDArray, width: float) -> NDArray:
            return np.exp(-0.5 * (np.linalg.norm(places[:, None] - centres, axis=-1) / width) ** 2)

        spread = spots(places, 0.3) + 0.8 * np.eye(len(places))
        self._spread = BACKGROUND_UV * spread / np.linalg.norm(spread, axis=1, keepdims=True)
        self._alpha = ALPHA_UV * spots(np.array([[-0.25, -0.7], [0.25, -0.7]]), 0.35)
        self._signal = signal_uv * spots(anatomy.uniform((-0.7, -0.8), (0.7, 0.1), (SOURCES, 2)), 0.18)
        self._blink = BLINK_UV * spots(np.array([[0.0, 1.0]]), 0.35)
        self._mains = MAINS_UV * anatomy.uniform(0.3, 1, (len(places), 1))

        axes = np.linalg.svd(catalogue.middle - catalogue.middle.mean(axis=0), full_matrices=False)[0]
        axes = np.pad(axes, ((0, 0), (0, SOURCES)))[:, :SOURCES] * np.sqrt(len(axes))
        self._log_gains = dict(zip(catalogue.ids, 0.6 * axes.clip(-2.5, 2.5), strict=True))
        self._gains, self._imagining = np.ones(SOURCES), 0
        self._catalogue, self._evoked = catalogue, np.empty((SOURCES, 0))
        after_s = np.arange(int(EVOKED_S * rate_hz)) / rate_hz
        self._peaks = np.exp(-0.5 * ((after_s - np.linspace(0.12, 0.38, SOURCES)[:, None]) / PEAK_WIDTH_S) ** 2)

        background, rhythms = self._random.spawn(2)
        self._background = Noise(len(places), rate_hz, partial(_falling, rate_hz=rate_hz), background)
        self._rhythms = Noise(SOURCES + 2, rate_hz, _alpha_band, rhythms)
        self._count, self._next_blink_s = 0, 2.0

    def imagine(self, concept: str, seconds: float) -> None:
        """Start to imagine, from the next sample."""
        self._modulate(self._log_gains[concept], seconds)

    def see(self, picture: str, seconds: float) -> None:
        """Start to look at the picture with this key: its concept's rhythms, and a peak from each source in turn."""
        photo = self._catalogue.photo_with_key(picture)
        assert photo is not None
        log_gains = self._log_gains[self._catalogue.concept_of(photo)]
        self._modulate(SEEING_GAIN * log_gains, seconds)
        self._evoked = EVOKED_GAIN * log_gains[:, None] * self._peaks

    def take(self, count: int) -> NDArray[np.float32]:
        """Return the next samples in microvolts, (n_channels, count)."""
        time_s = (self._count + np.arange(count)) / self.rate_hz
        self._count += count
        rhythms = self._rhythms.take(count)
        rhythms[:2] *= CLOSED_EYES_GAIN if self.eyes_closed else 1.0
        rhythms[2:, : self._imagining] *= self._gains[:, None]
        self._imagining = max(self._imagining - count, 0)
        evoked, self._evoked = self._evoked[:, :count], self._evoked[:, count:]
        rhythms[2:, : evoked.shape[1]] += evoked
        eeg = self._spread @ self._background.take(count) + self._alpha @ rhythms[:2] + self._signal @ rhythms[2:]
        eeg += self._blink * self._blinks(time_s) + self._mains * np.sin(2 * np.pi * 50 * time_s)
        return eeg.astype(np.float32)

    def _modulate(self, log_gains: NDArray, seconds: float) -> None:
        self._gains = np.exp(log_gains + WOBBLE * self._random.standard_normal(SOURCES))
        self._imagining = round(seconds * self.rate_hz)

    def _blinks(self, time_s: NDArray) -> NDArray:
        lids = np.zeros_like(time_s)
        while True:
            lids += np.sin(np.pi * ((time_s - self._next_blink_s) / BLINK_S).clip(0, 1)) ** 2
            if self._next_blink_s + BLINK_S > time_s[-1]:
                return lids * (not self.eyes_closed)
            self._next_blink_s += BLINK_S + self._random.exponential(1 / BLINKS_PER_S)


def _falling(frequencies_hz: NDArray, rate_hz: float) -> NDArray:
    poles = np.exp(-2 * np.pi * np.array(CORNERS_HZ) / rate_hz)[:, None]
    return np.abs((np.sqrt(1 - poles**2) / (1 - poles * np.exp(-2j * np.pi * frequencies_hz / rate_hz))).sum(axis=0))


def _alpha_band(frequencies_hz: NDArray) -> NDArray:
    """The gain of a second-order Butterworth filter from 8 to 13 Hz."""
    width = (13 - 8) * frequencies_hz
    return width**2 / np.hypot(width**2, (frequencies_hz**2 - 8 * 13) ** 2)
