import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from dreamwalking.base.errors import InputError
from dreamwalking.retrieval.build.build import build
from dreamwalking.retrieval.catalogue import Catalogue
from dreamwalking.retrieval.encoder_spec import EncoderSpec
from dreamwalking.retrieval.words import Vocabulary, concept_for_folder

DOG, APPLE, PLANE, CAT = "n02084071", "n07739125", "n02691156", "n02121620"

# Beside transformers' own preprocessing and forward pass. All in one process, since torch is slow to import.
PEER = """
import sys, numpy, PIL.Image, torch, transformers as t
from dreamwalking.base.errors import InputError
from dreamwalking.retrieval.encoder import EncoderSpec, embed_pictures
photo, folder = PIL.Image.open(sys.argv[1]), sys.argv[2]
name = "facebook/dinov2-small"
with torch.no_grad():
    pixels = t.BitImageProcessorPil.from_pretrained(name)(photo, return_tensors="pt")
    output = t.AutoModel.from_pretrained(name)(**pixels, output_hidden_states=True)
ours = embed_pictures(EncoderSpec(), [photo])
ladybird = PIL.Image.open(sys.argv[3])
scenes = [PIL.Image.new("RGB", (256, 256), "khaki") for _ in range(3)]
for scene, side, corners in zip(scenes, (150, 330, 60), ([(53, 53)], [(40, 20)], [(30, 30), (165, 40), (95, 165)])):
    for corner in corners:
        scene.paste(sized := ladybird.resize((side, side)), corner, sized)
clarity = embed_pictures(EncoderSpec(), scenes).clarity
config = t.Dinov2Config(hidden_size=32, num_attention_heads=2, num_hidden_layers=24)
t.Dinov2Model(config).save_pretrained(folder + "/deep")
deep = embed_pictures(EncoderSpec(model=folder + "/deep"), [photo])
t.ViTConfig().save_pretrained(folder + "/vit")
errors = []
for model in ("/vit", "/missing"):
    try:
        embed_pictures(EncoderSpec(model=folder + model), [photo])
    except InputError as error:
        errors.append(str(error))
numpy.savez(
    folder + "/peer.npz", cls=output.pooler_output[0], middle=output.hidden_states[8][0, 1:].mean(0), errors=errors,
    our_cls=ours.cls[0], our_middle=ours.middle[0], deep=deep.middle, clarity=clarity,
)
"""


@pytest.fixture(scope="module")
def messy(once, cli, shared, starter):
    """A folder as people really have them, its catalogue, and what the build printed."""

    def make(root):
        def copy(wnid, number, to):
            (root / "photos" / to).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(sorted((shared / "data/photos" / wnid).iterdir())[number], root / "photos" / to)

        copy(DOG, 0, "dog/a.jpg")
        copy(DOG, 0, "dog/a copy.jpg")
        copy(DOG, 1, "dog/holiday/misnamed.png")
        copy(DOG, 2, "Dogs/no extension")
        copy(APPLE, 0, f"{APPLE}/mela è.JPEG")
        copy(APPLE, 1, f"{APPLE}/2.JPEG")
        copy(PLANE, 0, "zorb_9/1.jpg")
        copy(PLANE, 1, "loose.jpg")
        folder = root / "photos"
        for name in ("cat", "empty"):
            (folder / name).mkdir()
        shutil.copy(starter.root / CAT / "noto.webp", folder / "cat")
        (folder / "dog/torn.jpg").write_bytes((folder / "dog/a.jpg").read_bytes()[:2000])
        (folder / "dog/.DS_Store").write_bytes(b"\0\0\0\1Bud1")
        (folder / "dog/._a.jpg").write_bytes(b"\0\5\26\7")
        Image.new("RGB", (64, 64), "white").save(folder / "dog/blank.png")
        (root / "out").mkdir()
        done = cli("catalogue", "build", folder, "--out", root / "out", "--json")
        (root / "printed.json").write_text(json.dumps([done.stdout, done.stderr]), encoding="utf-8")

    root = once("messy-photos", make)
    return Catalogue.open(root / "out"), *json.loads((root / "printed.json").read_bytes())


def test_good_files_come_through_and_bad_ones_are_counted(messy):
    catalogue, output, errors = messy
    assert {concept: len(catalogue.photos_of(concept)) for concept in catalogue.ids} == {
        DOG: 3,
        CAT: 1,
        APPLE: 2,
        "zorb_9": 1,
    }
    assert json.loads(output)["skipped"] == {
        "hidden": 2,
        "damaged, or not a picture": 1,
        "blank": 1,
        "a copy of another": 1,
        "not in a subfolder": 1,
    }
    assert all(
        news in errors for news in ("torn.jpg", "Embedding: 10 of 10", "joins", "zorb_9", "empty has no usable photo")
    )
    assert sorted(path.name for path in catalogue.path.parent.iterdir()) == ["out", "photos", "printed.json"]


def test_a_photo_has_the_same_key_and_vector_in_every_catalogue(messy, photos, starter):
    catalogue = messy[0]
    for photo in range(catalogue.photo_count):
        other = starter if catalogue.concept_of(photo) == CAT else photos
        twin = other.photo_with_key(catalogue.key(photo))
        np.testing.assert_allclose(catalogue.vector(photo), other.vector(twin), atol=2e-3)
        assert catalogue.picture(photo) == other.picture(twin)


def test_a_folder_that_wordnet_does_not_know_can_still_be_named(messy):
    assert Vocabulary(messy[0]).resolve("it was a Zorb 9").concept == "zorb_9"


@pytest.mark.parametrize(
    ("name", "wnid"),
    [
        ("Aeroplanes", PLANE),
        ("gatto", CAT),
        (f"{DOG}-dog", DOG),
        ("tiger_shark", "n01491361"),
        ("n99999999", None),
        ("set 3", None),
    ],
)
def test_a_folder_is_named_by_a_wnid_or_a_word(name, wnid):
    assert concept_for_folder(name) == wnid


def test_info_lists_the_concepts(cli):
    assert f"{DOG}\tdog\t1\ta member of the genus Canis" in cli("catalogue", "info", "--concepts").stdout


def test_info_refuses_a_folder_that_is_no_catalogue(cli, tmp_path):
    assert "catalogue build" in cli("catalogue", "info", tmp_path, fails=True).stderr


def test_a_build_never_overwrites(shared, tmp_path):
    (tmp_path / "thesis.txt").write_bytes(b"mine")
    for out in (tmp_path, tmp_path / "thesis.txt"):
        with pytest.raises(InputError, match="already exists"):
            build(shared / "data/photos", out, EncoderSpec())
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]


def test_photos_without_subfolders_are_refused_with_the_layout(shared, tmp_path):
    with pytest.raises(InputError, match=r"5 files skipped.*subfolder"):
        build(shared / "data/photos" / DOG, tmp_path / "out", EncoderSpec())
    assert not any(tmp_path.iterdir())


def test_the_process_that_builds_and_searches_never_loads_torch():
    code = (
        "import sys, dreamwalking.retrieval.build.build, dreamwalking.retrieval.catalogue as c;"
        "s = c.Catalogue.open(c.STARTER); s.search(s.cls[0], 1); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split() == ["False"]


def test_the_encoder_agrees_with_transformers_finds_one_whole_object_and_takes_only_dinov2(shared, starter, tmp_path):
    photo = min((shared / "data/photos" / DOG).iterdir())
    code = PEER + "assert 'faiss' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, photo, tmp_path, starter.root / "n02165456/noto.webp"], check=True)
    peer = np.load(tmp_path / "peer.npz")
    for layer in ("cls", "middle"):
        np.testing.assert_allclose(peer[f"our_{layer}"], peer[layer] / np.linalg.norm(peer[layer]), atol=1e-4)
    whole, cut_off, several = peer["clarity"]
    assert whole > 2 * max(cut_off, several)
    assert peer["deep"].shape == (1, 32)
    assert "is a vit model" in peer["errors"][0]
    assert "Cannot load the encoder" in peer["errors"][1]
