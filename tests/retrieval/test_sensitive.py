import pytest

from dreamwalking.retrieval.build.subjects import is_sensitive
from dreamwalking.retrieval.catalogue import STARTER, Catalogue
from dreamwalking.retrieval.language import wordnet
from dreamwalking.retrieval.language.everyday import read_table
from dreamwalking.retrieval.words import concept_for_folder, name_of


def left_out(folders):
    return [folder for folder in folders if is_sensitive(concept_for_folder(folder) or folder)]


@pytest.mark.parametrize(
    "folders",
    [
        "swastika golliwog blackface Confederate_flag nazi_flag swastika2",
        "concentration_camp Auschwitz slave_ship whip straitjacket handcuffs noose guillotine dungeon",
        "coffin corpse hearse body_bag tombstone sarcophagus skull",
        "switchblade crossbow longbow truncheon battle-ax tank dynamite holster bomber",
        "jockstrap negligee bra lingerie nude pornography sex_toy thong",
        "tampon sanitary_napkin bedpan urinal catheter feces vomit pus tapeworm scalpel",
        "cocaine heroin marijuana cigarette hookah opium_den drugs",
        "bridegroom boxing",
    ],
    ids=lambda folders: folders.split()[0],
)
def test_what_may_upset_someone_is_left_out(folders):
    assert left_out(folders.split()) == folders.split()


def test_everyday_things_and_a_labs_own_names_stay():
    everyday = "bow boomerang knife axe scissors rope belt chain toilet pill aspirin beer milk swimsuit roller_coaster"
    assert left_out([*everyday.split(), "submarine", "Taj_Mahal", "zorb_9", "my bike", "blue_square"]) == []


def test_of_the_shared_concepts_only_the_bra_is_left_out(shared):
    assert [*map(name_of, left_out(folder.name for folder in (shared / "data/photos").iterdir()))] == ["bra"]


def test_the_starter_has_nothing_sensitive_but_drawings_of_parts_of_the_body():
    found = sorted(map(name_of, left_out(Catalogue.open(STARTER).ids)))
    assert found == ["bone", "brain", "ear", "eye", "leg", "mouth", "nose", "tooth"]


def test_each_mark_is_on_the_synset_that_it_names():
    rows = read_table("sensitive.tsv")
    assert len({row["wnid"] for row in rows}) == len(rows)
    assert [row for row in rows if row["name"] not in wordnet.synset(row["wnid"]).lemmas] == []
