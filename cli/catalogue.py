"""`dreamwalking catalogue`: index a photo collection, and describe a catalogue."""

import json
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import Json

if TYPE_CHECKING:
    from ..retrieval.catalogue import Catalogue

EXAMPLES = 3

catalogue = typer.Typer(help="Index a photo collection, or describe a catalogue.", no_args_is_help=True)


@catalogue.command()
def build(
    photos: Annotated[Path, typer.Argument(help="A folder with one subfolder a concept, named by a wnid or a word.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the catalogue.")],
    encoder: Annotated[
        str, typer.Option(metavar="MODEL", help="DINOv2 small, base or large, as a hub id or a folder.")
    ] = "facebook/dinov2-small",
    as_json: Json = False,
) -> None:
    """Index a photo collection. The photos stay where they are."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from ..retrieval import build as builder
    from ..retrieval.catalogue import Catalogue
    from ..retrieval.encoder_spec import EncoderSpec

    spec = EncoderSpec(model=str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder)
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Embedding", total=None)

        def on_progress(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            if not console.is_terminal and done and done * 10 // total > (done - 1) * 10 // total:
                typer.echo(f"Read {done} of {total} files", err=True)  # a log gets a line for each tenth

        report = builder.build(photos, out, spec, on_progress)
    by_reason = defaultdict(list)
    for path, reason in report.skipped.items():
        by_reason[reason].append(str(path))
    for reason, paths in by_reason.items():
        more = ", ..." if len(paths) > EXAMPLES else ""
        typer.echo(f"Skipped {len(paths)} ({reason}): {', '.join(paths[:EXAMPLES])}{more}", err=True)
    for note in report.notes:
        typer.echo(note, err=True)
    _describe(Catalogue.open(out), as_json, with_concepts=False)


@catalogue.command()
def info(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Defaults to the starter catalogue.")] = None,
    concepts: Annotated[bool, typer.Option("--concepts", help="List every concept, with its meaning.")] = False,
    as_json: Json = False,
) -> None:
    """Describe a catalogue, and check that its photos are still there."""
    from ..retrieval.catalogue import STARTER, Catalogue

    opened = Catalogue.open(folder or STARTER)
    opened.check_photos()
    _describe(opened, as_json, concepts)


def _describe(opened: "Catalogue", as_json: bool, with_concepts: bool) -> None:
    from ..retrieval import wordnet

    manifest, thresholds = opened.manifest, opened.manifest.thresholds
    rows = [
        concept.model_dump() | {"gloss": synset.gloss if (synset := wordnet.synset(concept.id)) else ""}
        for concept in manifest.concepts
        if with_concepts
    ]
    if as_json:
        fields = manifest.model_dump() | {"root": str(opened.root), "concepts": len(opened.ids)}
        fields |= {"path": str(opened.path), "photos": opened.photo_count, "width": opened.cls.shape[1]}
        typer.echo(json.dumps(fields | ({"concept_list": rows} if with_concepts else {})))
        return
    skipped = "; ".join(f"{count} {reason}" for reason, count in manifest.skipped.items())
    rates = "a default, since this catalogue has no pairs to measure"
    if thresholds.false_solid is not None:
        rates = (
            f"{thresholds.false_dissolve:.1%} of its right pairs dissolve, {thresholds.false_solid:.1%} of wrong pass"
        )
    typer.echo(
        f"Catalogue  {opened.path} ({opened.identity})\n"
        f"Contents   {len(opened.ids)} concepts, {opened.photo_count} photos in {opened.root}\n"
        f"Skipped    {skipped or 'none'}\n"
        f"Encoder    {opened.encoder.model}, {opened.cls.shape[1]} wide, {opened.encoder.preprocessing}\n"
        f"Verdict    solid from a cosine of {thresholds.mean:.2f} ({rates})"
    )
    for row in rows:
        typer.echo("{id}\t{name}\t{photos}\t{gloss}".format(**row))
