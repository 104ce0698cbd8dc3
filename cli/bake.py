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
        int | None, typer.Option(min=1, metavar="N", help="Only the N best photos of each concept.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also save each mesh there as a GLB file.")] = None,
    config: Config = None,
) -> None:
    """Make a catalogue's meshes ahead of a session. Run it again to resume."""
    from rich.console import Console
    from rich.progress import track

    from ..configs.load import settings_from
    from ..generation.subject import Subject
    from ..remote.meshes import open_shapes
    from ..retrieval.catalogue import STARTER, Catalogue
    from ..retrieval.words import Vocabulary
    from ..session.solids import given_shape

    settings = settings_from(config)
    opened = Catalogue.open(catalogue or STARTER)
    named = map(Vocabulary(opened, settings.speech.language).require, concepts) if concepts else opened.ids
    wanted = list(dict.fromkeys(named))
    if out:
        _write(out)

    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    made: list[bool] = []

    def failed(what: str, error: InputError) -> None:
        made.append(False)
        if made[-MOST_FAILURES_IN_A_ROW:] == [False] * MOST_FAILURES_IN_A_ROW:
            raise error
        console.print(f"{what}: {error}")

    with open_shapes(settings) as shapes:
        for done, concept in enumerate(track(wanted, "Baking", console=console, disable=not console.is_terminal)):
            if done and done % 50 == 0 and not console.is_terminal:
                console.print(f"{done} of {len(wanted)} concepts")
            name, photos = opened.name(concept), opened.photos_of(concept)[:per_concept]
            try:
                photos = photos if opened.concept(concept).solid else shapes.choose(opened, concept, len(photos))
            except InputError as error:
                failed(name, error)
                continue
            if not photos:
                console.print(f"{name}: no photo gave a cut-out that looks like it, so it will be shown as fog.")
            for subject in (Subject.of(opened, photo) for photo in photos):
                try:
                    shape = given_shape(opened, subject.key, settings.mesh.particles) or shapes.bake(subject)
                except InputError as error:
                    failed(f"{name} ({subject.key})", error)
                    continue
                made.append(True)
                if out and shape.mesh:
                    stem = "".join(letter if letter.isalnum() else "_" for letter in name)[:60]
                    _write(out, f"{stem}-{subject.key}-{shape.backend}.glb", shape.mesh.to_glb())
    if not all(made):
        raise InputError(f"{made.count(False)} of {len(made)} meshes failed, as listed. Run it again to retry those.")
    print(f"{settings.mesh.backend} meshes ready: {len(made)}" + (f", saved in {out}" if out else ""))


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
