"""Make one day's EEG look like another's, from a minute of it and no labels."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from .fitting.sources import LOADING

STIFFNESS = 3.0  # resistance to mixing channels. A minute cannot pin down a whole matrix, so plain whitening adds noise


def align(
    today: NDArray[np.floating], reference: NDArray[np.floating], widths_hz: NDArray[np.floating]
) -> NDArray[np.float64]:
    """Return M (n_channels, n_channels) under which M C M' in every band of `today` is most like `reference`.

    Both are epochs (n_epochs, n_bands, n_channels, n_channels). M minimises the Kullback-Leibler divergence averaged
    over frequency: first as a gain a channel, then as a mixing that is penalised for leaks between channels. One M must
    suit all bands, so a rhythm that merely happens to be stronger today is mostly left alone.
    """
    weights = widths_hz / widths_hz.sum()
    target, source = _usual(reference), _usual(today)
    precisions = _precisions(target)
    gains = _gains(np.tensordot(weights, precisions * source, 1))
    source = source * gains * gains[:, None]

    # In the eigenvectors of the reference the problem is nearly diagonal, which says how to scale each unknown.
    scales = weights / np.trace(target, axis1=1, axis2=2)
    values, axes = np.linalg.eigh(np.tensordot(scales, target, 1))
    values = values.clip(0) + LOADING * values.mean()
    steps = 1 / np.sqrt(values / values[:, None] + STIFFNESS)
    precisions, source, identity = axes.T @ precisions @ axes, axes.T @ source @ axes, np.eye(len(gains))

    def divergence(unknowns: NDArray) -> tuple[float, NDArray]:
        change = unknowns.reshape(steps.shape) * steps
        mixing = identity + change
        leaks = change - axes.T * np.vecdot(axes @ change, axes) @ axes
        pull = np.tensordot(weights, precisions @ mixing @ source, 1)
        value = 0.5 * (pull * mixing + STIFFNESS * leaks**2).sum() - np.linalg.slogdet(mixing)[1]
        return value, ((pull - np.linalg.inv(mixing).T + STIFFNESS * leaks) * steps).ravel()

    best = minimize(divergence, np.zeros(steps.size), jac=True, method="L-BFGS-B", options={"maxiter": 25}).x
    return axes @ (identity + best.reshape(steps.shape) * steps) @ axes.T * gains


def _usual(epochs: NDArray[np.floating]) -> NDArray[np.float64]:
    """Return each band's mean covariance, with little weight on epochs that stand out, as a blink or a cough does."""
    sizes = np.einsum("nbij,bij->nb", epochs, _precisions(epochs.mean(axis=0, dtype=np.float64))) + 1e-30
    weights = np.minimum(1, np.median(sizes, axis=0) / sizes) ** 2
    mean = np.einsum("nb,nbij->bij", weights / weights.sum(axis=0), epochs)
    return mean + 0.1 * _loading(mean)[:, None] * np.eye(mean.shape[-1])


def _precisions(covariances: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return inverses that ignore empty directions, such as an average reference leaves."""
    values, vectors = np.linalg.eigh(covariances)
    return vectors * (values / (values**2 + _loading(covariances) ** 2))[:, None] @ vectors.mT


def _loading(covariances: NDArray[np.floating]) -> NDArray[np.floating]:
    return LOADING * np.median(np.diagonal(covariances, axis1=1, axis2=2), axis=1, keepdims=True) + 1e-30


def _gains(coupling: NDArray[np.floating]) -> NDArray[np.float64]:
    """Minimise g' coupling g / 2 - sum(log g) by damped Newton steps, which keep every gain positive."""
    gains = np.full(len(coupling), np.sqrt(len(coupling) / coupling.sum()))
    for _ in range(40):
        slope = coupling @ gains - 1 / gains
        step = np.linalg.solve(coupling + np.diag(gains**-2.0), slope)
        gains = gains - step / max(1, 2 * np.max(step / gains))
    return gains
