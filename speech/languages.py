"""What people say around an object's name, and in place of one."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from ..base.languages import own_words

# Whisper writes a sound that is not speech as (coughs), [MUSIC], *sigh* or between musical notes.
SOUND = re.compile(r"[(\[*♪].*?([)\]*♪]|$)")


@dataclass(frozen=True)
class Language:
    favour: float
    """The odds by which an expected word is preferred, in a vocabulary of up to a thousand."""

    carriers: frozenset[str]
    """Words that may lead up to the name: "it was a"."""

    refusals: frozenset[str]
    """Words that deny, doubt or take back whatever is said with them, or mark one of Whisper's stock inventions."""

    asides: frozenset[str]
    """Words that people say alone and that name no object, although a dictionary lists many of them as nouns."""

    plural_endings: tuple[tuple[str, str], ...]
    """Pairs of a plural's ending and the singular's."""

    homophones: Mapping[str, str]
    """How Whisper may spell a word, and the object that sounds exactly the same."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# An apostrophe splits a word, so "don't" is "don" and "t", and "l'orso" is "l" and "orso".
LANGUAGES = {
    "en": Language(
        favour=30,
        carriers=_words(
            "a an the some my it its s that this is was were are they i m am think thinking thought imagine imagined "
            "imagining pictured picturing of about um uh er erm oh ah well so yes yeah ok okay "
            "and but me we he she you here there now then"
        ),
        refusals=_words(
            "no nope not never neither nor nothing none cannot don didn isn wasn couldn dunno maybe perhaps or "
            "unsure forgot wait sorry stop cancel undo wrong watching subscribe"
        ),
        asides=_words(
            "zero one two three four five six seven eight nine ten up down left right on off go start back next "
            "again skip pause done ready help please thanks thank hello hi hey bye good bad fine sure true "
            "correct what why how who where when wow yep hmm hm mm huh ha ahem ugh cough coughs coughing yes"
        ),
        plural_endings=(
            *(("s", ""), ("ies", "y"), ("lves", "lf"), ("aves", "af"), ("ives", "ife")),
            *((ending + "es", ending) for ending in ("s", "x", "ch", "sh", "o")),
        ),
        homophones=dict(
            pair.split(">")
            for pair in _words(
                "aunt>ant b>bee be>bee bare>bear bawl>ball beat>beet belle>bell bury>berry bier>beer bolder>boulder "
                "bore>boar boll>bowl bred>bread canon>cannon carat>carrot karat>carrot chili>chilli "
                "chilly>chilli dear>deer flee>flea flour>flower genes>jeans hoarse>horse knows>nose leak>leek "
                "loch>lock locke>lock matt>mat meddle>medal meet>meat mousse>moose muscle>mussel night>knight "
                "p>pea pee>pea pair>pear pare>pear pale>pail pi>pie plain>plane plumb>plum quay>key "
                "rows>rose sale>sail shoo>shoe son>sun stares>stairs stake>steak symbol>cymbal t>tea tee>tea "
                "thai>tie ty>tie towed>toad tow>toe wail>whale wring>ring"
            )
        ),
    ),
    "it": Language(
        favour=200,  # Whisper spells Italian far less surely
        carriers=_words(
            "un uno una il lo la l i gli le dei degli delle e era erano sono io ho stavo penso pensavo pensato "
            "pensando immagino immaginavo immaginato che a ad al allo alla all ai agli alle ehm eh ah oh beh allora "
            "si ok okay"
        ),
        refusals=_words(
            "no non ne niente nulla nessuno mai forse o oppure boh stop basta aspetta annulla sbagliato sottotitoli"
        ),
        asides=_words(
            "zero due tre quattro cinque sei sette otto nove dieci su giu sinistra destra vai via ferma fermo "
            "avanti indietro ancora pausa fatto pronto pronta aiuto scusa prego grazie ciao si va bene male certo "
            "giusto esatto vero cosa come perche chi dove quando mm hmm tosse ma qui ecco"
        ),
        # A plural is often another word's near twin (cappelli, capelli), so it gets no help.
        plural_endings=(),
        homophones={},
    ),
}


def language_of(code: str) -> Language:
    """A lab's own language is taken to be spelt as unsurely as Italian."""
    carriers, refusals = (
        frozenset(words_of(" ".join(own_words(code, "speech", key)))) for key in ("carriers", "refusals")
    )
    return LANGUAGES.get(code) or Language(LANGUAGES["it"].favour, carriers, refusals, frozenset(), (), {})


def words_of(text: str) -> list[str]:
    """Return the spoken words, without case, accents or punctuation."""
    decomposed = unicodedata.normalize("NFKD", SOUND.sub(" ", text).casefold())
    return re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", decomposed))
