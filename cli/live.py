"""`dreamwalking live`: run a session."""

from functools import partial
from typing import Annotated

import typer

from ..base.errors import InputError
from .options import CatalogueFolder, Choice, Config, Events, Json, ParticipantId, Resume, Study

Trials = Annotated[int | None, typer.Option(min=1, metavar="N", help="End after this many trials.")]


def live(
    pseudonym: ParticipantId,
    choice: Choice = None,
    markers: Annotated[
        str | None, typer.Option(metavar="STREAM", help="An LSL marker stream whose markers start trials.")
    ] = None,
    realign: Annotated[
        bool | None, typer.Option(help="Start with a minute of rest. By default, on a new day unless markers lead.")
    ] = None,
    trials: Trials = None,
    resume: Resume = False,
    study: Study = None,
    catalogue_folder: CatalogueFolder = None,
    event: Events = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Run a session with a calibrated participant. Everything is recorded."""
    from ..session.planning import resumed
    from ..session.start import Station
    from ..session.store.documents import CatalogueReference
    from ..session.store.participant import Participant
    from ..session.training.models import open_models, resumed_models
    from .printing import introduce, print_result, say, sum_up

    if resume and (choice or markers or event or study or realign is not None):
        raise InputError("A resumed session keeps its settings. Give --resume without them, or start a new session.")
    participant, session = Participant(pseudonym), None
    participant.calibration()  # so that a mistyped id makes no folder
    with participant.claimed():
        if resume:
            session, settings, catalogue = resumed(participant, "live", catalogue_folder, config)
            models = resumed_models(participant, session, catalogue)
        else:
            models, settings = open_models(participant, catalogue_folder, config, event, study)
            settings = settings.changed("session", markers=markers or settings.session.markers)
        options = {"study": study, "realign": realign, "resumed": session, "trials": trials}
        with models, Station(settings, say, partial(introduce, as_json=as_json)) as station:
            on_result = partial(print_result, as_json=as_json, catalogue=CatalogueReference.of(models.catalogue))
            sum_up(station.live(participant, models, settings, choice, on_result=on_result, **options))
