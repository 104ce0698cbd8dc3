"""Base synsets: the most specific kinds of thing that occur in enough reports."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import chain

from ...retrieval.language import wordnet
from ...retrieval.language.kinds import NO_CATEGORY, category_of

ARTIFACT, ORGANISM = "n00021939", "n00004475"
# Matter, solid, substance, instrumentality, natural object, abstraction and group: no one pictures these.
VAGUE = frozenset({"n00020827", "n15046900", "n00019613", "n00020090", "n03575240", "n00019128", "n00002137"})
VAGUE |= {"n00031264", "n00007347", "n00002452"} | wordnet.ancestors(ARTIFACT) | wordnet.ancestors(ORGANISM)
# A building, a room, a way, a location, a landform and a body of water.
SCENES = frozenset({"n04341686", "n04564698", "n00027167", "n09287968", "n09225146", "n08436759", "n03315023"})


def base_synsets(
    nouns: Sequence[Collection[str]], fewest: int, learnable: Callable[[str], bool] = lambda _: True
) -> dict[str, set[int]]:
    """Return the reports of each base synset, commonest first. `nouns` holds each report's wnids.

    A noun belongs to one base synset at most, so none is a kind of another. Each is also absent from `fewest` reports.
    """
    reports: dict[str, set[int]] = defaultdict(set)
    members: dict[str, set[str]] = defaultdict(set)
    for row, wnids in enumerate(nouns):
        for wnid in wnids:
            for kind in wordnet.ancestors(wnid) - VAGUE:
                reports[kind].add(row)
                members[kind].add(wnid)
    bases, taken = [], set()
    # Where many reports just say "a dog", splitting off the poodles would leave those with no synset.
    named = [wnid for wnid, count in Counter(chain(*nouns)).items() if count >= fewest and wnid in reports]
    specific = sorted(reports, key=lambda kind: (len(members[kind]), -wordnet.depth(kind), kind))
    for kind in (*sorted(named, key=lambda kind: (wordnet.depth(kind), kind)), *specific):
        if fewest <= len(reports[kind]) <= len(nouns) - fewest and taken.isdisjoint(members[kind]) and learnable(kind):
            bases.append(kind)
            taken |= members[kind]
    return {kind: reports[kind] for kind in sorted(bases, key=lambda kind: (-len(reports[kind]), kind))}


def category_for(wnid: str) -> str:
    """Scenes are one category, as in the paper. Objects have the finer ones that `evaluate` uses."""
    if SCENES & wordnet.ancestors(wnid):
        return "scene"
    return category if (category := category_of(wnid)) != "man-made thing" else NO_CATEGORY
