import pytest

from dreamwalking.base.errors import InputError
from dreamwalking.retrieval.branches import branches_of
from dreamwalking.retrieval.build.categories import read_categories
from dreamwalking.retrieval.language.kinds import Kinds, belongs, category_of, with_article
from dreamwalking.retrieval.words import Vocabulary


def test_a_kind_holds_just_what_belongs_to_it_and_the_narrowest_comes_first(starter):
    kinds = Kinds(starter.ids, {})
    assert (sizes := kinds.members.sum(axis=1).tolist()) == sorted(sizes)
    for place, kind in enumerate(kinds.all):
        assert kinds.rows(place).tolist() == [row for row, each in enumerate(starter.ids) if belongs(each, kind.roots)]


def test_a_kind_that_holds_the_whole_catalogue_is_no_kind():
    assert Kinds(["n02084071", "n02121620"], {}).all == ()


@pytest.mark.parametrize("name", ["a dog", "an apple", "scissors", "a bus", "a glass", "rice", "the sun", "a unicycle"])
def test_a_name_takes_its_article(name):
    assert with_article(name.split()[-1], "en") == name


def test_concepts_that_wordnet_lacks_are_clustered_by_their_vectors(catalogue_of):
    catalogue = catalogue_of([f"zorb{number:02}" for number in range(12)])
    catalogue.cls[:, 0] = catalogue.middle[:, 0] = [9] * 4 + [0] * 8
    catalogue.cls[:, 1] = catalogue.middle[:, 1] = [0] * 8 + [9] * 4
    labels = [narrow for _, narrow in branches_of(catalogue)]
    assert labels == [label for label in labels[::4] for _ in range(4)] and len(set(labels)) == 3
    (kind,) = Kinds(catalogue.ids, {labels[0]: [0, 1, 2, 3]}).all
    assert kind.names["en"] in [f"something like a {concept}" for concept in catalogue.ids[:4]]
    assert belongs("zorb03", kind.roots) and not belongs("zorb04", kind.roots)


@pytest.mark.parametrize(
    "text",
    [
        'zorb,"a toy, large"\n\ndog, a pet\nblip,A Pet\n',
        "\ufeffsep=;\r\nOur kinds;\r\nFolder;Category\r\nzorb;a toy, large\r\ndog;a pet\r\nblip;a pet\r\n;\r\n",
        "zorb\ta toy, large\t\nn02084071 dog\ta pet\nblip\ta pet\nblip\ta pet\nquux\t",
    ],
)
def test_a_collection_names_its_own_categories_however_the_file_was_saved(tmp_path, text):
    concepts = ["zorb", "n02084071", "blip", "quux"]
    assert read_categories(tmp_path, concepts) == {}
    (tmp_path / "categories.csv").write_bytes(text.encode())
    assert read_categories(tmp_path, concepts) == {"zorb": "a toy, large", "n02084071": "a pet", "blip": "a pet"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("blip,toy", "none of the concepts"),
        ("zorb,toy\nzorb,tool", "Line 2 .* second category"),
        ("zorb,a toy, large", "Line 1 .* more than two"),
        ('zorb,"toy\nblip,tool', "quote"),
    ],
)
def test_categories_that_could_be_misread_are_refused(tmp_path, text, cause):
    (tmp_path / "categories.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_categories(tmp_path, ["zorb"])


def test_categories_are_coarse_and_everyday(starter):
    words = {"penguin": "animal", "pizza": "food", "bus": "vehicle", "spoon": "tool", "square": "shape"}
    vocabulary = Vocabulary(starter)
    assert {word: category_of(vocabulary.require(word)) for word in words} == words
    assert category_of("zorb") == "other"
