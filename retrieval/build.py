"""From a folder of photos, one subfolder a concept, to a catalogue."""

import shutil
import uuid
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from ..base.errors import InputError
from ..base.worker import Worker
from . import store, wordnet
from .encoder import Embeddings, embed_crops
from .encoder_spec import EncoderSpec
from .pictures import UnusablePictureError, crop, decode
from .threshold import derive_thresholds
from .words import concept_for_folder, name_of

BATCH = 8
LARGEST_FILE = 200_000_000
LAYOUT = "Give each concept a subfolder of photos, named by its wnid or a plain word, as in PHOTOS/dog/1.jpg."


@dataclass
class Report:
    """What the builder should know about their folder."""

    skipped: dict[Path, str] = field(default_factory=dict)
    """Why each file was left out."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Photo:
    concept: str
    path: Path
    size: int
    key: int


def build(
    photos: Path,
    out: Path,
    encoder: EncoderSpec,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    """Write a catalogue to `out`, which appears whole or not at all. `on_progress` counts files."""
    photos, out = photos.resolve(), out.resolve()
    if not photos.is_dir():
        raise InputError(f"{photos} is not a folder. {LAYOUT}")
    draft = out.parent / f".{out.name}.{uuid.uuid4().hex[:8]}.part"
    report = Report()
    try:
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise InputError(f"{out} already exists, and a build never overwrites. Choose another --out, or delete it.")
        names, files = _survey(photos, report)
        draft.mkdir(parents=True)
        batches = _embed(_usable(files, report, on_progress), encoder)
        contents = _assemble(photos, encoder, names, batches, report)
        store.write_vectors(draft, [contents.vectors], contents.vectors.shape)
        store.write(draft, contents)
        if out.exists():
            out.rmdir()
        draft.rename(out)
    except OSError as error:
        raise InputError(f"Cannot build {out}: {error}. Check the folders' permissions and free space.") from error
    except BrokenProcessPool as error:
        raise InputError("The encoder's process died, perhaps for lack of memory. Free some and try again.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return report


def _survey(photos: Path, report: Report) -> tuple[dict[str, str], list[tuple[str, Path]]]:
    """Return each concept's name, and every file with its concept, concept by concept."""
    names: dict[str, str] = {}
    files = []
    for folder in sorted(photos.iterdir(), key=lambda path: path.name):
        if not folder.is_dir():
            report.skipped[folder] = "not in a subfolder"
        elif not folder.name.startswith((".", "__MACOSX")):
            concept, name = _concept_of(folder.name, report)
            if concept in names:
                report.notes.append(f"The folder {folder.name} means the same as {names[concept]}, and joins it.")
            names.setdefault(concept, name)
            files += [(concept, path) for path in folder.rglob("*") if not path.is_dir()]
    return names, sorted(files, key=lambda pair: (pair[0], pair[1].as_posix()))


def _concept_of(folder: str, report: Report) -> tuple[str, str]:
    words = folder.replace("_", " ")
    if (wnid := concept_for_folder(folder)) is None:
        report.notes.append(f"WordNet has no object called {folder}. It is kept under that name, and has no kind.")
        return folder, words
    if wordnet.WNID.match(folder):
        return wnid, name_of(wnid)
    if synset := wordnet.synset(wnid):
        report.notes.append(f"The folder {folder} is taken as {wnid}: {synset.gloss}")
    return wnid, words


def _usable(
    files: list[tuple[str, Path]], report: Report, on_progress: Callable[[int, int], None]
) -> Iterator[tuple[_Photo, np.ndarray]]:
    seen = set()
    for done, (concept, path) in enumerate(files):
        on_progress(done, len(files))
        try:
            data = _read(path)
            photo = _Photo(concept, path, len(data), store.key_of(data))
            pixels = crop(decode(data))
            if (pixels == pixels[0, 0]).all():
                raise UnusablePictureError("blank")
            # Copies would make a concept look more alike than it is, and so raise the threshold.
            if (concept, photo.key) in seen:
                raise UnusablePictureError("a copy of another")
        except UnusablePictureError as error:
            report.skipped[path] = str(error)
        else:
            seen.add((concept, photo.key))
            yield photo, pixels
    on_progress(len(files), len(files))


def _read(path: Path) -> bytes:
    if path.name.startswith("."):
        raise UnusablePictureError("hidden")
    try:
        if not path.is_file():
            raise UnusablePictureError("unreadable")
        if path.stat().st_size > LARGEST_FILE:
            raise UnusablePictureError("too large")
        return path.read_bytes()
    except OSError as error:
        raise UnusablePictureError("unreadable") from error


def _embed(
    usable: Iterator[tuple[_Photo, np.ndarray]], encoder: EncoderSpec
) -> Iterator[tuple[list[_Photo], Embeddings]]:
    """Keep one batch ahead, so that this process decodes while the worker embeds."""
    pending: deque[tuple[list[_Photo], Future[Embeddings]]] = deque()
    with Worker() as worker:
        while (batch := list(islice(usable, BATCH))) or pending:
            if batch:
                crops = np.stack([pixels for _, pixels in batch])
                pending.append(([photo for photo, _ in batch], worker.submit(embed_crops, encoder, crops)))
            if len(pending) > 1 or not batch:
                photos, future = pending.popleft()
                yield photos, future.result()


def _assemble(
    root: Path,
    encoder: EncoderSpec,
    names: dict[str, str],
    batches: Iterator[tuple[list[_Photo], Embeddings]],
    report: Report,
) -> store.Contents:
    photos: list[_Photo] = []
    rows = []
    sums: dict[str, np.ndarray] = {}
    for batch, embeddings in batches:
        photos += batch
        rows.append(embeddings.cls.astype(np.float16))
        for photo, pair in zip(batch, np.stack([embeddings.cls, embeddings.middle], 1, dtype=float), strict=True):
            sums[photo.concept] = sums.get(photo.concept, 0) + pair
    if not photos:
        raise InputError(f"{root} has no usable photos in subfolders ({len(report.skipped)} files skipped). {LAYOUT}")
    counts = Counter(photo.concept for photo in photos)
    report.notes += [
        f"{name} has no usable photo, and is left out." for id_, name in names.items() if id_ not in counts
    ]
    concepts = [store.Concept(id=concept, name=names[concept], photos=count) for concept, count in counts.items()]
    vectors = np.concatenate(rows)
    cls, middle = np.stack([sums[concept] / count for concept, count in counts.items()], 1, dtype=np.float32)
    places = np.array([(file, 0, photo.size, photo.key) for file, photo in enumerate(photos)], store.PLACE)
    manifest = store.Manifest(
        root=str(root),
        identity=store.identity_of(concepts, vectors, cls, middle),
        encoder=encoder,
        thresholds=derive_thresholds(vectors, cls, np.array(list(counts.values()))),
        skipped=Counter(report.skipped.values()),
        concepts=concepts,
    )
    files = [photo.path.relative_to(root).as_posix() for photo in photos]
    return store.Contents(
        manifest,
        vectors,
        cls,
        middle,
        places,
        np.zeros(len(places), "u1"),
        np.argsort(places["key"]).astype("<u4"),
        files,
    )
