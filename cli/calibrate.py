"""`dreamwalking calibrate`: fit a person."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..base.errors import InputError
from .options import CatalogueFolder, Config, Events, Json, ParticipantId, Resume, Study, settings_from

if TYPE_CHECKING:
    from ..configs.settings import Settings
    from ..retrieval.catalogue import Catalogue
    from ..session.store.calibration import Calibration
    from ..session.store.participant import Participant
    from ..session.store.session import Session
    from ..session.training.calibrating import Calibrated


def calibrate(
    pseudonym: ParticipantId,
    first: Annotated[
        list[Path] | None,
        typer.Option("--from", metavar="RECORDING...", help="Fit from these recordings or sessions, not in the chair."),
    ] = None,
    others: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="")] = None,
    anchors: Annotated[
        str | None, typer.Option(metavar="N|WORD,WORD...", help="How many anchors to choose, or which.")
    ] = None,
    more: Annotated[bool, typer.Option("--more", help="Add trials to the latest calibration.")] = False,
    resume: Resume = False,
    study: Study = None,
    catalogue_folder: CatalogueFolder = None,
    event: Events = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Fit a person, in the chair with anchor concepts or from recordings. Earlier calibrations are kept."""
    from ..retrieval.catalogue import STARTER, Catalogue
    from ..session.store.participant import Participant
    from ..session.store.session import Session
    from ..session.training.calibrating import CalibrationData
    from .people import open_models, resumed
    from .printing import print_calibration

    if others and not first:
        raise InputError(f"Put --from before the recordings, as in `--from {others[0]}`.")
    if (first and (resume or anchors)) or (resume and (more or anchors or study)) or (more and anchors):
        raise InputError("Recordings, --more and --resume each bring their own anchors. Give fewer options.")
    participant = Participant(pseudonym)
    with participant.claimed():
        earlier = unfinished = None
        if resume:
            unfinished, settings, catalogue = resumed(participant, "calibration", catalogue_folder, config)
        elif more:
            models, settings = open_models(participant, catalogue_folder, config, event, study)
            earlier, catalogue = models.calibration, models.catalogue
        elif session := Session.find(first[0]) if first else None:
            settings = settings_from(config, event, session.manifest.settings, study)
            catalogue = session.manifest.catalogue.open(catalogue_folder)
        else:
            settings, catalogue = settings_from(config, event, study=study), Catalogue.open(catalogue_folder or STARTER)
        if first:
            collection = CalibrationData(settings, catalogue)
            if earlier:
                collection.add_calibration(earlier)
            collection.add_paths([*first, *(others or ())])
            done = collection.calibrate(participant)
        else:
            settings = _with_anchors(settings, anchors)
            done = _in_the_chair(participant, catalogue, settings, study, earlier, unfinished, as_json)
    print_calibration(done, as_json)


def _with_anchors(settings: "Settings", anchors: str | None) -> "Settings":
    if anchors is None:
        return settings
    wanted = int(anchors) if anchors.isdecimal() else tuple(word.strip() for word in anchors.split(",") if word.strip())
    return settings.changed("calibration", anchors=wanted)


def _in_the_chair(
    participant: "Participant",
    catalogue: "Catalogue",
    settings: "Settings",
    study: Path | None,
    earlier: "Calibration | None",
    session: "Session | None",
    as_json: bool,
) -> "Calibrated":
    from ..session import planning
    from ..session.departures import with_departures
    from ..session.live.calibration_runner import CalibrationRunner
    from .connections import introduce, open_connections, sit

    if session:
        plan = session.manifest.plan
    else:
        plan = with_departures(planning.calibration_plan(participant, catalogue, settings, earlier), settings, study)
    catalogue.check_photos()
    with open_connections(settings) as (connections, server):
        stream = connections.source.description
        if before := session or earlier:
            planning.check_same_nature(before.manifest.simulated, stream)
        channels = earlier.examples().channels if earlier else ()
        session = session or planning.new_session(participant, plan, catalogue, settings, stream, channels)
        runner = CalibrationRunner(session, participant, catalogue, connections)
        connections.inbox.later(introduce, session, server, as_json)  # once recording has begun
        sit(runner)
    return runner.result()
