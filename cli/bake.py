"""`dreamwalking bake`."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError
from .options import CatalogueFolder, Config

MOST_FAILURES_IN_A_ROW = 5


def bake(
    concepts: Annotated[
        list[str] | None, typer.Argument(metavar="[CONCEPT]...", help="Words or wnids. Defaults to every concept.")
    ] = None,
    catalogue: CatalogueFolder = None,
    per_concept: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only the N most typical photos of each concept.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also save each mesh there as a GLB file.")] = None,
    config: Config = None,
) -> None:
    """Make a catalogue's meshes ahead of a session. Run it again to resume."""
    from functools import partial

    from rich.console import Console
    from rich.progress import track

    from ..base.files import home
    from ..configs.load import settings_from
    from ..generation.shapes import Shapes
    from ..retrieval.catalogue import STARTER, Catalogue
    from ..retrieval.words import Vocabulary
    from ..session.solids import given_shape

    settings = settings_from(config)
    opened = Catalogue.open(catalogue or STARTER)
    wanted = map(Vocabulary(opened, settings.speech.language).require, concepts) if concepts else opened.ids
    photos = []
    for concept in dict.fromkeys(wanted):
        if per_concept:
            photos += [hit.photo for hit in opened.search(opened.cls[opened.ids.index(concept)], per_concept, concept)]
        else:
            photos += opened.photos_of(concept)
    if out:
        _write(out)

    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    failed = in_a_row = 0
    with Shapes(settings.mesh, home() / "meshes") as shapes:
        for done, photo in enumerate(track(photos, "Baking", console=console, disable=not console.is_terminal)):
            if done and done % 50 == 0 and not console.is_terminal:
                console.print(f"{done} of {len(photos)}")
            key, concept = opened.key(photo), opened.concept_of(photo)
            try:
                shape = given_shape(opened, key, settings.mesh.particles)
                shape = shape or shapes.bake(key, partial(opened.picture, photo))
            except InputError as error:
                failed, in_a_row = failed + 1, in_a_row + 1
                if in_a_row == min(MOST_FAILURES_IN_A_ROW, len(photos)):
                    raise
                console.print(f"{opened.name(concept)} ({key}): {error}")
                continue
            in_a_row = 0
            if out:
                name = "".join(letter if letter.isalnum() else "_" for letter in opened.name(concept))[:60]
                _write(out, f"{name}-{key}-{shape.backend}.glb", shape.mesh.to_glb())
    if failed:
        raise InputError(f"{failed} of {len(photos)} meshes failed, as listed. Run it again to retry those alone.")
    print(f"{settings.mesh.backend} meshes ready: {len(photos)}" + (f", saved in {out}" if out else ""))


def _write(folder: Path, name: str | None = None, data: bytes = b"") -> None:
    """Make the folder, and the file in it if one is named."""
    from ..base.files import atomic_write

    try:
        folder.mkdir(parents=True, exist_ok=True)
        if name:
            with atomic_write(folder / name) as file:
                file.write(data)
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}. Choose another folder for --out.") from None
