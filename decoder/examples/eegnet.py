"""EEGNet from Braindecode, on 4 to 40 Hz at about 128 Hz. It needs the extra `braindecode`."""

import mne
import numpy as np
import torch
from scipy.signal import butter, sosfiltfilt
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from dreamwalking.base.extras import require  # pyright: ignore[reportMissingImports]


def eegnet(info: mne.Info, passes: int = 60) -> Pipeline:
    require("braindecode", "braindecode", "EEGNet")
    from braindecode import EEGClassifier

    band = butter(4, (4, 40), "bandpass", fs=info["sfreq"], output="sos")
    step = max(int(info["sfreq"] // 128), 1)

    def filtered(samples_uv: np.ndarray) -> np.ndarray:
        return (sosfiltfilt(band, samples_uv)[..., ::step] / 10).astype(np.float32)

    # Braindecode takes the numbers of channels, samples and classes from the data.
    network = EEGClassifier(
        "EEGNet", optimizer=torch.optim.AdamW, lr=0.005, batch_size=16, max_epochs=passes, train_split=None, verbose=0
    )
    return make_pipeline(FunctionTransformer(filtered), network)
