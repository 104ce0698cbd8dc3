"""Real photos through both models, and what a session then shows of them."""

import queue
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from dreamwalking.configs.load import load_settings
from dreamwalking.generation.cache import MeshCache
from dreamwalking.generation.choice import NoGoodPhotoError
from dreamwalking.generation.settings import MeshSettings
from dreamwalking.generation.shapes import Shapes
from dreamwalking.generation.subject import Subject
from dreamwalking.protocol.state import Guess, Hypothesis, State, Verdict
from dreamwalking.retrieval.catalogue import Catalogue
from dreamwalking.session.live.diagnostics import Diagnostics
from dreamwalking.session.live.display import Display
from dreamwalking.session.live.guessing.guess_builder import GuessBuilder
from dreamwalking.session.live.inbox import Inbox

CHAINSAW = "n03000684"
"""Its third photo shows a red saw alone on white. The others show people, or a tree."""


@pytest.fixture(scope="module")
def baked(photo_catalogue, tmp_path_factory):
    catalogue, home = Catalogue.open(photo_catalogue), tmp_path_factory.mktemp("baked")
    with Shapes(MeshSettings(), home / "meshes") as shapes:
        subjects = [Subject.of(catalogue, photo) for photo in catalogue.photos_of(CHAINSAW)]
        before = shapes.at_once(subjects[0])
        shape = shapes.bake(Subject.of(catalogue, shapes.choose(catalogue, CHAINSAW, 1)[0]))
        yield SimpleNamespace(
            catalogue=catalogue, home=home, shapes=shapes, subjects=subjects, before=before, shape=shape
        )


def test_the_thing_alone_is_chosen_and_until_then_there_is_only_fog(baked):
    assert (baked.before.backend, baked.before.mesh) == ("fog", None)
    assert baked.shape.source == baked.subjects[2].key
    red, green, _ = baked.shape.particles.colours.T.astype(int)
    assert np.mean(red > green + 80) > 0.2


def test_a_poor_photo_is_shown_by_the_best_unless_that_is_blocked(baked):
    poor, best = baked.subjects[3], baked.shape.source
    assert baked.shapes.at_once(poor).source == baked.shapes.bake(poor).source == best
    assert baked.shapes.at_once(replace(poor, blocked={best})).source != best


def test_a_person_is_never_shown_as_a_thing(baked, shared):
    face = Image.open(sorted((shared / "data/photos/n04356056").iterdir())[2]).convert("RGB")
    blocked = {subject.key for subject in baked.subjects}
    stranger = Subject(baked.catalogue, CHAINSAW, "face", face.copy)
    assert baked.shapes.bake(stranger).source == baked.shape.source
    assert MeshCache(baked.home / "meshes").merits(CHAINSAW)["face"] is None
    with pytest.raises(NoGoodPhotoError, match="shown as fog"):
        baked.shapes.bake(replace(stranger, blocked=blocked))


def test_the_decoded_vector_chooses_among_the_good_photos_only(baked, tmp_path):
    catalogue, cache = baked.catalogue, MeshCache(tmp_path)
    photos, keys = catalogue.photos_of(CHAINSAW), [subject.key for subject in baked.subjects]
    for key, merit in zip(keys, [0.5, 0.45, 0.1, None], strict=False):
        cache.save_cutout(CHAINSAW, key, merit, None)
    with Shapes(MeshSettings(), tmp_path) as shapes:
        guesses = GuessBuilder(catalogue, load_settings(), shapes)
        chosen = [guesses.pictures_of(CHAINSAW, 1, catalogue.vector(photo))[0] for photo in photos]
    assert chosen[:2] == keys[:2] and set(chosen) == set(keys[:2])


def test_a_confirmed_photo_has_no_solid_until_its_mesh_is_made(baked):
    catalogue, sent, starfish = baked.catalogue, queue.SimpleQueue(), "n02317335"
    key = catalogue.key(catalogue.photos_of(starfish)[0])
    hypothesis = Hypothesis(concept=starfish, name="starfish", probability=0.9, picture=key)
    guess = Guess(trial=1, hypotheses=[hypothesis], claim=None, confidence=0.9, coherence=0.9, kind=None, repeats=1)
    verdict = Verdict(trial=1, outcome="solid", heard="starfish", sense="", picture=key)
    state = State(step=1, mode="live", phase="verdict", simulated=True, prompt="", blackout_s=4)
    clients, kinds = SimpleNamespace(publish=sent.put), []
    with closing(Display(catalogue, load_settings(), baked.shapes, clients, Inbox(), Diagnostics(sent.put))) as display:
        display.show(state.model_copy(update={"guess": guess, "verdict": verdict}))
        while "solid" not in kinds:
            kinds.append(getattr(message := sent.get(timeout=300), "header", message).type)
    assert kinds == ["cloud", "state", "picture", "cloud", "texture", "solid"]


def test_a_pack_carries_the_good_photo_and_its_mesh(baked, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("DREAMWALKING_HOME", str(baked.home))
    cli("catalogue", "pack", baked.catalogue.path, "--out", tmp_path / "pack", "--only", CHAINSAW, "--per-concept", 1)
    with Shapes(MeshSettings(), tmp_path / "another computer") as shapes:
        shape = shapes.at_once(Subject.of(Catalogue.open(tmp_path / "pack"), 0))
    assert (shape.key, shape.backend) == (baked.shape.source, "built-in")
    assert np.array_equal(shape.mesh.vertices, baked.shape.mesh.vertices)
