"""How long one epoch, a fit and an update take, the first beside MNE with pyRiemann and scikit-learn."""

import time
from collections.abc import Callable
from dataclasses import replace
from statistics import median

import mne
import numpy as np
from pyriemann.estimation import Covariances
from pyriemann.tangentspace import TangentSpace
from scipy.special import softmax
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

from ....decoder.covariance import band_covariances
from ....decoder.data import ConceptSpace, Trials
from ....decoder.fitting.fit import fit
from ....decoder.fitting.recipes import CLASSIC_BANDS_HZ
from ....decoder.learning.adapt import adapt
from ....decoder.model import Model
from ....decoder.settings import AdaptationSettings, DecoderSettings
from .virtual import SETTINGS, VirtualParticipant, parser_for, space_at

RATE_HZ, CONCEPTS = 512, 21_000


def milliseconds(job: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def enlarged(space: ConceptSpace, rng: np.random.Generator) -> ConceptSpace:
    """Fill the space up with blends of its own concepts."""
    count = CONCEPTS - len(space.ids)
    blends = rng.dirichlet(np.full(len(space.ids), 0.02), count).astype(np.float32)
    ids = (*space.ids, *(f"blend-{number}" for number in range(count)))
    return ConceptSpace(
        ids, np.vstack([space.cls, blends @ space.cls]), np.vstack([space.middle, blends @ space.middle])
    )


def usual_way(space: ConceptSpace, rng: np.random.Generator) -> Callable[[np.ndarray], object]:
    """Decode (n_channels, n_times) by filters, covariance, tangent space, ridge and cosine. Speed needs no real fit."""
    estimate, examples = Covariances("oas"), rng.standard_normal((8, 64, 4 * RATE_HZ))
    tangent = TangentSpace().fit(estimate.transform(examples))
    ridge = Ridge().fit(np.tile(tangent.transform(estimate.transform(examples)), 4), space.directions[:8])

    def decode(samples: np.ndarray) -> object:
        bands = [mne.filter.filter_data(samples.astype(float), RATE_HZ, *band) for band in CLASSIC_BANDS_HZ.values()]
        features = tangent.transform(estimate.transform(np.array(bands))).reshape(1, -1)
        return np.argsort(-softmax(space.directions @ ridge.predict(features)[0].astype(np.float32)))

    return decode


def update_ms(model: Model, calibration: Trials, buffer: Trials, space: ConceptSpace) -> float:
    """As in a session, the learner has met all the words but the newest, and is given the space anew."""
    words = [buffer.select([place]) for place in range(len(buffer))]

    def update() -> None:
        adapt(model, calibration, [*words[:-1], replace(words[-1])], replace(space), AdaptationSettings())

    return milliseconds(update, 5)


def main() -> None:
    arguments = parser_for(__doc__).parse_args()
    rng, small = np.random.default_rng(0), space_at(arguments.catalogue)
    large = enlarged(small, rng)
    calibration, words, later = VirtualParticipant(arguments.shared, 0).design("adaptation").values()
    samples = (20 * rng.standard_normal((64, 4 * RATE_HZ))).astype(np.float32)
    peer = usual_way(large, rng)
    for threads in (1, 2):
        with threadpool_limits(threads):
            print(f"One epoch, the usual way, {threads} threads: {milliseconds(lambda: peer(samples), 9):.1f} ms")
    models = {}
    for settings in (SETTINGS, DecoderSettings(recipe="plain")):
        start = time.perf_counter()
        model = models[settings.recipe] = fit(calibration, large, settings)
        print(f"Fit, {settings.recipe}, {CONCEPTS} concepts: {time.perf_counter() - start:.1f} s")
        epoch_ms = milliseconds(lambda m=model: m.decode(band_covariances(samples, RATE_HZ, SETTINGS)[None]), 100)
        print(f"One epoch, {settings.recipe}: {epoch_ms:.1f} ms")
    frozen, many = fit(calibration, small, SETTINGS), Trials.join([words, later, later, later])
    for model, space, buffer in ((frozen, small, words), (frozen, small, many), (models["default"], large, words)):
        taken = update_ms(model, calibration, buffer, space)
        print(f"Update from {len(buffer)} words, {len(space.ids)} concepts: {taken:.0f} ms")


if __name__ == "__main__":
    main()
