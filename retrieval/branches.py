"""Divide a catalogue twice, broadly and narrowly: by its own categories, by WordNet, or else by how things look."""

from collections import Counter
from functools import lru_cache

import numpy as np

from ..base.vectors import unit
from .catalogue import Catalogue
from .language import wordnet
from .language.kinds import LIKE, OWN, category_of, domain_of

NEARLY_ALL = 0.75
BROAD_CLUSTERS, MOST_CLUSTERS, CLUSTER_SIZE = 3, 12, 4
LANDMARKS = 1000

Branches = tuple[tuple[str, str], ...]


@lru_cache(maxsize=2)
def branches_of(catalogue: Catalogue) -> Branches:
    """Return each concept's broad and narrow label. Clusters serve where names leave nearly everything together."""
    concepts = catalogue.manifest.concepts
    labels = [
        (OWN + each.category, OWN + each.category) if each.category else (domain_of(each.id), category_of(each.id))
        for each in concepts
    ]
    sizes = Counter(narrow for _, narrow in labels)
    rest = [
        row
        for row, each in enumerate(concepts)
        if not each.words  # a lab's own stimuli have the categories that it gave them, or none
        and (sizes[labels[row][1]] > NEARLY_ALL * len(labels) or not (each.category or wordnet.synset(each.id)))
    ]
    if len(rest) >= 2 * CLUSTER_SIZE:
        broad, narrow = _typical_of_clusters(catalogue.middle[rest], catalogue.cls[rest])
        for place, row in enumerate(rest):
            # The space tells a broad cluster from a narrow one that has the same typical concept.
            labels[row] = f"{LIKE} {concepts[rest[broad[place]]].id}", LIKE + concepts[rest[narrow[place]]].id
    return tuple(labels)


def _typical_of_clusters(*layers: np.ndarray) -> np.ndarray:
    """Return the most typical row of each concept's broad and narrow cluster (2, n_concepts), by Ward's method."""
    from scipy.cluster.hierarchy import cut_tree, ward

    points = np.hstack([unit(layer - layer.mean(axis=0)) for layer in layers])
    marks = np.unique(np.linspace(0, len(points) - 1, LANDMARKS, dtype=int))
    narrow = min(MOST_CLUSTERS, len(points) // CLUSTER_SIZE)
    tree, typical = ward(points[marks]), np.empty((2, len(points)), int)
    nearest = (points @ points[marks].T).argmax(axis=1)
    for level, count in enumerate((min(BROAD_CLUSTERS, narrow), narrow)):
        clusters = cut_tree(tree, count)[nearest, 0]
        for cluster in np.unique(clusters):
            rows = np.flatnonzero(clusters == cluster)
            typical[level, rows] = rows[(points[rows] @ points[rows].mean(axis=0)).argmax()]
    return typical
