"""From what a user asks for, a picture's file or a word, to a vector to search with."""

import os
from pathlib import Path

import numpy as np

from ..base.errors import InputError
from ..base.pictures import UnusablePictureError
from ..base.process import JobProcess
from .build.sources import LARGEST_FILE
from .catalogue import Catalogue
from .encoder import embed_pictures
from .pictures import decode
from .words import Vocabulary


def vector_for(query: str, catalogue: Catalogue, vocabulary: Vocabulary) -> np.ndarray:
    """Return a vector (width,). A word stands for its concept's mean."""
    path = Path(query)
    if not os.path.isfile(query):  # noqa: PTH113  (pathlib raises if the text is too long for a name)
        if query not in catalogue.ids and (path.suffix or len(path.parts) > 1):
            raise InputError(f"There is no file {query}. Give a picture's file, or a word.")
        return catalogue.cls[catalogue.ids.index(vocabulary.require(query))]
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UnusablePictureError("too large")
        picture = decode(path.read_bytes())
    except (OSError, UnusablePictureError) as error:
        raise InputError(f"Cannot search with {path}: {error}. Give an ordinary photo, such as a JPEG.") from None
    with JobProcess() as process:
        return process.submit(embed_pictures, catalogue.encoder, [picture]).result().cls[0]
