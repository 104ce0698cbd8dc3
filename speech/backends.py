"""Two ways to run Whisper, reduced to what the search needs: the odds of the next token."""

import functools
import sys
from collections.abc import Callable
from typing import Any, Protocol, cast

import numpy as np
import torch

from ..base.errors import InputError
from ..base.extras import require
from ..base.networks.device import best_device
from ..base.networks.hub import cached_first
from ..base.networks.packing import fits_16_bits, pack_linear_layers
from ..base.networks.versions import is_tested
from .audio import RATE_HZ
from .padding import ThinPadding

Step = Callable[[list[int], list[list[int]]], torch.Tensor]
"""`step(parents, tokens)` adds `tokens[i]` to the last call's row `parents[i]`. Returns logits (n_rows, n_tokens)."""


class WhisperBackend(Protocol):
    end: int
    """The token that ends a transcript. Text tokens lie below it, and control tokens above."""

    opening: list[int]
    """The tokens that ask for a transcript in the participant's language, without timestamps."""

    def text(self, tokens: list[int]) -> str: ...

    def listen(self, audio: np.ndarray) -> Step:
        """Encode float32 audio (n_times,) at 16 kHz. The first step has one row, the opening."""
        ...


@functools.cache
def load_backend(backend: str, model: str, language: str) -> WhisperBackend:
    return (Transformers if backend == "transformers" else OpenAI)(model, language, best_device())


class Transformers:
    def __init__(self, model: str, language: str, device: str) -> None:
        if device == "cpu":
            sys.modules.setdefault("triton", cast(Any, None))  # or transformers loads this GPU compiler, of 100 MB
        from transformers import WhisperForConditionalGeneration, WhisperProcessor
        from transformers.utils import logging

        def load(**options: Any) -> tuple[Any, Any]:
            network = WhisperForConditionalGeneration.from_pretrained(model, dtype=torch.float32, **options)
            processor: Any = WhisperProcessor.from_pretrained(model, **options)
            if processor.tokenizer.eos_token_id != network.config.eos_token_id:  # as after a broken download
                raise OSError("Its tokenizer is missing.")
            return network, processor

        logging.disable_progress_bar()
        try:
            network, processor = cached_first(load)
        except (OSError, ValueError) as error:
            raise InputError(
                f"The speech model {model!r} could not be loaded. Connect to the internet once to download it, set "
                f"speech.model to a folder that holds it, or set speech.enabled = false and type the words. ({error})"
            ) from error
        self._network = network.to(device)
        pack_linear_layers(network)
        _shrink(network)
        self._padding = ThinPadding(network.model) if is_tested("transformers") else None
        self._features, self._tokenizer = processor.feature_extractor, processor.tokenizer
        multilingual = network.config.vocab_size >= 51865
        _require_language(model, language, multilingual)
        task = f"<|{language}|><|transcribe|>" if multilingual else ""
        self.opening = self._tokenizer.encode(f"<|startoftranscript|>{task}<|notimestamps|>", add_special_tokens=False)
        self.end = self._tokenizer.convert_tokens_to_ids("<|endoftext|>")

    def text(self, tokens: list[int]) -> str:
        return self._tokenizer.backend_tokenizer.decode(tokens)

    def listen(self, audio: np.ndarray) -> Step:
        """Encode `audio` (n_times,) at 16 kHz."""
        from transformers import DynamicCache, EncoderDecoderCache

        network = self._network
        cache: Any = EncoderDecoderCache(DynamicCache(), DynamicCache())
        mel = self._features(audio, sampling_rate=RATE_HZ, return_tensors="pt").input_features
        if self._padding:
            self._padding.follow(audio)
        encoded = network.model.encoder(mel.to(network.device)).last_hidden_state

        def step(parents: list[int], tokens: list[list[int]]) -> torch.Tensor:
            if cache.get_seq_length() and not self._padding:
                cache.reorder_cache(torch.tensor(parents))
            elif cache.get_seq_length():
                cache.self_attention_cache.reorder_cache(torch.tensor(parents))
                # Every row hears the same audio, so its keys and values are shared and not copied.
                for layer in cache.cross_attention_cache.layers:
                    layer.keys = layer.keys[:1].expand(len(parents), -1, -1, -1)
                    layer.values = layer.values[:1].expand(len(parents), -1, -1, -1)
            ids = torch.tensor(tokens, device=network.device)
            heard = encoded.expand(len(parents), -1, -1)
            hidden = network.model.decoder(ids, None, heard, cache, use_cache=True)[0]
            return network.proj_out(hidden[:, -1])

        return step


def _shrink(network: Any) -> None:
    """Once the linear layers are packed, the few other weights would keep the whole file mapped beside them."""
    if not isinstance(network.proj_out, torch.nn.Linear):  # which shares the tokens' weights
        tokens = network.model.decoder.embed_tokens
        if fits_16_bits(tokens.weight):
            tokens.half().register_forward_hook(lambda _, __, vectors: vectors.float())
        for weights in network.parameters():
            weights.data = weights.data.clone()


class OpenAI:
    def __init__(self, model: str, language: str, device: str) -> None:
        require("openai-whisper", "whisper", 'speech.backend = "openai-whisper"')
        import whisper
        from whisper.tokenizer import get_tokenizer

        try:
            self._network = whisper.load_model(model.removeprefix("openai/whisper-"), device)
        except Exception as error:  # a damaged checkpoint can raise almost anything
            raise InputError(
                f"The speech model {model!r} could not be loaded. Set speech.model to one of OpenAI's checkpoint "
                f'files, or to a name such as "base" and connect to the internet once. ({error})'
            ) from error
        multilingual = self._network.is_multilingual
        _require_language(model, language, multilingual)
        self._spectrogram = lambda audio: whisper.log_mel_spectrogram(
            whisper.pad_or_trim(audio), self._network.dims.n_mels
        )
        self._tokenizer = get_tokenizer(
            multilingual, num_languages=self._network.num_languages, language=language, task="transcribe"
        )
        self._cache, _ = self._network.install_kv_cache_hooks()
        self.end = self._tokenizer.eot
        self.opening = list(self._tokenizer.sot_sequence_including_notimestamps)

    def text(self, tokens: list[int]) -> str:
        return self._tokenizer.decode(tokens)

    def listen(self, audio: np.ndarray) -> Step:
        """Encode `audio` (n_times,) at 16 kHz."""
        network, cache = self._network, self._cache
        cache.clear()
        encoded = network.encoder(self._spectrogram(audio)[None].to(network.device))

        def step(parents: list[int], tokens: list[list[int]]) -> torch.Tensor:
            for block in network.decoder.blocks if cache else ():
                for projection in (block.attn.key, block.attn.value):
                    cache[projection] = cache[projection][parents]
            return network.decoder(torch.tensor(tokens, device=network.device), encoded, cache)[:, -1]

        return step


def _require_language(model: str, language: str, multilingual: bool) -> None:
    from transformers.models.whisper.tokenization_whisper import LANGUAGES

    if language not in LANGUAGES:
        raise InputError(f"Whisper knows no language {language!r}. Check the code, or set speech.enabled = false.")
    if language != "en" and not multilingual:
        raise InputError(f"The speech model {model!r} knows only English. Choose one whose name does not end in .en.")
