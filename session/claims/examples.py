"""Which concepts a session is likeliest to show, so that their meshes can be made before they are needed."""

from collections.abc import Sequence

import numpy as np

from ...decoder.model import Model
from ...retrieval.catalogue import Catalogue
from .choice import kinds_of

EACH_KIND = 2
MOST = 500


def likely_shown(model: Model, candidates: Sequence[str], catalogue: Catalogue) -> list[str]:
    """Return the anchors, then examples of each kind from the broadest, and then the other candidates.

    Among a kind's candidates, those that are easy to name go first, and of those the most typical.
    """
    kinds, rows = kinds_of(model), {concept: row for row, concept in enumerate(catalogue.ids)}
    allowed, examples = set(candidates) & rows.keys(), []
    for kind in reversed(range(len(kinds.all))):
        if members := [rows[model.ids[row]] for row in kinds.rows(kind) if model.ids[row] in allowed]:
            looks = catalogue.middle[members]
            order = np.lexsort((np.linalg.norm(looks - looks.mean(axis=0), axis=1), ~catalogue.easy[members]))
            examples += [catalogue.ids[members[place]] for place in order[:EACH_KIND]]
    rest = sorted(allowed, key=lambda concept: (not catalogue.easy[rows[concept]], rows[concept]))
    return [concept for concept in dict.fromkeys([*model.anchors, *examples, *rest]) if concept in allowed][:MOST]
