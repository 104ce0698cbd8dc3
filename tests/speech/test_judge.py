"""From Whisper's transcripts, each with its probability, to a name or to "say it again"."""

import pytest

from dreamwalking.speech.hear import judge
from dreamwalking.speech.languages import LANGUAGES
from dreamwalking.speech.lexicon import Lexicon

# A large catalogue really does hold things called "stop" and "one".
THINGS = [
    "dog",
    "scissors",
    "box",
    "knife",
    "strawberry",
    "plane",
    "mouse",
    "hot dog",
    "T-rex",
    "cap",
    "bee",
    "stop",
    "one",
]
PHRASES = {thing: thing for thing in THINGS} | {"aeroplane": "plane"}
ENGLISH = Lexicon(PHRASES, LANGUAGES["en"])
ITALIAN = Lexicon({thing: thing for thing in ["cane", "orso", "caffè", "cappello", "forbici"]}, LANGUAGES["it"])


@pytest.mark.parametrize(
    ("lexicon", "transcript", "name"),
    [
        (ENGLISH, " A dog.", "dog"),
        (ENGLISH, " It was scissors!", "scissors"),
        (ENGLISH, " Dogs", "dog"),
        (ENGLISH, " Boxes.", "box"),
        (ENGLISH, " Some knives.", "knife"),
        (ENGLISH, " Strawberries.", "strawberry"),
        (ENGLISH, " Um, I was thinking of a hot dog.", "hot dog"),
        (ENGLISH, " No, it's a dog.", "dog"),
        (ENGLISH, " (coughs) A T. rex.", "T-rex"),
        (ENGLISH, " Aero plane.", "aeroplane"),
        (ENGLISH, " Capes.", "capes"),
        (ENGLISH, " B.", "bee"),
        (ENGLISH, " Plain.", "plane"),
        (ENGLISH, " A big red dog.", "big red dog"),
        (ENGLISH, " It was a walrus.", "walrus"),
        (ITALIAN, " Un cane.", "cane"),
        (ITALIAN, " Sì, è l\u2019orso.", "orso"),
        (ITALIAN, " No, erano le forbici.", "forbici"),
        (ITALIAN, " Caffé.", "caffè"),
        (ITALIAN, " I capelli.", "capelli"),
    ],
)
def test_the_name_is_taken_from_its_carrier_phrase(lexicon, transcript, name):
    assert judge({transcript: 0.9}, lexicon).text == name


@pytest.mark.parametrize(
    "transcript",
    [
        *("No, not that.", "Yes.", "Stop!", "One.", "Not a dog.", "No dog.", "Dog. No, wait.", "Maybe a dog?"),
        *("I don't know.", "A dog or a mouse.", "It wasn't a dog.", "It was a...", "", "...", "you", "Thank you."),
        *("Thanks for watching!", "(dog barking)", "[BLANK_AUDIO]", "*cough*", "♪ mouse ♪", "(dog"),
    ],
)
def test_refusal_doubt_and_sounds_give_no_label_however_clearly_heard(transcript):
    assert judge({transcript: 1.0}, ENGLISH).text is None


@pytest.mark.parametrize(
    "transcript", ["No, non quello.", "Sì.", "Basta!", "Forse un cane.", "Non è un cane.", "Sottotitoli e revisione"]
)
def test_italian_refusals_give_no_label(transcript):
    assert judge({transcript: 1.0}, ITALIAN).text is None


def test_an_expected_word_tips_a_close_call():
    assert judge({"Doug.": 0.6, "Dog.": 0.2}, ENGLISH).text == "dog"


def test_a_clear_word_is_not_forced_onto_its_expected_neighbour():
    assert judge({"Mouth.": 0.9, "Mouse.": 0.004}, ENGLISH).text == "mouth"


@pytest.mark.parametrize(("said", "name"), [("Not a dog.", None), ("Dog. No.", None), ("Dog house.", "dog house")])
def test_an_expected_word_gains_nothing_by_dropping_the_words_around_it(said, name):
    assert judge({said: 0.7, "Dog.": 0.1}, ENGLISH).text == name


@pytest.mark.parametrize("found", [{"Dog.": 0.45, "Box.": 0.45}, {"Dog.": 0.002}, {"Walrus.": 0.1}, {}])
def test_a_toss_up_or_a_faint_guess_gives_no_label(found):
    hearing = judge(found, ENGLISH)
    assert hearing.text is None
    assert "again" in hearing.reason


def test_synonyms_do_not_compete():
    assert judge({"A plane.": 0.45, "Aeroplane.": 0.44}, ENGLISH).confidence > 0.99


def test_each_word_of_a_huge_vocabulary_gets_less_favour():
    huge = Lexicon(PHRASES | {f"thing{number}": "thing" for number in range(40_000)}, LANGUAGES["en"])
    found = {"Mouth.": 0.9, "Mouse.": 0.04}
    assert judge(found, ENGLISH).text != "mouth"
    assert judge(found, huge).text == "mouth"
