"""The decoder as scikit-learn estimators, for MNE epochs in a notebook."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from ..base.errors import InputError
from .covariance import band_covariances
from .data import ConceptSpace, Trials
from .fitting.fit import fit
from .model import Decoding
from .settings import DecoderSettings


class BandCovariances(TransformerMixin, BaseEstimator):
    """Turn epochs into covariances (n_trials, n_bands, n_channels, n_channels).

    Give MNE epochs, whose good EEG channels are read from first sample to last, or microvolts
    (n_trials, n_channels, n_times) with their `rate_hz`.
    """

    def __init__(self, settings: DecoderSettings | None = None, rate_hz: float | None = None) -> None:
        self.settings = settings
        self.rate_hz = rate_hz

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Learn nothing, from epochs of any shape."""
        return self

    def transform(self, X: Any) -> NDArray[np.float32]:
        """Return µV² (n_trials, n_bands, n_channels, n_channels)."""
        if isinstance(X, list) and hasattr(X[0], "info"):  # what scikit-learn's splitters make of MNE epochs
            return np.concatenate([self.transform(epochs) for epochs in X])
        if info := getattr(X, "info", None):
            samples_uv, rate_hz = X.copy().load_data().pick("eeg", exclude="bads").get_data(units="uV"), info["sfreq"]  # pyright: ignore[reportAttributeAccessIssue]
        else:
            samples_uv, rate_hz = np.asarray(X), self.rate_hz
        if rate_hz is None or samples_uv.ndim != 3:
            raise InputError("Give MNE epochs, or set rate_hz and give an array (n_trials, n_channels, n_times).")
        return np.array([band_covariances(epoch, rate_hz, self.settings or DecoderSettings()) for epoch in samples_uv])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


class ConceptDecoder(ClassifierMixin, TransformerMixin, BaseEstimator):
    """Classify the output of `BandCovariances` among the labels fitted to. `transform` gives the learnt features.

    With a `space` the labels are its concept ids, and `model_` also ranks the concepts that have no trials.
    As scikit-learn expects, each trial is decoded on its own, so nothing follows a new day.
    """

    def __init__(self, space: ConceptSpace | None = None, settings: DecoderSettings | None = None) -> None:
        self.space = space
        self.settings = settings

    def fit(self, X: NDArray[np.float32], y: ArrayLike, blocks: ArrayLike | None = None) -> Self:
        """Fit to covariances in the order recorded. `blocks` (n_trials,) names their runs, for the held-out score."""
        X, y = self._checked(X, reset=True), column_or_1d(y, warn=True)
        check_consistent_length(X, y)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) < 2:
            raise ValueError("The trials are all of one class. Give two or more concepts.")
        self._ids = tuple(map(str, self.classes_))
        numbers = np.unique(np.zeros(len(X)) if blocks is None else blocks, return_inverse=True)[1]
        trials = Trials(
            channels=tuple(map(str, range(X.shape[-1]))),
            covariances=X,
            concepts=tuple(map(str, np.asarray(y))),
            blocks=tuple(numbers.tolist()),
            days=("",) * len(X),
            dead=((),) * len(X),
        )
        space = self.space or ConceptSpace.unrelated(self._ids)
        self.model_ = fit(trials, space, self.settings or DecoderSettings())
        self._rows = space.rows(self._ids)
        return self

    def transform(self, X: NDArray[np.float32]) -> NDArray[np.floating]:
        """Return features (n_trials, n_features) from µV² (n_trials, n_bands, n_channels, n_channels)."""
        return np.vstack([self.model_.features(epoch[None])[0] for epoch in self._checked(X)])

    def vectors(self, X: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return the decoded CLS vectors, (n_trials, width)."""
        return np.array([decoding.vector for decoding in self._decode(X)])

    def predict(self, X: NDArray[np.float32]) -> NDArray:
        """Return the likeliest labels, (n_trials,)."""
        best = [np.argmax(self._rows == decoding.order[0]) for decoding in self._decode(X)]
        return self.classes_[best]

    def predict_proba(self, X: NDArray[np.float32]) -> NDArray[np.floating]:
        """Return probabilities (n_trials, n_classes). They are as flat as a signal is unlikely."""
        return np.array([decoding.probabilities[self._rows] for decoding in self._decode(X)])

    def decision_function(self, X: NDArray[np.float32]) -> NDArray[np.floating]:
        """Return scores (n_trials, n_classes), or for two classes the second's lead, (n_trials,)."""
        features = self.transform(X)
        scores = self.model_.decoder.scores(features)[:, self._rows]
        return scores[:, 1] - scores[:, 0] if len(self._rows) == 2 else scores

    def _decode(self, X: NDArray[np.float32]) -> list[Decoding]:
        return [self.model_.decode(epoch[None], self._ids) for epoch in self._checked(X)]

    def _checked(self, X: Any, reset: bool = False) -> NDArray[np.float32]:
        if not reset:
            check_is_fitted(self)
        X = validate_data(self, X, reset=reset, allow_nd=True, dtype=np.float32)  # pyright: ignore[reportArgumentType]
        if X.ndim != 4 or X.shape[2] != X.shape[3]:
            raise ValueError(f"X has the shape {X.shape}. Give it what BandCovariances returns.")
        return X

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags
