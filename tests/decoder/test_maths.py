"""The decoder's own numpy, against scipy, pyRiemann and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyriemann.geometry.ajd import ajd_pham
from pyriemann.geometry.tangentspace import tangent_space
from scipy import signal, stats
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct
from sklearn.linear_model import Ridge as PeerRidge

from dreamwalking.base.errors import InputError
from dreamwalking.base.vectors import unit
from dreamwalking.decoder.chain import FilterBank, Likelihood, Ridge
from dreamwalking.decoder.covariance import band_covariances
from dreamwalking.decoder.fitting import likelihood
from dreamwalking.decoder.fitting.relevance import relevance, ridge_problem
from dreamwalking.decoder.fitting.similarity import diffusion_coordinates
from dreamwalking.decoder.fitting.sources import separate
from dreamwalking.decoder.settings import DecoderSettings

SETTINGS = DecoderSettings()


def test_band_covariance_is_the_cross_spectrum_integrated_over_the_band():
    samples = np.random.default_rng(0).normal(size=(3, 2048)).cumsum(axis=1)
    taper = signal.windows.tukey(4097, 0.125)[1::2]
    hz, spectra = signal.csd(samples[:, None], samples, 512, taper, detrend="linear")
    for (low, high), ours in zip(SETTINGS.bands_hz, band_covariances(samples, 512, SETTINGS), strict=True):
        inside = (hz >= low) & (hz <= high)
        np.testing.assert_allclose(ours, np.trapezoid(spectra.real[..., inside], hz[inside]), rtol=1e-4)


@given(st.sampled_from([128, 160, 250, 499.83, 1024, 4800]), st.floats(-5000, 5000), st.floats(-100, 100))
def test_a_sine_has_its_variance_at_any_rate_offset_and_drift(rate_hz, offset_uv, drift_uv):
    times = np.arange(round(4 * rate_hz)) / rate_hz
    samples = np.array([[1], [-2]]) * 10 * np.sin(2 * np.pi * 22.4 * times) + offset_uv + drift_uv * times
    expected = np.zeros((11, 2, 2))
    expected[SETTINGS.bands_hz.index((20, 25))] = [[50, -100], [-100, 200]]
    np.testing.assert_allclose(band_covariances(samples.astype(np.float32), rate_hz, SETTINGS), expected, atol=1)


def test_a_nan_spoils_only_its_channel():
    samples = np.random.default_rng(0).normal(size=(3, 512))
    clean = band_covariances(samples, 128, SETTINGS)
    samples[2, 7] = np.nan
    spoilt = band_covariances(samples, 128, SETTINGS)
    np.testing.assert_allclose(spoilt[:, :2, :2], clean[:, :2, :2], rtol=1e-6)
    assert not spoilt[:, 2].any()


def test_a_rate_too_low_for_the_bands_is_refused():
    with pytest.raises(InputError, match="band_edges_hz at or below 32"):
        band_covariances(np.zeros((4, 256)), 64, SETTINGS)


@pytest.mark.parametrize("wrong", [{"band_edges_hz": (8,)}, {"band_edges_hz": (8, 4)}, {"window_s": (2, 1)}])
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        DecoderSettings(**wrong)


def mixed_covariances(rng, count=40, size=6):
    mixing = np.eye(size) + 0.3 * rng.normal(size=(size, size))
    samples = mixing @ (rng.normal(size=(count, size, 2000)) * np.exp(0.5 * rng.normal(size=(count, size, 1))))
    return samples @ samples.mT / 2000


def test_tangent_features_are_pyriemanns():
    covariances = mixed_covariances(np.random.default_rng(0))
    ours = FilterBank(0, 1, np.eye(6), 0.1 * np.eye(6)).features(covariances[:, None])
    np.testing.assert_allclose(ours, tangent_space(covariances + 0.1 * np.eye(6), np.eye(6)), atol=1e-9)


def test_separation_finds_the_sources_that_pyriemann_does():
    covariances = mixed_covariances(np.random.default_rng(1))
    root = np.linalg.cholesky(covariances.mean(axis=0))
    ours = unit(separate(covariances, np.eye(6), 60) @ root)
    theirs = unit(ajd_pham(covariances, n_iter_max=100)[0] @ root)
    assert np.abs(ours @ theirs.T).max(axis=0).min() > 0.995


def test_the_ridge_map_is_scikit_learns_on_scaled_features_with_concepts_balanced():
    rng = np.random.default_rng(0)
    rows = np.repeat([0, 1, 2], [5, 10, 30])
    features, targets = rng.normal(size=(45, 4)) + rng.normal(size=(3, 4))[rows], rng.normal(size=(3, 7))[rows]
    ours = Ridge(np.linalg.lstsq(*ridge_problem(features, rows, targets))[0]).vectors(features)
    found = relevance(features, rows)
    scaled = features * np.sqrt(found.strength / found.noise)
    theirs = PeerRidge(alpha=3).fit(scaled, targets, sample_weight=15 / np.bincount(rows)[rows]).predict(scaled)
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


def test_evidence_orders_features_as_an_f_test_does_and_noise_gives_none():
    rng = np.random.default_rng(0)
    rows = np.arange(120) % 10
    features = rng.normal(size=(120, 200)) + rng.normal(size=(10, 200))[rows] * (np.arange(200) < 5)
    found = relevance(features, rows)
    f = stats.f_oneway(*(features[rows == row] for row in range(10))).statistic
    assert np.array_equal(np.argsort(found.log_odds), np.argsort(f))
    assert found.evidence[:5].min() > 3 > 0 > found.evidence[5:].sum()


def test_concept_means_are_a_gaussian_process_posterior(monkeypatch):
    monkeypatch.setattr(likelihood, "SHARES", np.array([0.7]))
    rng = np.random.default_rng(0)
    rows, coordinates = np.repeat([1, 4, 6], [4, 8, 12]), unit(rng.normal(size=(9, 3)))
    features = rng.normal(size=(24, 1)) + rows[:, None]
    fitted = likelihood.fit_likelihood(features, rows, Ridge(np.array([[1.0, 2], [0, 1]])), coordinates)
    found = relevance(features, rows)
    scale = (np.array([1, 2]) @ fitted.readout).item()
    inputs = np.hstack([0.7**0.5 * coordinates, 0.3**0.5 * np.eye(9), np.full((9, 1), likelihood.CENTRE_VARIANCE**0.5)])
    inputs *= np.sqrt(found.strength * found.noise) * scale
    peer = GaussianProcessRegressor(DotProduct(0, "fixed"), alpha=1.0)
    peer.fit(inputs[rows], (features[:, 0] - found.means.mean()) * scale)
    means, deviations = peer.predict(inputs, return_std=True)
    np.testing.assert_allclose(fitted.means[:, 0], means, atol=1e-8)
    np.testing.assert_allclose(fitted.variances[:, 0], deviations**2, atol=1e-8)


def test_scores_near_the_concepts_are_gaussian_log_densities():
    rng = np.random.default_rng(0)
    means, variances, point = 0.5 * rng.normal(size=(5, 4)), rng.random((5, 4)), 0.5 * rng.normal(size=(1, 4))
    ours = Likelihood(np.zeros(4), np.eye(4), means, variances).scores(point)[0]
    theirs = stats.norm.logpdf(point, means, np.sqrt(1 + variances)).sum(axis=1)
    np.testing.assert_allclose(ours - ours[0], theirs - theirs[0], atol=1e-4)


@pytest.mark.parametrize("count", [90, 2000])
def test_nearly_orthogonal_concepts_of_one_kind_are_made_alike(count):
    rng = np.random.default_rng(0)
    kinds = np.arange(count) % 6
    layer = 0.45 * rng.normal(size=(6, 384))[kinds] + rng.normal(size=(count, 384))
    coordinates = diffusion_coordinates(layer, layer)
    alike, same = coordinates @ coordinates.T, kinds == kinds[:, None]
    assert alike[same].mean() > 0.8 and alike[~same].mean() < 0
