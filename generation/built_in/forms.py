"""How thick a thing is, which its picture does not say. data/forms.tsv, which is model-labelled, says it by kind."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...retrieval.language import wordnet

TABLE = Path(__file__).parents[1] / "data" / "forms.tsv"


@dataclass(frozen=True)
class Form:
    depth: float
    """What the thickness levels off at, as a share of the widest part's width. It never exceeds that of a ball."""
    steepness: float = 1.0
    """At 1, narrow parts are round rods. More gives square shoulders."""
    stiffness: float = 1.0
    """How far each level follows those above and below it. Near 0, every level is a circle, as on a lathe."""
    fold_deg: float = 62.0
    """How far the surface turns from the camera before the picture is folded back along it."""


FORMS = {
    "round": Form(4, fold_deg=50),
    "turned": Form(4, stiffness=0.08, fold_deg=50),
    "body": Form(0.6),
    "box": Form(0.55, steepness=3),
    "slab": Form(0.25),
    "flat": Form(0.08),
}
USUAL = Form(0.45)


def form_of(concept: str) -> Form:
    """The nearest kind above the concept decides: a bicycle is a slab, though wheeled vehicles are boxes."""
    level = [concept]
    while level:
        if marked := [_marks()[kind] for kind in level if kind in _marks()]:
            return FORMS[marked[0]]
        level = [parent for synset in filter(None, map(wordnet.synset, level)) for parent in synset.parents]
    return USUAL


@cache
def _marks() -> dict[str, str]:
    with TABLE.open(encoding="utf-8") as file:
        return {row["wnid"]: row["form"] for row in csv.DictReader(file, delimiter="\t")}
