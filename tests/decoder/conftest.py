"""A small made-up participant, whose concepts set the strength of a few rhythms."""

import numpy as np
import pytest
from scipy.signal import butter, sosfilt

from dreamwalking.decoder.covariance import band_covariances
from dreamwalking.decoder.data import ConceptSpace, Trials
from dreamwalking.decoder.fitting.fit import fit
from dreamwalking.decoder.settings import DecoderSettings
from dreamwalking.decoder.tangent import Centre

# Sixty concepts in six kinds. Both the pictures and the EEG follow the kind, and each has quirks of its own.
_rng = np.random.default_rng(0)
KINDS = np.arange(60) % 6
IDS = tuple(f"c{row}" for row in range(60))
SPACE = ConceptSpace(IDS, *(_rng.normal(size=(6, 48))[KINDS] + 1.5 * _rng.normal(size=(60, 48)) for _ in range(2)))
RESPONSES = 0.6 * _rng.normal(size=(6, 6))[KINDS] + 0.35 * _rng.normal(size=(60, 6))


class Person:
    anchors = IDS[:6]

    def __init__(self, seed=0, channels=16, rate_hz=128, bands_hz=((8, 13),), strength=1.0, sources=6):
        self.rng, self.rate_hz, self.strength = np.random.default_rng(seed), rate_hz, strength
        self.channels = tuple(f"E{number}" for number in range(channels))
        self.filters = [butter(4, band, "band", fs=rate_hz, output="sos") for band in bands_hz]
        self.patterns = self.rng.normal(size=(channels, sources))
        self.background = self.rng.normal(size=(channels, 12))

    def epoch(self, concept=None):
        sources, times = self.patterns.shape[1], round(4 * self.rate_hz)
        response = 0.6 * self.strength * RESPONSES[IDS.index(concept), :sources] if concept else 0
        gains = np.exp(response + 0.3 * self.rng.normal(size=sources))
        noise = self.rng.normal(size=(sources, times))
        rhythms = [sosfilt(self.filters[number % len(self.filters)], row) for number, row in enumerate(noise)]
        samples = 3 * self.patterns * gains @ rhythms + self.background @ self.rng.normal(size=(12, times))
        return (samples + 0.5 * self.rng.normal(size=samples.shape)).astype(np.float32)

    def covariances(self, concepts, spoil=None):
        epochs = [self.epoch(concept) for concept in concepts]
        return np.array([band_covariances(spoil(e) if spoil else e, self.rate_hz, DecoderSettings()) for e in epochs])

    def trials(self, concepts=anchors, rounds=10, spoil=None, day="one"):
        said = tuple(str(concept) for _ in range(rounds) for concept in self.rng.permutation(concepts))
        blocks, count = tuple(place // len(concepts) for place in range(len(said))), len(said)
        return Trials(self.channels, self.covariances(said, spoil), said, blocks, (day,) * count, ((),) * count)

    def calibrated(self, **options):
        self.calibration = self.trials(**options)
        self.model = fit(self.calibration, SPACE, DecoderSettings())
        return self

    @staticmethod
    def results(model, trials, candidates=None):
        """Return each truth's place in the ranking, and each confidence, following the trials' day."""
        decodings, centre = [], Centre(trials.days[0])
        for epoch in trials.covariances:
            decodings.append(model.decode(epoch[None], candidates, centre))
            centre = decodings[-1].centre
        places = [list(d.order).index(model.ids.index(c)) for d, c in zip(decodings, trials.concepts, strict=True)]
        return np.array(places), np.array([decoding.confidence for decoding in decodings])

    def accuracy(self, model, trials):
        return np.mean(self.results(model, trials, model.anchors)[0] == 0)


@pytest.fixture(scope="session")
def space():
    return SPACE


@pytest.fixture(scope="session")
def new_person():
    return Person


@pytest.fixture(scope="session")
def _calibrated():
    person = Person().calibrated()
    person.test = person.trials(rounds=40)
    return person


@pytest.fixture
def person(_calibrated):
    """Has a `calibration`, a `model` and `test` trials. Its later trials do not depend on the order of the tests."""
    _calibrated.rng = np.random.default_rng(1)
    return _calibrated
