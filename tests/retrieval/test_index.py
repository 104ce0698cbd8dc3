import json
import shutil

import numpy as np
import pytest
from PIL import Image

from dreamwalking.base.errors import InputError
from dreamwalking.base.vectors import unit
from dreamwalking.retrieval import index, store
from dreamwalking.retrieval.build import finish
from dreamwalking.retrieval.catalogue import Catalogue
from dreamwalking.retrieval.encoder_spec import EncoderSpec

DOG, CAT = "n02084071", "n02121620"
CONCEPTS, EACH, WIDTH = 60, 100, 64


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("large"), np.random.default_rng(0)
    photos = unit(random.normal(size=(CONCEPTS, 1, WIDTH)) + 1.3 * random.normal(size=(CONCEPTS, EACH, WIDTH)))
    places = np.zeros(CONCEPTS * EACH, store.PLACE)
    places["key"] = random.integers(2**64, size=len(places), dtype=np.uint64)
    vectors, means = store.write_vectors(folder, photos, (len(places), WIDTH)), photos.mean(1, dtype=np.float32)
    concepts = [store.Concept(id=f"c{row}", name=f"c{row}", photos=EACH) for row in range(CONCEPTS)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finish, "MOST_EXACT_VALUES", 0)
        patch.setattr(index, "BLOCK", 1999)
        patch.setattr(index, "PROBES", (4, 16, 64))
        kept = finish.Photos(folder, ["none"], places, np.zeros(len(places), np.uint8), vectors)
        finish.finish(folder, EncoderSpec(), kept, concepts, means, means, {})
    return Catalogue.open(folder)


def test_the_index_finds_what_sorting_finds_as_often_as_the_build_says(large):
    random = np.random.default_rng(1)
    queries = unit(np.stack([unit(large.cls[random.choice(CONCEPTS, 10)]).mean(0) for _ in range(100)]))
    found = []
    for query, cosines in zip(queries, queries @ large.contents.vectors.astype(np.float32).T, strict=True):
        hits = large.search(query, 10)
        np.testing.assert_allclose([hit.score for hit in hits], cosines[[hit.photo for hit in hits]], atol=1e-5)
        found.append(np.isin(np.argsort(-cosines)[:10], [hit.photo for hit in hits]))
    assert np.mean(found) >= 0.98
    assert np.mean(found) == pytest.approx(large.manifest.index.recall["decoder"], abs=0.015)


def test_asking_the_index_for_more_than_its_lists_hold_gives_each_photo_once(large):
    assert sorted(hit.photo for hit in large.search(large.cls[0], 10**4)) == list(range(large.photo_count))


def test_the_index_never_returns_a_blocked_photo(large):
    best = [hit.photo for hit in large.search(large.cls[7], 5)]
    assert [hit.photo for hit in large.search(large.cls[7], 2, blocked=best[:3])] == best[3:]


def test_every_key_finds_its_photo(large):
    assert all(large.photo_with_key(large.key(photo)) == photo for photo in range(large.photo_count))
    assert large.photo_with_key("f" * 16) is None


def test_a_half_copied_index_is_reported(large, tmp_path):
    copy = shutil.copytree(large.path, tmp_path / "copy")
    (copy / store.INDEX).write_bytes((large.path / store.INDEX).read_bytes()[:-999])
    with pytest.raises(InputError, match="damaged"):
        Catalogue.open(copy).search(large.cls[0], 1)


def test_clarity_settles_a_near_tie_and_nothing_else(catalogue_of):
    catalogue = catalogue_of([DOG, CAT], each=2, clarity=[0, 255, 0, 0])
    unclear, clear = catalogue.vector(0), catalogue.vector(1)
    assert catalogue.search(1.02 * unclear + clear, 1, DOG)[0].photo == 0
    assert catalogue.search(1.02 * unclear + clear, 1, DOG, prefer_clear=True)[0].photo == 1
    assert catalogue.search(1.3 * unclear + clear, 1, DOG, prefer_clear=True)[0].photo == 0


def test_a_word_gives_a_contact_sheet_of_its_photos(cli, photos, tmp_path):
    arguments = ("catalogue", "search", "dogs", "--catalogue", photos.path, "--out", tmp_path / "dogs.png")
    hits = json.loads(cli(*arguments, "--count", 3, "--json").stdout)["hits"]
    assert [hit["concept"] for hit in hits] == [DOG] * 3
    cells = np.asarray(Image.open(tmp_path / "dogs.png")).reshape(2, 208, 2, 192, 3)
    assert (cells.std(axis=(1, 3, 4)) > 10).tolist() == [[True, True], [True, False]]
    assert "never overwritten" in cli(*arguments, fails=True).stderr
