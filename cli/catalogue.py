"""`dreamwalking catalogue`: build, describe, search and pack catalogues."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..base.errors import InputError
from .options import Config, Json

if TYPE_CHECKING:
    from ..retrieval.build.subjects import Selection
    from ..retrieval.catalogue import Catalogue

Out = Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the catalogue.")]
Only = Annotated[
    list[str] | None,
    typer.Option(metavar="CONCEPT|FILE", help="Take only this concept and its kinds, or those in a file. Repeatable."),
]
Without = Annotated[
    list[str] | None, typer.Option(metavar="CONCEPT|FILE", help="Leave these out, with their kinds. Repeatable.")
]

catalogue = typer.Typer(help="Build, describe, search or pack a catalogue.", no_args_is_help=True)


@catalogue.command()
def build(
    photos: Annotated[
        Path,
        typer.Argument(help="A table of stimuli; a folder of subfolders, class tars or WebDataset shards; or a tar."),
    ],
    out: Out,
    encoder: Annotated[
        str | None, typer.Option(metavar="MODEL", help="DINOv2 small (the default), base or large: a hub id or folder.")
    ] = None,
    only: Only = None,
    without: Without = None,
    per_concept: Annotated[int | None, typer.Option(min=1, metavar="N", help="Take at most N photos of each.")] = None,
    allow_sensitive: Annotated[
        bool, typer.Option("--allow-sensitive", help="Keep people, and concepts that may upset someone.")
    ] = False,
    extend: Annotated[Path | None, typer.Option(metavar="DIR", help="Start from this catalogue's photos.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
    as_json: Json = False,
) -> None:
    """Index a photo collection where it is, or copy in a table's stimuli. After a kill, the same command goes on."""
    from contextlib import nullcontext

    from ..generation.given import rendered
    from ..retrieval.build import build as builder
    from ..retrieval.build.pool import dask_pool
    from ..retrieval.catalogue import Catalogue
    from ..retrieval.encoder_spec import EncoderSpec
    from .progress import showing_progress

    spec = EncoderSpec(model=str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder) if encoder else None
    selection = _selection(only, without, allow_sensitive, per_concept)
    with dask_pool(scheduler) if scheduler else nullcontext() as pool, showing_progress() as on_progress:
        report = builder.build(photos, out, spec, selection, extend, pool, on_progress, rendered)
    for reason, count in report.skipped.counts.items():
        examples = report.skipped.examples[reason]
        named = ", ".join([*examples, *["..."] * (0 < len(examples) < count)])
        typer.echo(f"Skipped {count} ({reason}){': ' * bool(named)}{named}", err=True)
    for note in report.notes:
        typer.echo(note, err=True)
    _describe(Catalogue.open(out), as_json, with_concepts=False)


@catalogue.command()
def pack(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The full catalogue.")],
    out: Out,
    only: Only = None,
    without: Without = None,
    per_concept: Annotated[int, typer.Option(min=1, metavar="N", help="Take at most N photos of each.")] = 3,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Write a portable subset, with its pictures and their baked meshes inside."""
    from ..configs.load import settings_from
    from ..generation.packing import BakedMeshes
    from ..retrieval.build import pack as packer
    from ..retrieval.catalogue import Catalogue
    from .progress import showing_progress

    full = Catalogue.open(folder)
    baked = BakedMeshes(full, settings_from(config).mesh)
    with showing_progress() as on_progress:
        packer.pack(full, out, _selection(only, without, True, per_concept), on_progress, baked)
    _describe(Catalogue.open(out), as_json, with_concepts=False)


@catalogue.command()
def search(
    query: Annotated[str, typer.Argument(metavar="PICTURE|WORD", help="A picture's file, a word or a wnid.")],
    folder: Annotated[
        Path | None, typer.Option("--catalogue", metavar="DIR", help="Defaults to the starter catalogue.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE.png", help="The contact sheet, a new file.")] = Path("search.png"),
    within: Annotated[str | None, typer.Option(metavar="CONCEPT", help="Search this concept's photos alone.")] = None,
    count: Annotated[int, typer.Option(min=1, max=200, metavar="N", help="How many photos to find.")] = 20,
    as_json: Json = False,
) -> None:
    """Find the photos most like a picture or a word, and write a contact sheet."""
    from ..retrieval.catalogue import STARTER, Catalogue
    from ..retrieval.query import vector_for
    from ..retrieval.sheet import write_sheet
    from ..retrieval.words import Vocabulary

    if out.exists():
        raise InputError(f"{out} already exists, and is never overwritten. Choose another --out, or delete it.")
    opened = Catalogue.open(folder or STARTER)
    vocabulary = Vocabulary(opened)
    concept = vocabulary.require(within) if within else None
    hits = opened.search(vector_for(query, opened, vocabulary), count, concept, prefer_clear=concept is not None)
    write_sheet(out, [(opened.picture(hit.photo), f"{hit.score:.2f} {opened.name(hit.concept)}") for hit in hits])
    rows = [
        {"key": opened.key(hit.photo), "concept": hit.concept, "name": opened.name(hit.concept), "score": hit.score}
        for hit in hits
    ]
    lines = ["{score:.3f}\t{key}\t{concept}\t{name}".format(**row) for row in rows]
    typer.echo(json.dumps({"sheet": str(out), "hits": rows}) if as_json else "\n".join([*lines, f"Wrote {out}"]))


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


def _selection(only: list[str] | None, without: list[str] | None, sensitive: bool, cap: int | None) -> "Selection":
    from ..retrieval.build.subjects import Selection, concepts_named

    return Selection(concepts_named(only or ()), concepts_named(without or ()), sensitive, cap)


def _describe(opened: "Catalogue", as_json: bool, with_concepts: bool) -> None:
    from ..retrieval.language import wordnet

    manifest = opened.manifest
    rows = [
        concept.model_dump() | {"gloss": synset.gloss if (synset := wordnet.synset(concept.wnid or concept.id)) else ""}
        for concept in manifest.concepts
        if with_concepts
    ]
    if as_json:
        fields = manifest.model_dump() | {"root": str(opened.root), "concepts": len(opened.ids)}
        fields |= {"path": str(opened.path), "photos": opened.photo_count, "width": opened.cls.shape[1]}
        typer.echo(json.dumps(fields | ({"concept_list": rows} if with_concepts else {})))
        return
    skipped = "; ".join(f"{count} {reason}" for reason, count in manifest.skipped.items())
    method = index = manifest.index
    if index != "exact":
        recalls = " and ".join(f"{recall:.3f} for {kind} queries" for kind, recall in index.recall.items())
        method = f"{index.recipe}, {index.probes} lists, {index.shortlist} re-ranked; recall@10 is {recalls}"
    packed = f", a pack of {manifest.packed_from}" if manifest.packed_from else ""
    typer.echo(
        f"Catalogue  {opened.path} ({opened.identity}{packed})\n"
        f"Contents   {len(opened.ids)} concepts, {opened.photo_count} photos in {opened.root}\n"
        f"Skipped    {skipped or 'none'}\n"
        f"Encoder    {opened.encoder.model}, {opened.cls.shape[1]} wide, {opened.encoder.preprocessing}\n"
        f"Search     {method}\n"
        f"Verdict    a painted word passes from a cosine of {manifest.thresholds.picture:.2f}"
    )
    for row in rows:
        typer.echo("{id}\t{name}\t{photos}\t{gloss}".format(**row))
