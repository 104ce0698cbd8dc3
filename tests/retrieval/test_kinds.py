import numpy as np
import pytest

from dreamwalking.retrieval.language.kinds import Kinds, category_of
from dreamwalking.retrieval.words import Vocabulary


def spread(catalogue, words):
    concepts = [Vocabulary(catalogue).require(word) for word in words.split()]
    return np.isin(catalogue.ids, concepts) / len(concepts)


@pytest.mark.parametrize(
    ("words", "name", "probability"),
    [
        ("dog cat horse", "a mammal", 1),
        ("dog owl shark hammer", "an animal", 0.75),
        ("owl penguin duck", "a bird", 1),
        ("apple pear banana", "a fruit", 1),
        ("car aeroplane boat", "a vehicle", 1),
        ("chair hammer hat guitar", "something man-made", 1),
        ("circle star square", "a shape", 1),
    ],
)
def test_the_kind_is_the_smallest_that_is_probably_right(starter, words, name, probability):
    kind = Kinds(starter).likely(spread(starter, words), 0.7)
    assert (kind.name, kind.probability) == (name, pytest.approx(probability))


def test_there_is_no_kind_when_nothing_is_known(starter):
    assert Kinds(starter).likely(np.full(len(starter.ids), 1 / len(starter.ids)), 0.7) is None


def test_a_kind_that_holds_the_whole_catalogue_is_no_news(catalogue_of):
    dog_and_cat = catalogue_of(["n02084071", "n02121620"])
    assert Kinds(dog_and_cat).likely(np.array([0.5, 0.5]), 0.7) is None


def test_kinds_have_italian_names(starter):
    assert Kinds(starter, "it").likely(spread(starter, "dog owl shark"), 0.7).name == "un animale"


def test_categories_are_coarse_and_everyday(starter):
    words = {"penguin": "animal", "pizza": "food", "bus": "vehicle", "spoon": "tool", "square": "shape"}
    vocabulary = Vocabulary(starter)
    assert {word: category_of(vocabulary.require(word)) for word in words} == words
    assert category_of("zorb") == "other"
