import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamwalking.base.errors import InputError
from dreamwalking.retrieval.words import Vocabulary

DOG, PLANE = "n02084071", "n02691156"


@pytest.fixture(scope="module")
def english(starter):
    return Vocabulary(starter)


@pytest.fixture(scope="module")
def italian(starter):
    return Vocabulary(starter, "it")


def taken(vocabulary, texts):
    """Each text's word, starred where it is outside the catalogue."""
    senses = {text: vocabulary.resolve(text) for text in texts}
    return {text: sense and sense.word + "*" * (not sense.in_catalogue) for text, sense in senses.items()}


def test_the_starter_has_the_things_that_people_think_of_first(english):
    words = "dog bird fish cup scissors chair watch apple aeroplane flower guitar penguin circle square star"
    words += " tree boat hat ball clock lamp"
    assert list(taken(english, words.split()).values()) == words.split()


def test_english_answers_give_their_concept(english):
    expected = {
        "a dog": "dog",
        " It was scissors. ": "scissors",
        "DOGS": "dog",
        "plane": "aeroplane",
        "airplanes": "aeroplane",
        "automobile": "car",
        "mice": "mouse",
        "knives": "knife",
        "glass": "glass",
        "glasses": "glasses",
        "hot dogs": "hot dog",
        "I saw a dog": "dog",
        "a saw": "saw",
        "an orange cat": "cat",
        "an orange": "orange",
        "a black cat": "cat",
        "a big top hat": "top hat",
        "a big red apple": "apple",
        "No, it was a cat": "cat",
        "I think it\N{RIGHT SINGLE QUOTATION MARK}s a chair": "chair",
        "I pictured a penguin in my head": "penguin",
        "a picture of a dog barking": "dog",
        DOG: "dog",
    }
    assert taken(english, expected) == expected


def test_italian_answers_give_their_concept(italian):
    expected = {
        "un cane": "cane",
        "le forbici": "forbici",
        "i cani": "cane",
        "L'aereo.": "aereo",
        "era un'ape": "ape",
        "i pesci": "pesce",
        "le pesche": "pesca",
        "le arance": "arancia",
        "le uova": "uovo",
        "le chiavi inglesi": "chiave inglese",
        "occhiali da sole": "occhiali da sole",
        "un maiale rosa": "maiale",
        "No, era un gatto nero": "gatto",
        "i baffi": "baffi*",
    }
    assert taken(italian, expected) == expected
    assert italian.resolve("un cane").concept == DOG


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("en", "no|no, not that|yes|stop|three|thank you|I don't know|Thanks for watching!|you|red|freedom|I saw"),
        ("en", "not a dog|it wasn't a cat|no dog|the dog is wrong|a dog and a cat|dog cat|a dog or something"),
        ("en", "watch out|bear with me|let's take a break|car insurance|[dog barking]|xyzzy||...|n99999999"),
        ("en", "dog " * 100_000),
        ("it", "no|sì|non lo so|grazie|basta|tre|non è un cane|un cane e un gatto|un cane o forse no"),
    ],
    ids=["no-object", "denied-or-two", "idioms-and-noise", "endless", "italian"],
)
def test_an_answer_that_does_not_name_one_thing_gives_nothing(starter, language, texts):
    assert set(taken(Vocabulary(starter, language), texts.split("|")).values()) == {None}


def test_a_thing_outside_the_catalogue_is_not_forced_onto_a_neighbour(english, photos):
    words = ["walrus", "puppy", "toad", "tiger shark", "apple tree", "submarine", "red panda", "kettle"]
    assert list(taken(english, words).values()) == [f"{word}*" for word in words]
    # WordNet lists each of these as a name for a concept of the photos: bicycle, porcupine, frog, car and bus.
    words = ["wheel", "hedgehog", "toad", "machine", "coach"]
    assert list(taken(Vocabulary(photos), words).values()) == [f"{word}*" for word in words]


def test_the_catalogue_decides_between_senses_and_the_gloss_shows_it(english, photos):
    assert "rodent" in english.resolve("mouse").gloss
    assert "electronic device" in Vocabulary(photos).resolve("mouse").gloss


def test_any_catalogue_of_wnids_gets_its_words_from_wordnet(catalogue_of):
    crane, frankfurter, retriever = "n03126707", "n07676602", "n02099601"
    vocabulary = Vocabulary(catalogue_of([crane, frankfurter, retriever]))
    assert [vocabulary.require(word) for word in ("cranes", "a wiener", "golden retriever")] == [
        crane,
        frankfurter,
        retriever,
    ]
    assert vocabulary.resolve("dog").concept == DOG


@pytest.mark.parametrize("language", ["en", "it"])
def test_every_concept_can_be_spoken_by_its_name(starter, photos, language):
    for catalogue in (starter, photos):
        phrases = Vocabulary(catalogue, language).phrases()
        assert tuple(phrases[catalogue.name(concept, language)] for concept in catalogue.ids) == catalogue.ids


def test_the_recorded_words_mean_what_their_index_says(english, italian, shared):
    with (shared / "data/speech/index.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            sense = {"en": english, "it": italian}[row["language"]].resolve(row["text"])
            if row["concept"]:
                assert sense.concept == english.resolve(row["concept"]).concept
                assert sense.in_catalogue or row["language"] == "it"
            else:
                assert sense is None


def test_a_label_may_be_english_in_any_language_but_must_be_in_the_catalogue(italian):
    assert [italian.require(label) for label in ("aereo", "plane", PLANE)] == [PLANE] * 3
    with pytest.raises(InputError, match=r"no concept for 'walrus'.*--catalogue"):
        italian.require("walrus")


def test_a_language_without_a_table_has_the_english_names(starter):
    assert Vocabulary(starter, "xx").resolve("Dog").word == "dog"


@given(before=st.text(max_size=20), after=st.text(max_size=20))
def test_a_denied_dog_is_never_a_dog(english, before, after):
    sense = english.resolve(f"{before} not a dog {after}")
    assert sense is None or sense.concept != DOG
