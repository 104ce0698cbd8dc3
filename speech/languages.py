"""What people say around an object's name, and in place of one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    prompt: str
    """Shown to Whisper as what was said before, so that it expects the name of a thing."""

    carriers: frozenset[str]
    """Words that may lead up to the name: "it was a"."""

    refusals: frozenset[str]
    """Words that deny, doubt or take back whatever is said with them."""

    asides: frozenset[str]
    """Common words that name no object when said alone, although a dictionary lists many of them as nouns."""

    plural_endings: tuple[tuple[str, str], ...]
    """Pairs of a plural's ending and the singular's."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# An apostrophe splits a word, so "don't" is "don" and "t", and "l'orso" is "l" and "orso".
LANGUAGES = {
    "en": Language(
        prompt="Say the name of the object. Wardrobe. A pebble. Thimble.",
        carriers=_words(
            "a an the some my it its s that this is was were are they i m am think thinking thought imagine imagined "
            "imagining pictured picturing of about um uh er erm oh ah well so yes yeah ok okay"
        ),
        refusals=_words(
            "no nope not never neither nor nothing none cannot don didn isn wasn couldn dunno maybe perhaps or "
            "unsure forgot wait cancel undo wrong"
        ),
        asides=_words(
            "zero one two three four five six seven eight nine ten up down left right on off go stop start back next "
            "again skip pause done ready help sorry please thanks thank you hello hi hey bye good bad fine sure true "
            "correct what why how who where when wow yep hmm hm mm huh ha ahem ugh cough coughs coughing and but me "
            "we he she here there now then"
        ),
        plural_endings=(("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe")),
    ),
    "it": Language(
        prompt="Di' il nome dell'oggetto. Armadio. Un ciottolo. Ditale.",
        carriers=_words(
            "un uno una il lo la l i gli le dei degli delle e era erano sono io ho stavo penso pensavo pensato "
            "pensando immagino immaginavo immaginato che a ad al allo alla all ai agli alle ehm eh ah oh beh allora "
            "si ok okay"
        ),
        refusals=_words("no non ne niente nulla nessuno mai forse o oppure boh aspetta annulla sbagliato"),
        asides=_words(
            "zero due tre quattro cinque sei sette otto nove dieci su giu sinistra destra vai via stop basta ferma "
            "fermo avanti indietro ancora pausa fatto pronto pronta aiuto scusa prego grazie ciao va bene male certo "
            "giusto esatto vero cosa come perche chi dove quando mm hmm tosse ma qui ecco"
        ),
        # A plural is often another word's near twin (cappelli, capelli), so it gets no help.
        plural_endings=(),
    ),
}
