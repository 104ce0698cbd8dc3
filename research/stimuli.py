"""The pictures of each concept, from a folder or from a catalogue."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from ..base.errors import InputError
from ..base.pictures import UnusablePictureError
from ..controls.scores import Floats
from ..retrieval.build.sources import LARGEST_FILE
from ..retrieval.catalogue import Catalogue
from ..retrieval.language import wordnet
from ..retrieval.pictures import decode
from ..retrieval.words import concept_for_folder

MOST_PICTURES = 5
"""Of one concept."""
LAYOUT = "Give each label a subfolder or a picture of its name, as in PICTURES/dog/1.jpg or PICTURES/dog.jpg."


class CatalogueStimuli:
    labels: Sequence[str] = ()
    """The names that a trial's label is matched with before any word is looked up."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def pictures(self, concept: str) -> list[Image.Image]:
        """Return the most typical."""
        catalogue = self._catalogue
        if concept not in catalogue.ids:
            return []
        hits = catalogue.search(catalogue.cls[catalogue.ids.index(concept)], MOST_PICTURES, concept)
        return [catalogue.picture(hit.photo) for hit in hits]


class FolderStimuli:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder. {LAYOUT}")
        self._files: dict[str, list[Path]] = {}
        for path in sorted(folder.iterdir()):
            files = sorted(path.rglob("*")) if path.is_dir() else [path]
            self._files.setdefault(path.name if path.is_dir() else path.stem, []).extend(filter(Path.is_file, files))
        self.labels = list(self._files)
        self._by_sense: dict[str | None, list[Path]] = {}
        for label, files in self._files.items():
            self._by_sense.setdefault(concept_for_folder(label) or label.casefold(), []).extend(files)

    def pictures(self, concept: str) -> list[Image.Image]:
        """Return the first by name. A file that is no picture is passed over."""
        found = []
        for path in self._files.get(concept) or self._by_sense.get(
            concept_for_folder(concept) or concept.casefold(), []
        ):
            if len(found) < MOST_PICTURES and path.stat().st_size <= LARGEST_FILE:
                with suppress(UnusablePictureError):
                    found.append(decode(path.read_bytes()))
        return found


Stimuli = CatalogueStimuli | FolderStimuli


def kinship_of(concepts: Sequence[str]) -> Floats:
    """Return Wu-Palmer similarities (n_concepts, n_concepts), NaN where WordNet lacks a concept."""
    # THINGS numbers its homonyms, as in `baton4`.
    wnids = [concept_for_folder(concept) or concept_for_folder(re.sub(r"\d+$", "", concept)) for concept in concepts]
    kinship = np.full((len(wnids), len(wnids)), np.nan)
    for row, one in enumerate(wnids):
        for column, other in enumerate(wnids[: row + 1]):
            if one and other:
                kinship[row, column] = kinship[column, row] = wordnet.wu_palmer(one, other)
    return kinship
