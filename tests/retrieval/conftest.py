import numpy as np
import pytest
from PIL import Image

from dreamwalking.base.vectors import unit
from dreamwalking.retrieval import store
from dreamwalking.retrieval.build.finish import Photos, finish
from dreamwalking.retrieval.catalogue import STARTER, Catalogue
from dreamwalking.retrieval.encoder_spec import EncoderSpec
from dreamwalking.retrieval.words import name_of


@pytest.fixture(scope="session")
def starter():
    return Catalogue.open(STARTER)


@pytest.fixture(scope="session")
def photos(photo_catalogue):
    return Catalogue.open(photo_catalogue)


@pytest.fixture
def catalogue_of(tmp_path):
    """Return `make(ids, each=1)`: a catalogue of those concepts, with random vectors and plain pictures."""

    def make(ids, each=1, clarity=0):
        folder, pictures = tmp_path / "catalogue", tmp_path / "pictures"
        folder.mkdir()
        pictures.mkdir()
        vectors = unit(np.random.default_rng(0).normal(size=(len(ids) * each, 16))).astype(np.float16)
        means = vectors.reshape(len(ids), each, -1).mean(axis=1, dtype=np.float32)
        files = [f"{photo}.png" for photo in range(len(vectors))]
        places = np.zeros(len(files), store.PLACE)
        for photo, file in enumerate(files):
            Image.new("RGB", (40, 40), (photo, 0, 0)).save(pictures / file)
            data = (pictures / file).read_bytes()
            places[photo] = (photo, 0, len(data), store.key_of(data))
        concepts = [store.Concept(id=concept, name=name_of(concept), photos=each) for concept in ids]
        clarity = np.full(len(files), clarity, np.uint8)
        photos = Photos(pictures, files, places, clarity, store.write_vectors(folder, [vectors], vectors.shape))
        finish(folder, EncoderSpec(), photos, concepts, means, means, {})
        return Catalogue.open(folder)

    return make
