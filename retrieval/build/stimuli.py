"""A table's stimuli, copied into the catalogue. Nothing that is listed is filtered, skipped or looked up."""

import glob
import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from ...base.errors import InputError
from ...base.pictures import UnusablePictureError, read_picture
from ...base.vectors import unit
from ..catalogue import Catalogue
from ..language.everyday import spelling
from ..pictures import SHORT_SIDE, decode
from ..store import CARD, Concept, key_of
from ..words import Vocabulary
from .sources import ENTRY, LARGEST_FILE, Listing, Skipped
from .stimulus_table import BETWEEN, Stimulus, fault

FOLDER = "stimuli"
COLOUR = re.compile(r"#[0-9a-fA-F]{6}")
NO_PICTURES = ("thumbs.db", "desktop.ini")
OUTLINE = "outline"
ALIKE = 0.9
"""A cosine. The starter's taxi and car come this close, as do two orientations of one grating."""
MOST_PAIRS = 10

Renderer = Callable[[bytes], tuple[bytes, list[bytes]]]
"""Takes a GLB file. Returns it as a stored mesh, and pictures of it."""


def copied(table: Path, stimulus: Stimulus, folder: Path, render: Renderer | None) -> tuple[Concept, Listing]:
    """Write a stimulus's files under `folder`, the new catalogue."""
    place = Path(FOLDER, f"{stimulus.line:05}")
    (folder / place).mkdir(parents=True)
    try:
        found = [each for cell in stimulus.pictures for each in _files(cell, table.parent)]
        models = [each for each in found if isinstance(each, Path) and each.suffix.lower() == ".glb"]
        pictures = [_picture(each) for each in found if each not in models]
        if (solid := stimulus.model.lower()) not in ("", CARD, OUTLINE):
            models += map(Path, _files(stimulus.model, table.parent))
        if len(models := list(dict.fromkeys(models))) > 1:
            raise InputError(f"it has {len(models)} models. Give each a row of its own.")
        for model in models:
            mesh, views = _rendered(model, render)
            solid, pictures = (place / "mesh.npz").as_posix(), pictures or views
            (folder / solid).write_bytes(mesh)
        if not pictures:
            raise InputError(f"{stimulus.concept.name} has neither a picture nor a GLB file.")
    except InputError as error:
        raise fault(table, stimulus.line, str(error)) from None
    solid = solid or (CARD if all(map(_is_flat, pictures)) else OUTLINE)
    files, entries = [], []
    for number, data in enumerate(pictures):
        files.append((place / f"{key_of(data):016x}").as_posix())  # so that an interrupted build notices a change
        (folder / files[-1]).write_bytes(data)
        entries.append((0, number, 0, len(data), 0))
    concept = stimulus.concept.model_copy(update={"solid": None if solid == OUTLINE else solid})
    return concept, Listing([concept.id], files, np.array(entries, ENTRY), Skipped())


def warnings_about(catalogue: Catalogue) -> list[str]:
    """Name the listed stimuli that the encoder, or an answer, cannot tell from another concept."""
    concepts, directions = catalogue.manifest.concepts, unit(catalogue.cls)
    rows = [row for row, concept in enumerate(concepts) if concept.words]
    pairs = {
        (min(row, other), max(row, other))
        for row in rows
        for other in np.flatnonzero(directions @ directions[row] >= ALIKE).tolist()
        if other != row
    }
    alike = sorted(((float(directions[a] @ directions[b]), a, b) for a, b in pairs), reverse=True)
    named = [f"{concepts[a].name} and {concepts[b].name} ({cosine:.2f})" for cosine, a, b in alike[:MOST_PAIRS]]
    named += [f"{len(alike) - MOST_PAIRS} more pairs"] * (len(alike) > MOST_PAIRS)
    found = [
        f"Warning: the encoder can hardly tell these apart, by their cosine: {'; '.join(named)}. Make them anchors, "
        "since only their own trials can separate them, and do not rely on zero-shot scores among them."
    ] * bool(alike)
    for language in sorted({code for row in rows for code in concepts[row].words}):
        sayable = {concept for word, concept in Vocabulary(catalogue, language).phrases().items() if spelling(word)}
        if mute := [catalogue.name(concept, language) for concept in catalogue.listed if concept not in sayable]:
            found.append(
                f"Warning: these can be typed, but have no spoken word of their own: {', '.join(mute[:MOST_PAIRS])}. "
                "Give each one under `other words`."
            )
    return found


def _files(cell: str, root: Path) -> Iterator[Path | str]:
    """Yield each file or colour. A cell is one path if that exists, and otherwise a list."""
    for text in [cell] if _matching(cell, root) else filter(None, map(str.strip, BETWEEN.split(cell))):
        if COLOUR.fullmatch(text):
            yield text
        elif files := _matching(text, root):
            yield from files
        else:
            raise InputError(f"there is no file {text[:200]!r}. A path starts from the table's own folder, {root}.")


def _matching(text: str, root: Path) -> list[Path]:
    """Take a file, a folder or a pattern, written as on any system."""
    written = text.strip('"').replace("\\", "/")
    try:
        if not written or (root / written).is_file():
            return [root / written] * bool(written)
        pattern = f"{glob.escape(written)}/*" if (root / written).is_dir() else written
        paths = (root / each for each in sorted(glob.glob(pattern, root_dir=root)))  # noqa: PTH207  (it may be absolute)
        return [path for path in paths if path.is_file() and path.name.lower() not in NO_PICTURES]
    except (OSError, ValueError):  # a long list is too long for a name
        return []


def _picture(source: Path | str) -> bytes:
    """A picture that is too small or too narrow for the encoder is enlarged, and laid on a clear square."""
    if isinstance(source, str):
        return _png(Image.new("RGB", (SHORT_SIDE, SHORT_SIDE), source))
    data = _content(source)
    try:
        picture = read_picture(data)
    except UnusablePictureError as error:
        raise InputError(f"{source} is {error}. Save it as PNG or JPEG.") from None
    if picture.mode == "RGBA" and picture.getbbox() is None:
        raise InputError(f"{source} is wholly transparent. Give a picture that shows something.")
    try:
        decode(data)
    except UnusablePictureError:
        size, upright = (SHORT_SIDE, SHORT_SIDE), ImageOps.exif_transpose(picture).convert("RGBA")
        return _png(ImageOps.pad(upright, size, Image.Resampling.NEAREST, (0, 0, 0, 0)))
    return data


def _rendered(path: Path, render: Renderer | None) -> tuple[bytes, list[bytes]]:
    assert render, "A table with models needs `generation.given.rendered`."
    data = _content(path)
    try:
        return render(data)
    except InputError as error:
        raise InputError(f"{path} {error}") from None


def _content(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path} is over {LARGEST_FILE // 10**6} MB. Save it smaller.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None


def _is_flat(data: bytes) -> bool:
    """Say whether a picture is opaque and has an edge of one colour, as a drawn stimulus has and a photo has not."""
    pixels = np.asarray(decode(data))
    edge = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    return pixels.shape[2] == 3 and bool(np.ptp(edge, axis=0).max() <= 8)


def _png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()
