"""An evoked-response decoder from pyRiemann: xDAWN covariances, tangent space, logistic regression."""

import mne
import numpy as np
from pyriemann.estimation import XdawnCovariances
from pyriemann.tangentspace import TangentSpace
from scipy.signal import butter, sosfiltfilt
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer


def xdawn(info: mne.Info) -> Pipeline:
    band = butter(4, (1, 20), "bandpass", fs=info["sfreq"], output="sos")
    step = max(int(info["sfreq"] // 64), 1)

    def filtered(samples_uv: np.ndarray) -> np.ndarray:
        return sosfiltfilt(band, samples_uv)[..., ::step]

    return make_pipeline(
        FunctionTransformer(filtered),
        XdawnCovariances(nfilter=2, estimator="oas", xdawn_estimator=_loaded),  # pyright: ignore[reportArgumentType]
        TangentSpace(),
        LogisticRegression(max_iter=1000),
    )


def _loaded(samples_uv: np.ndarray) -> np.ndarray:
    """Average-referenced EEG has a direction with no power. Shrinkage by the sample count would send xDAWN there."""
    covariance = np.cov(samples_uv)
    return covariance + 1e-3 * covariance.diagonal().mean() * np.eye(len(covariance))
