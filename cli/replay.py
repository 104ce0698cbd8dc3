"""`dreamwalking replay`: run a session again, or decode recordings."""

from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..base.errors import InputError
from .options import CatalogueFolder, Choice, Config, Events, Json

if TYPE_CHECKING:
    from ..session.engine.plan import Prior
    from ..session.store.session import Session


def replay(
    sources: Annotated[
        list[Path], typer.Argument(metavar="SESSION | RECORDING...", help="A session's id or folder, or recordings.")
    ],
    pseudonym: Annotated[
        str | None, typer.Option("--participant", metavar="ID", help="Decode recordings with this person's model.")
    ] = None,
    verify: Annotated[bool, typer.Option("--verify", help="Fail at the first difference from what happened.")] = False,
    refit: Annotated[bool, typer.Option("--refit", help="Verify, with every model fitted and adapted anew.")] = False,
    show: Annotated[bool, typer.Option("--show", help="Play the session in the scene.")] = False,
    speed: Annotated[float, typer.Option(min=0.1, max=1000, help="With --show, how many times as fast.")] = 1.0,
    chunk_size: Annotated[int | None, typer.Option(min=1, metavar="N", help="Feed N samples at a time.")] = None,
    choice: Choice = None,
    catalogue_folder: CatalogueFolder = None,
    event: Events = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Run a recorded session again, or decode recordings with a participant's model. Nothing stored is changed.

    With --config, --candidates or --catalogue, a session is decoded as if it had been run with those.
    """
    from ..session.offline.decode import decode_recordings
    from ..session.store.documents import CatalogueReference
    from ..session.store.participant import Participant
    from ..session.store.session import Session
    from ..session.training.models import open_models
    from ..session.trials import read_runs
    from .printing import noting, print_results

    if pseudonym:
        if verify or refit or show:
            raise InputError("--verify, --refit and --show are for a session. Give it without --participant.")
        models, settings = open_models(Participant(pseudonym), catalogue_folder, config, event)
        results = decode_recordings(noting(read_runs(sources, settings, config)), models, settings, choice or "all")
        print_results(results, as_json, CatalogueReference.of(models.catalogue))
    elif len(sources) > 1 or sources[0].is_file():
        raise InputError("To decode recordings, say whose model to use with --participant ID.")
    elif show:
        _show(Session.open(sources[0]), catalogue_folder, config, speed, as_json)
    else:
        _again(Session.open(sources[0]), verify or refit, refit, chunk_size, choice, catalogue_folder, config, as_json)


def _again(
    session: "Session",
    verify: bool,
    refit: bool,
    chunk_size: int | None,
    choice: str | None,
    catalogue_folder: Path | None,
    config: Path | None,
    as_json: bool,
) -> None:
    from ..configs.load import settings_from
    from ..session.candidates import prior_of
    from ..session.offline import replay as replaying
    from .printing import print_results, say

    manifest = session.manifest
    if manifest.model is None:
        raise InputError(
            f"{session.id} is a calibration, in which nothing was decoded. Give it to `evaluate`, to "
            "`calibrate --from`, or to `replay` with --participant."
        )
    settings = settings_from(config, base=manifest.settings)
    models = replaying.models_for(session, settings, catalogue_folder, refit)
    priors = None
    if choice or catalogue_folder:
        catalogue, anchors = manifest.catalogue.open(catalogue_folder), session.model(manifest.model).anchors
        priors = cache(partial(prior_of, catalogue=catalogue, language=settings.speech.language, anchors=anchors))

    def restated(then: "Prior") -> "Prior":
        """A list of candidates stays as it was, and the whole catalogue becomes the whole of the new one."""
        listed = then.choice is not None and then.choice.names and not choice
        return then if listed or not priors else priors(choice or ("mostly-anchors" if then.favoured else "all"))

    trials = replaying.replay(session, settings, models, restated, chunk_size)
    results = print_results(
        replaying.verified(trials) if verify else (trial.now for trial in trials), as_json, manifest.catalogue
    )
    if verify:
        decided = sum(bool(result.ranking) for result in results)
        say(f"Verified: all {decided} decisions are reproduced{' from refitted models' * refit}.")


def _show(session: "Session", catalogue_folder: Path | None, config: Path | None, speed: float, as_json: bool) -> None:
    from ..configs.load import settings_from
    from ..session.start import Station
    from .printing import introduce, say

    catalogue = session.manifest.catalogue.open(catalogue_folder)
    with Station(settings_from(config), say, partial(introduce, as_json=as_json)) as station:
        say("It plays once the scene is open.")
        station.show(session, catalogue, speed)
