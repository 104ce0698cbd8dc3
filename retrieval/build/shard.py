"""A build's unit of work: read, decode and embed a few hundred photos. It is the same job here and on a cluster."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import numpy as np

from ...base.pictures import UnusablePictureError
from .. import store
from ..catalogue import Catalogue
from ..encoder import embed_crops
from ..encoder_spec import EncoderSpec
from ..pictures import crop, decode

BATCH = 64
MOST_DECODERS = 16
HELD = "already in the catalogue"
OUTCOME = [("fault", "S32"), ("key", "<u8"), ("clarity", "u1")]

# A Dask worker runs a job on each of its threads. They decode side by side, and take turns with the one model.
_encoding = threading.Lock()


@dataclass(frozen=True)
class Shard:
    root: Path
    files: list[str]
    offsets: list[int]
    sizes: list[int]
    encoder: EncoderSpec
    held: tuple[Path, list[str]] | None
    """The catalogue that is being extended, and each photo's concept. What it already has is not embedded again."""
    keep_blank: bool = False


def embed_shard(shard: Shard) -> np.ndarray:
    """Return records (n_photos,): `OUTCOME`, whose fault is empty if it is usable, and float16 `cls` and `middle`."""
    outcomes, batches = np.zeros(len(shard.files), OUTCOME), []
    decoders = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_DECODERS))  # Pillow lets go of the GIL
    try:
        crops = decoders.map(partial(_prepare, shard, outcomes), range(len(outcomes)))
        usable = (pixels for pixels in crops if pixels is not None)
        while batch := list(islice(usable, BATCH)):
            with _encoding:
                batches.append(embed_crops(shard.encoder, np.stack(batch)))
    finally:
        decoders.shutdown(cancel_futures=True)
    rows = empty_rows(len(outcomes), batches[0].cls.shape[1] if batches else 1)
    rows[["fault", "key", "clarity"]] = outcomes
    if batches:
        good = np.flatnonzero(rows["fault"] == b"")
        rows["cls"][good] = np.concatenate([batch.cls for batch in batches])
        rows["middle"][good] = np.concatenate([batch.middle for batch in batches])
        clarity = np.rint(255 * np.nan_to_num(np.concatenate([batch.clarity for batch in batches])))
        rows["clarity"][good] = np.maximum(rows["clarity"][good], clarity)
        overflowed = ~np.isfinite(rows["cls"] + rows["middle"]).all(axis=1)
        rows["fault"][overflowed] = b"the encoder overflowed"
    return rows


def empty_rows(count: int, width: int) -> np.ndarray:
    """Return records (n_photos,) as `embed_shard` does, all zero."""
    return np.zeros(count, [*OUTCOME, ("cls", "<f2", (width,)), ("middle", "<f2", (width,))])


def _prepare(shard: Shard, outcomes: np.ndarray, row: int) -> np.ndarray | None:
    """Return a photo's crop, or note its fault. Any other failure to read ends the build, since it may pass."""
    try:
        with (shard.root / shard.files[row]).open("rb") as file:
            file.seek(shard.offsets[row])
            data = file.read(shard.sizes[row])
        outcomes["key"][row] = key = store.key_of(data)
        if shard.held:
            earlier = _opened(shard.held[0], (shard.held[0] / store.MANIFEST).stat().st_mtime_ns)
            photo = earlier.photo_with_key(f"{key:x}")
            if photo is not None and earlier.concept_of(photo) == shard.held[1][row]:
                raise UnusablePictureError(HELD)
        picture = decode(data)
        pixels = crop(picture)
        if not shard.keep_blank and (pixels == pixels[0, 0]).all():
            raise UnusablePictureError("blank")
    except PermissionError:
        outcomes["fault"][row] = b"unreadable"
    except UnusablePictureError as error:
        outcomes["fault"][row] = str(error).encode()
    else:
        outcomes["clarity"][row] = 255 * (picture.mode == "RGBA")  # nothing is clearer than a cut-out
        return pixels
    return None


@lru_cache(maxsize=1)
def _opened(path: Path, changed_ns: int) -> Catalogue:
    return Catalogue.open(path)
