"""The real Stable Diffusion pipeline with small random weights: its pictures are noise, but its plumbing is real."""

import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pydantic import ValidationError

from dreamwalking.base.errors import InputError
from dreamwalking.base.process import JobProcess
from dreamwalking.generation.truth import WORKING_BYTES, _pipeline, is_blank, paint, place, warm_up
from dreamwalking.generation.truth_settings import TruthSettings
from dreamwalking.tests.needs import dev_group


def save_pipeline(folder, fault):
    import diffusers
    import torch
    import transformers
    from diffusers.pipelines.stable_diffusion import StableDiffusionSafetyChecker

    torch.manual_seed(0)
    letters = [letter + end for letter in "abcdefghijklmnopqrstuvwxyz" for end in ("", "</w>")]
    tokens = {token: index for index, token in enumerate(["<|startoftext|>", "<|endoftext|>", *letters])}
    small = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    text = {**small, "vocab_size": len(tokens), "bos_token_id": 0, "eos_token_id": 1}
    vae = diffusers.AutoencoderKL(block_out_channels=(8,), norm_num_groups=4)
    checker = StableDiffusionSafetyChecker(
        transformers.CLIPConfig(text_config=text, vision_config={**small, "image_size": 32}, projection_dim=8)
    )
    checker.concept_embeds_weights.data.fill_(-2 if fault == "filtered" else 2)  # thresholds on a cosine
    if fault == "overflow":
        vae.decoder.conv_out.bias.data.fill_(torch.nan)
    diffusers.StableDiffusionPipeline(
        vae=vae,
        text_encoder=transformers.CLIPTextModel(transformers.CLIPTextConfig(**text)),
        tokenizer=transformers.CLIPTokenizer(vocab=tokens, merges=[], model_max_length=77),
        unet=diffusers.UNet2DConditionModel(
            block_out_channels=(8, 8),
            layers_per_block=1,
            norm_num_groups=4,
            attention_head_dim=2,
            cross_attention_dim=16,
            down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
            up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
        ),
        scheduler=diffusers.EulerDiscreteScheduler(steps_offset=1),
        safety_checker=checker,
        feature_extractor=transformers.CLIPImageProcessor(size=32, crop_size=32),
    ).save_pretrained(folder)


@pytest.fixture(scope="module")
def process():
    dev_group("diffusers")
    with pytest.MonkeyPatch.context() as patch, JobProcess() as process:
        patch.syspath_prepend(
            Path(__file__).parents[__name__.count(".")]
        )  # so that the job process can import this file
        yield process


@pytest.fixture
def model(process, tmp_path):
    def make(fault=None):
        process.submit(save_pipeline, tmp_path / "model", fault).result()
        return TruthSettings(model=str(tmp_path / "model"), size=32, steps=2)

    return make


def test_the_picture_depends_on_the_word_and_the_seed_alone(process, model):
    settings = model()
    jobs = [(settings, "dog"), (settings, "{cat}"), (settings.model_copy(update={"seed": 1}), "dog"), (settings, "dog")]
    dog, cat, other_dog, again = (process.submit(paint, *job).result() for job in jobs)
    assert (dog.mode, dog.size) == ("RGB", (32, 32))
    assert dog == again
    assert dog != cat
    assert dog != other_dog


def load_on_a_card_of(share, settings):
    """Return how the U-Net is offloaded. The CPU stands in for a card with that share of the room."""
    _pipeline.cache_clear()
    pipeline = _pipeline(settings.model)
    parts = (pipeline.unet, pipeline.vae, pipeline.text_encoder, pipeline.safety_checker)
    place(pipeline, "cpu", WORKING_BYTES + share * sum(each.nbytes for part in parts for each in part.parameters()))
    return type(getattr(pipeline.unet, "_hf_hook", None)).__name__


def test_a_model_too_large_for_the_card_is_offloaded_by_parts_or_else_by_layers(process, model):
    settings = model()
    assert process.submit(load_on_a_card_of, 1, settings).result() == "NoneType"
    whole = process.submit(paint, settings, "dog").result()
    assert process.submit(load_on_a_card_of, 0.99, settings).result() == "CpuOffload"
    assert process.submit(paint, settings, "dog").result() == whole is not None
    # accelerate cannot run layer by layer with the CPU as its card, so this one is not painted with.
    assert process.submit(load_on_a_card_of, 0.01, settings).result() == "AlignDevicesHook"


@pytest.mark.parametrize("fault", ["filtered", "overflow"])
def test_a_filtered_or_overflowed_picture_is_never_returned(process, model, fault):
    assert process.submit(paint, model(fault), "dog").result() is None


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (20, 120, 240)])
def test_a_grainy_plain_colour_is_blank_and_a_small_object_on_it_is_not(colour):
    pixels = (np.random.default_rng(0).normal(colour, 8, (512, 512, 3))).clip(0, 255).astype(np.uint8)
    assert is_blank(Image.fromarray(pixels))
    pixels[230:280, 230:280] = 128
    assert not is_blank(Image.fromarray(pixels))


def test_a_folder_without_a_model_is_refused_with_the_cure(process, tmp_path):
    with pytest.raises(InputError, match=r"set truth\.model to a folder"):
        process.submit(warm_up, TruthSettings(model=str(tmp_path))).result()


def test_without_diffusers_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "diffusers", None)
    with pytest.raises(InputError, match=r"\[truth\]"):
        paint(TruthSettings(model="stabilityai/sd-turbo"), "dog")


def test_a_prompt_without_the_word_is_refused():
    with pytest.raises(ValidationError, match="same picture"):
        TruthSettings(prompt="a photo")
