"""From what a microphone sent to the stretch that Whisper should hear."""

import numpy as np
from scipy import signal

RATE_HZ = 16_000
FRAME = RATE_HZ // 50
QUIETEST_DB = -65.0
RISE_DB = 7.0
SHORTEST_S = 0.08
MARGIN_S = 0.4


def utterance(samples: np.ndarray, rate_hz: int) -> np.ndarray | None:
    """Return int16 `samples` (n_times,) as float32 at 16 kHz, trimmed and levelled. None if nothing is above the room.

    Whisper invents words for silence and steady noise, and its own test for them passes a confident invention.
    """
    if len(samples) < SHORTEST_S * rate_hz:
        return None
    audio = signal.resample_poly((samples - samples.mean()) / 32768, RATE_HZ, rate_hz)
    loud = _loud_frames(audio)
    if len(loud) * FRAME < SHORTEST_S * RATE_HZ:
        return None
    margin = round(MARGIN_S * RATE_HZ)
    audio = audio[max(loud[0] * FRAME - margin, 0) : (loud[-1] + 1) * FRAME + margin]
    return (0.5 * audio / np.abs(audio).max()).astype(np.float32)


def _loud_frames(audio: np.ndarray) -> np.ndarray:
    """Return the indices of the frames that stand out from the quietest tenth, in the band that carries speech."""
    band = np.asarray(signal.sosfilt(signal.butter(4, (250, 4000), "bandpass", fs=RATE_HZ, output="sos"), audio))
    frames = band[: len(band) // FRAME * FRAME].reshape(-1, FRAME)
    level_db = 10 * np.log10(np.mean(frames**2, axis=1) + 1e-12)
    return np.flatnonzero(level_db > max(np.percentile(level_db, 10) + RISE_DB, QUIETEST_DB))
