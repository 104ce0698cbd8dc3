"""The results that need the catalogue's vectors."""

from typing import Any

import numpy as np

from ...base.vectors import unit
from ...controls.design import Design
from ...controls.features import for_ridge
from ...controls.scores import Floats, Ints, codes
from ...retrieval.catalogue import Catalogue
from ...retrieval.language.kinds import NO_CATEGORY, category_of
from ...retrieval.words import name_of
from ..results import RetrievalExample, Searches
from .retrieval import CatalogueSearch
from .ridge import HeldOutRidge
from .zero_shot import FEWEST_CONCEPTS, supports_zero_shot, zero_shot

COVERAGE = 0.9
"""The share of the concepts that the catalogue must hold. The rest are left out."""
EXAMPLES, PHOTOS = 6, 4

FEW_CONCEPTS = f"Zero-shot was not run: it needs at least {FEWEST_CONCEPTS} concepts that are mixed in time."
TIED = "Retrieval was not run: a search of the whole catalogue makes comparisons that this design does not allow."
FEW_TRIALS = "Retrieval was not run: there are too few trials."


def with_vectors(features: Floats, design: Design, catalogue: Catalogue) -> dict[str, Any]:
    """Return `zero_shot`, `retrieval` and why either is `missing`. `features` is (n_trials, n_bands, n_features)."""
    held = np.isin(design.concepts, catalogue.ids)
    if held.mean() < COVERAGE:
        lacking = [name_of(concept) for concept in design.concepts if concept not in catalogue.ids]
        reason = (
            f"Zero-shot and retrieval were not run: the catalogue lacks {len(lacking)} of the {len(held)} concepts, "
            f"such as {', '.join(lacking[:3])}. Give --catalogue one that holds them; `catalogue build` makes one."
        )
        return {"missing": dict.fromkeys(("zero_shot", "retrieval"), reason)}
    design = design.select(held[design.labels])

    def search_of(part: Design) -> CatalogueSearch:
        return CatalogueSearch(
            HeldOutRidge(for_ridge(features[part.rows])), part, unit(catalogue.cls), _rows(part, catalogue)
        )

    zero = unseen = searches = None
    if (comparable := design.comparable(1)) and supports_zero_shot(comparable):
        search = search_of(comparable)
        zero = zero_shot(search.ridge, comparable, search.targets)
        unseen = None if design.ties else search.unseen()
    if not design.ties and (tested := design.testable()):
        searches = _seen(search_of(tested), catalogue).model_copy(update={"unseen": unseen})
    elif unseen:
        searches = Searches(unseen=unseen)
    reasons = {"zero_shot": FEW_CONCEPTS, "retrieval": TIED if design.ties else FEW_TRIALS}
    found = {"zero_shot": zero, "retrieval": searches}
    return found | {"missing": {name: reason for name, reason in reasons.items() if found[name] is None}}


def vectors_of(design: Design, catalogue: Catalogue) -> Floats:
    """Return the CLS vectors at unit length, (n_concepts, width)."""
    return unit(catalogue.cls[_rows(design, catalogue)])


def categories_of(design: Design, catalogue: Catalogue) -> Ints:
    """Return (n_concepts,) numbers. The catalogue's own categories come first, and a concept of none is alone."""
    own = {concept.id: concept.category for concept in catalogue.manifest.concepts}
    known = (own.get(concept) or category_of(concept) for concept in design.concepts)
    return codes(np.array([f"-{row}" if name == NO_CATEGORY else name for row, name in enumerate(known)]))


def _seen(search: CatalogueSearch, catalogue: Catalogue) -> Searches:
    design, predictions = search.design, search.predictions()
    recovered = [catalogue.search(vector, 1)[0].concept for vector in search.targets]
    examples = (
        RetrievalExample(
            trial=int(design.rows[row]),
            truth=design.concepts[design.labels[row]],
            photos=tuple(hit.photo for hit in catalogue.search(predictions[row], PHOTOS)),
        )
        for row in np.sort(np.random.default_rng(0).permutation(len(predictions))[:EXAMPLES])
    )
    return Searches(
        seen=search.seen(),
        between_categories=search.dependence(),
        within_categories=search.dependence(categories_of(design, catalogue)),
        collapse=search.collapse(),
        recovery=float(np.mean(np.equal(recovered, design.concepts))),
        examples=tuple(examples),
    )


def _rows(design: Design, catalogue: Catalogue) -> Ints:
    return np.array([catalogue.ids.index(concept) for concept in design.concepts])
