"""Real recordings through the real Whisper, as a session runs it. The benchmark gives the error rates."""

import csv
import re
import socket
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy import signal

from dreamwalking.base.errors import InputError
from dreamwalking.base.process import JobProcess
from dreamwalking.retrieval.catalogue import STARTER, Catalogue
from dreamwalking.retrieval.words import Vocabulary
from dreamwalking.speech.hear import hear, warm_up
from dreamwalking.speech.settings import SpeechSettings
from dreamwalking.tests.needs import dev_group

RATE_HZ = 16_000
DEFAULT = SpeechSettings()
ITALIAN = SpeechSettings(language="it", model=DEFAULT.whisper)  # the default for Italian is three times as slow
OPENAI_NAMES = {
    r"^model\.": "",
    "layers": "blocks",
    "self_attn_layer_norm": "attn_ln",
    "encoder_attn_layer_norm": "cross_attn_ln",
    "final_layer_norm": "mlp_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
}


def save_openai_checkpoint(path):
    """Write the default model's weights in the format of OpenAI's own files."""
    import torch
    from transformers import WhisperModel

    weights = {}
    for name, tensor in WhisperModel.from_pretrained(DEFAULT.whisper, local_files_only=True).state_dict().items():
        for theirs, openai in OPENAI_NAMES.items():
            name = re.sub(theirs, openai, name)
        weights[name] = tensor.half()
    sizes = {
        f"n_{side}_{size}": n for side in ("audio", "text") for size, n in [("state", 512), ("head", 8), ("layer", 6)]
    }
    sizes |= {"n_mels": 80, "n_vocab": 51865, "n_audio_ctx": 1500, "n_text_ctx": 448}
    torch.save({"dims": sizes, "model_state_dict": weights}, path)


def lookups_while_loading():
    from dreamwalking.speech.backends import Transformers

    lookups = []

    def no_network(host, *_, **__):
        lookups.append(host)
        raise socket.gaierror

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", no_network)
        patch.setattr(socket.socket, "connect", no_network)
        Transformers(DEFAULT.whisper, "en", "cpu")
    return lookups


def hear_with_newer_libraries(samples):
    from dreamwalking.base.networks.versions import NEWEST_TESTED
    from dreamwalking.speech import backends

    with pytest.MonkeyPatch.context() as patch:
        for package in NEWEST_TESTED:
            patch.setitem(NEWEST_TESTED, package, (0, 0))
        patch.delattr(backends, "ThinPadding")
        patch.setattr(backends, "load_backend", backends.load_backend.__wrapped__)
        return hear(DEFAULT, {}, (samples * 32767).astype(np.int16), RATE_HZ)


def warm_up_without_openai_whisper():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "whisper", None)
        warm_up(SpeechSettings(backend="openai-whisper"), {})


@pytest.fixture(scope="module")
def process():
    with pytest.MonkeyPatch.context() as patch, JobProcess() as process:
        patch.syspath_prepend(
            Path(__file__).parents[__name__.count(".")]
        )  # so that the job process can import this file
        patch.setenv("OMP_NUM_THREADS", "1")  # beside other tests, a second thread only waits for the first
        process.submit(warm_up, DEFAULT, {}).result()
        yield process


@pytest.fixture(scope="module")
def vocabulary():
    return Vocabulary(Catalogue.open(STARTER), "en")


@pytest.fixture(scope="module")
def heard(process, vocabulary):
    starter = vocabulary.phrases()

    def run(samples, rate_hz=RATE_HZ, phrases=starter, settings=DEFAULT):
        pcm = np.clip(samples * 32768, -32768, 32767).astype(np.int16)
        return process.submit(hear, settings, phrases, pcm, rate_hz).result()

    return run


@pytest.fixture(scope="module")
def clip(shared):
    """Return `read(word)`: the first recording of that word, as floats."""
    with (shared / "data/speech/index.tsv").open(encoding="utf-8") as file:
        files = {row["text"]: row["file"] for row in reversed(list(csv.DictReader(file, delimiter="\t")))}

    def read(word, rate_hz=RATE_HZ):
        samples, recorded_hz = soundfile.read(shared / "data/speech" / files[word], always_2d=True)
        return signal.resample_poly(samples[:, 0], rate_hz, recorded_hz)

    return read


def noise(seconds, seed=0):
    return np.random.default_rng(seed).normal(size=round(seconds * RATE_HZ))


def fan(seconds):
    turns = 2 * np.pi * np.arange(round(seconds * RATE_HZ)) / RATE_HZ
    rumble = signal.lfilter([1], [1, -0.95], noise(seconds)) * (1 + 0.15 * np.sin(12 * turns))
    return 0.01 * rumble + 0.03 * np.sin(120 * turns) + 0.01 * np.sin(600 * turns)


def cough(seed):
    """A synthetic one: two bursts of breath through a throat's resonances, each ending with a little voice."""
    seconds = np.arange(round(0.35 * RATE_HZ)) / RATE_HZ
    burst = noise(0.35, seed) * np.exp(-seconds / 0.07)
    burst += 0.5 * signal.sawtooth(2 * np.pi * (200 + 30 * seed) * seconds) * np.exp(-(((seconds - 0.18) / 0.03) ** 2))
    burst = sum(signal.lfilter(*signal.iirpeak(hz, 3, RATE_HZ), burst) for hz in (500 + 60 * seed, 1500, 2600))
    sound = np.pad(np.concatenate([burst, 0.6 * burst]), RATE_HZ // 3)
    return 0.3 * sound + 0.001 * noise(len(sound) / RATE_HZ)


@pytest.mark.parametrize("word", ["dog", "house", "plane", "flower"])
def test_a_spoken_word_reaches_its_concept(heard, clip, vocabulary, word):
    assert vocabulary.resolve(heard(clip(word)).text).concept == vocabulary.require(word)


@pytest.mark.parametrize("word", ["cappello", "naso"])
def test_italian_is_heard(heard, clip, word):
    phrases = Vocabulary(Catalogue.open(STARTER), "it").phrases()
    assert heard(clip(word), phrases=phrases, settings=ITALIAN).text == word


@pytest.mark.parametrize("rate_hz", [8_000, 44_100])
def test_any_sample_rate_is_heard(heard, clip, rate_hz):
    assert heard(clip("camel", rate_hz), rate_hz).text == "camel"


def test_a_quiet_word_is_found_in_a_long_press_beside_a_fan(heard, clip):
    word, room = clip("pencil"), 0.01 * fan(8) + 0.2
    room[5 * RATE_HZ :][: len(word)] += 0.02 * word / np.abs(word).max()
    assert heard(room).text == "pencil"


@pytest.mark.parametrize(
    ("word", "neighbours"), [("camel", "candle camera"), ("clock", "lock sock"), ("train", "rain")]
)
def test_a_word_outside_the_vocabulary_comes_back_as_itself(heard, clip, word, neighbours):
    assert heard(clip(word), phrases={other: other for other in neighbours.split()}).text == word


@pytest.mark.parametrize("words", ["yes", "no", "stop", "three", "camel no"])
def test_speech_that_names_no_object_gives_no_label(heard, clip, words):
    assert heard(np.concatenate([clip(word) for word in words.split()])).text is None


@pytest.mark.parametrize(
    "sound",
    [
        pytest.param(np.zeros(0), id="nothing"),
        pytest.param(np.zeros(RATE_HZ), id="silence"),
        pytest.param(np.full(RATE_HZ, -1.0), id="railed"),
        pytest.param(0.1 * noise(2), id="hiss"),
        pytest.param(fan(3), id="fan"),
        pytest.param(np.pad(fan(2), (RATE_HZ // 2, 0)), id="fan-after-the-microphone-opens"),
        pytest.param(np.pad(noise(0.005), RATE_HZ // 2), id="click"),
        *(pytest.param(cough(seed), id=f"cough-{seed}") for seed in range(3)),
    ],
)
def test_a_sound_that_is_not_speech_gives_no_label(heard, sound):
    assert heard(sound).text is None


def test_a_cough_gives_no_label_in_italian_either(heard):
    phrases = Vocabulary(Catalogue.open(STARTER), "it").phrases()
    assert heard(cough(0), phrases=phrases, settings=ITALIAN).text is None


def test_audio_past_the_limits_is_refused_whole(heard, clip):
    long = heard(np.pad(clip("camel"), (0, 10 * RATE_HZ)))
    assert (long.text, "10 s" in long.reason) == (None, True)
    assert "0 Hz" in heard(clip("camel"), 0).reason


def test_openai_whisper_with_all_its_padding_agrees_with_transformers_with_a_sample(process, heard, clip, tmp_path):
    dev_group("whisper")
    process.submit(save_openai_checkpoint, tmp_path / "base.pt").result()
    settings = SpeechSettings(backend="openai-whisper", model=str(tmp_path / "base.pt"))
    theirs, ours = heard(clip("camel"), phrases={}, settings=settings), heard(clip("camel"), phrases={})
    assert theirs.text == ours.text == "camel"
    assert theirs.confidence == pytest.approx(ours.confidence, abs=0.05)


def test_libraries_too_new_for_the_speed_ups_hear_the_same(process, heard, clip):
    plain, quick = process.submit(hear_with_newer_libraries, clip("camel")).result(), heard(clip("camel"), phrases={})
    assert plain.text == quick.text == "camel"
    assert plain.confidence == pytest.approx(quick.confidence, abs=0.05)


def test_a_cached_model_loads_without_touching_the_network(process):
    assert process.submit(lookups_while_loading).result() == []


@pytest.mark.parametrize("backend", ["transformers", "openai-whisper"])
def test_a_missing_model_is_refused_with_the_cure(process, tmp_path, backend):
    if backend == "openai-whisper":
        dev_group("whisper")
    with pytest.raises(InputError, match=r"speech\.model"):
        process.submit(warm_up, SpeechSettings(backend=backend, model=str(tmp_path / "absent")), {}).result()


def test_without_openai_whisper_the_message_names_the_extra(process):
    with pytest.raises(InputError, match=r"\[openai-whisper\]"):
        process.submit(warm_up_without_openai_whisper).result()
