"""Measure how well and how fast words are heard, beside plain Whisper on the same clips.

python -m dreamwalking.scripts.benchmarks.speech DATA/data

The folder holds speech/index.tsv, with the columns file, language, text and concept. An empty concept marks a word that
names no object.
"""

import csv
import functools
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import typer
from scipy import signal

from ...base.process import JobProcess
from ...retrieval.catalogue import STARTER, Catalogue
from ...retrieval.words import Vocabulary
from ...speech.hear import hear
from ...speech.settings import SpeechSettings


def _ours(settings: SpeechSettings, phrases: Mapping[str, str], samples: np.ndarray, rate_hz: int) -> str | None:
    return hear(settings, phrases, samples, rate_hz).text


def _plain(settings: SpeechSettings, _: Mapping[str, str], samples: np.ndarray, rate_hz: int) -> str:
    """Transcribe as the transformers manual does: greedily, with the language fixed."""
    network, processor = _plain_model(settings.whisper)
    audio = signal.resample_poly(samples / 32768, 16_000, rate_hz)
    mel = processor(audio, sampling_rate=16_000, return_tensors="pt").input_features.to(network.device)
    tokens = network.generate(mel, language=settings.language, task="transcribe", max_new_tokens=24)
    return processor.decode(tokens[0], skip_special_tokens=True)


@functools.cache
def _plain_model(model: str) -> tuple[Any, Any]:
    import transformers

    from ...base.networks.device import best_device

    transformers.logging.set_verbosity_error()
    network: Any = transformers.WhisperForConditionalGeneration.from_pretrained(model)
    return network.to(best_device()), transformers.AutoProcessor.from_pretrained(model)


def main(data: Path, model: str = "", language: str = "", every: int = 1, peer: bool = True) -> None:
    """Take one clip in `every`, for a quick timing."""
    methods = {"ours": _ours, "plain": _plain} if peer else {"ours": _ours}
    with (data / "speech/index.tsv").open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if language in ("", row["language"])][::every]
    catalogue = Catalogue.open(STARTER)
    outcomes: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    seconds = defaultdict(list)
    with JobProcess() as process:
        for language in sorted({row["language"] for row in rows}):
            settings = SpeechSettings.model_validate({"model": model or None, "language": language})
            vocabulary = Vocabulary(catalogue, language)
            phrases = vocabulary.phrases()
            for number, row in enumerate(row for row in rows if row["language"] == language):
                samples, rate_hz = soundfile.read(data / "speech" / row["file"], dtype="int16", always_2d=True)
                wanted = vocabulary.resolve(row["text"]) if row["concept"] else None
                kind = "not an object" if not row["concept"] else "in the catalogue"
                if row["concept"] and not (wanted and wanted.in_catalogue):
                    kind = "outside the catalogue"
                for name in methods:
                    job = functools.partial(methods[name], settings, phrases, samples[:, 0], rate_hz)
                    if number == 0:
                        process.submit(job).result()  # loads the model
                    cpu_before_s, began_s = process.submit(time.process_time).result(), time.perf_counter()
                    text = process.submit(job).result()
                    sense = vocabulary.resolve(text or "")
                    wall_s = time.perf_counter() - began_s
                    seconds[name].append((wall_s, process.submit(time.process_time).result() - cpu_before_s))
                    # A word that the vocabulary has no concept for is right if it comes back as itself.
                    right = sense == wanted and (sense or not row["concept"] or _letters(text) == _letters(row["text"]))
                    outcome = "right" if right else "wrong" if sense else "again"
                    outcomes[language, kind, name][outcome] += 1
                    if not right:
                        print(f"{name:5} {outcome}: {row['file']} heard as {text!r}", flush=True)
    print("\n| Language | Words | Method | Clips | Right | Say it again | Wrong concept |\n" + "|---" * 7 + "|")
    for group, counts in sorted(outcomes.items()):
        cells = (*group, counts.total(), counts["right"], counts["again"], counts["wrong"])
        print("|", " | ".join(map(str, cells)), "|")
    for name, times in seconds.items():
        wall_s, cpu_s = np.median(times, axis=0)
        print(f"{name}: median {wall_s:.2f} s, slowest {max(times)[0]:.2f} s; median processor time {cpu_s:.2f} s")


def _letters(text: str | None) -> str:
    return "".join(filter(str.isalpha, text or "")).casefold()


if __name__ == "__main__":
    typer.run(main)
