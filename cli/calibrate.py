"""`dreamwalking calibrate`: fit a person."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError
from .options import CatalogueFolder, Config, Events, Json, ParticipantId, Resume, Study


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
    start_from: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Start from this participant, who has consented to sharing. Repeatable."),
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
    from ..session.planning import resumed
    from ..session.store.owners import check_own
    from ..session.store.participant import Participant
    from ..session.training.calibrating import CalibrationData
    from ..session.training.donors import choose_donors
    from ..session.training.models import open_models
    from ..session.trials import catalogue_for, check_one_person, read_runs, settings_for
    from .printing import introduce, print_calibration, say

    if others and not first:
        raise InputError(f"Put --from before the recordings, as in `--from {others[0]}`.")
    if (first and (resume or anchors)) or (resume and (more or anchors or study or start_from)) or (more and anchors):
        raise InputError("Recordings, --more and --resume each bring their own anchors. Give fewer options.")
    participant, paths = Participant(pseudonym), [*(first or ()), *(others or ())]
    check_own(participant, paths)
    check_one_person(paths)
    with participant.claimed():
        earlier = unfinished = None
        if resume:
            unfinished, settings, catalogue = resumed(participant, "calibration", catalogue_folder, config)
        elif more:
            models, settings = open_models(participant, catalogue_folder, config, event, study)
            earlier, catalogue = models.calibration, models.catalogue
            earlier.check_extensible()
        else:
            settings, catalogue = settings_for(paths, config, event, study), catalogue_for(paths, catalogue_folder)
        if anchors:
            words = tuple(word.strip() for word in anchors.split(",") if word.strip())
            settings = settings.changed("calibration", anchors=int(anchors) if anchors.isdecimal() else words)
        if start_from:
            settings = settings.changed("calibration", start_from=tuple(start_from))
        choose_donors(participant, settings)  # so that a mistake shows before anyone sits through the trials
        if paths:
            data = CalibrationData(settings, catalogue)
            if earlier:
                data.add_calibration(earlier)
            data.add_runs(read_runs(paths, settings, config))
            done = data.calibrate(participant)
        else:
            from ..session.start import Station

            with Station(settings, say, partial(introduce, as_json=as_json)) as station:
                done = station.calibrate(participant, catalogue, settings, study, earlier, unfinished)
    print_calibration(done, as_json)
