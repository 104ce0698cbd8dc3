import json
import shutil

import numpy as np
import pytest

from dreamwalking.base.errors import InputError
from dreamwalking.base.vectors import unit
from dreamwalking.retrieval.catalogue import STARTER, Catalogue
from dreamwalking.retrieval.language import everyday, wordnet

DOG, CAT = "n02084071", "n02121620"


def edit_manifest(catalogue, **fields):
    path = catalogue.path / "catalogue.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | fields), encoding="utf-8")


def test_the_starter_is_the_table_of_everyday_things(starter):
    drawn = {entry.wnid: entry.words["en"][0] for entry in everyday.entries().values() if entry.emoji}
    assert {concept: starter.name(concept) for concept in starter.ids} == drawn
    assert len(drawn) >= 300
    assert len(everyday.entries()) == len(everyday.read_table("everyday.tsv")), "two rows share a wnid"
    assert all(map(wordnet.synset, everyday.entries()))
    assert starter.cls.shape == starter.middle.shape == (len(drawn), 384)
    assert 20 < starter.easy.sum() < len(drawn) / 2


def test_every_starter_picture_is_a_different_cut_out(starter):
    for photo in range(starter.photo_count):
        alpha = np.asarray(starter.picture(photo).getchannel("A"))
        assert alpha[0, 0] == 0 and alpha.max() == 255
    assert len({starter.key(photo) for photo in range(starter.photo_count)}) == starter.photo_count


def test_no_shipped_file_is_over_three_megabytes():
    assert max(path.stat().st_size for path in STARTER.parent.rglob("*")) < 3_000_000


def test_every_shared_concept_comes_through(photos, shared):
    assert photos.ids == tuple(sorted(folder.name for folder in (shared / "data/photos").iterdir()))
    assert photos.photo_count == 760
    vectors = [photos.vector(photo) for photo in photos.photos_of(DOG)]
    np.testing.assert_allclose(photos.cls[photos.ids.index(DOG)], np.mean(vectors, axis=0), atol=1e-4)


def test_search_equals_sorting_by_cosine(photos):
    query = np.random.default_rng(0).normal(size=384) * 50
    cosines = np.stack([photos.vector(photo) for photo in range(760)]) @ unit(query)
    hits = photos.search(query, 10)
    assert [hit.photo for hit in hits] == list(np.argsort(-cosines)[:10])
    np.testing.assert_allclose([hit.score for hit in hits], np.sort(cosines)[::-1][:10], atol=1e-5)
    assert all(hit.photo in photos.photos_of(hit.concept) for hit in hits)
    within = photos.search(query, 3, DOG)
    assert [hit.photo for hit in within] == sorted(photos.photos_of(DOG), key=lambda photo: -cosines[photo])[:3]


def test_asking_for_more_photos_than_there_are_gives_each_once(catalogue_of):
    catalogue = catalogue_of([DOG, CAT], each=2)
    assert sorted(hit.photo for hit in catalogue.search(catalogue.vector(0), 10)) == [0, 1, 2, 3]
    assert sorted(hit.photo for hit in catalogue.search(catalogue.vector(0), 10, CAT)) == [2, 3]


@pytest.mark.parametrize("value", [0, np.nan, np.inf])
def test_a_query_that_points_nowhere_finds_nothing(starter, value):
    assert starter.search(np.full(384, value), 3) == starter.search(np.full(384, value), 3, DOG) == []


def test_a_blocked_photo_gives_way_to_the_next(catalogue_of):
    catalogue = catalogue_of([DOG, CAT], each=3)
    query = catalogue.vector(4)
    for concept in (None, CAT):
        assert catalogue.search(query, 2, concept, frozenset({4})) == catalogue.search(query, 3, concept)[1:]
    assert catalogue.search(query, 1, CAT, frozenset({3, 4, 5})) == []


def test_a_vector_of_another_encoder_is_refused(starter):
    with pytest.raises(InputError, match="384 wide"):
        starter.search(np.ones(768), 1)


def test_a_key_finds_its_photo(starter):
    assert [starter.photo_with_key(starter.key(photo)) for photo in range(50)] == list(range(50))
    assert [starter.photo_with_key(key) for key in ("0" * 16, "../x", "f" * 40, "-1", "")] == [None] * 5


def test_moved_photos_are_reported_and_the_cure_works(catalogue_of, tmp_path):
    catalogue = catalogue_of([DOG, CAT])
    shutil.move(catalogue.root, tmp_path / "elsewhere")
    with pytest.raises(InputError, match=r'moved.*"root"'):
        Catalogue.open(catalogue.path).check_photos()
    edit_manifest(catalogue, root=str(tmp_path / "elsewhere"))
    assert Catalogue.open(catalogue.path).picture(1).getpixel((0, 0)) == (1, 0, 0)


def test_a_replaced_photo_is_never_shown_for_the_old_one(catalogue_of):
    catalogue = catalogue_of([DOG, CAT])
    shutil.copy(catalogue.root / "1.png", catalogue.root / "0.png")
    with pytest.raises(InputError, match="has changed"):
        catalogue.picture(0)


def test_a_newer_format_is_refused(catalogue_of):
    catalogue = catalogue_of([DOG, CAT])
    edit_manifest(catalogue, format_version=2)
    with pytest.raises(InputError, match="newer"):
        Catalogue.open(catalogue.path)


@pytest.mark.parametrize("name", ["catalogue.json", "vectors.npy", "places.npy", "files.json", "middle.npy"])
@pytest.mark.parametrize("kept", [0, 0.9])
def test_a_half_copied_catalogue_does_not_open(catalogue_of, tmp_path, name, kept):
    copy = shutil.copytree(catalogue_of([DOG, CAT]).path, tmp_path / "copy")
    data = (copy / name).read_bytes()
    (copy / name).write_bytes(data[: int(len(data) * kept)])
    with pytest.raises(InputError, match="damaged"):
        Catalogue.open(copy)
