"""`dreamwalking learn`: teach a participant's model from recordings."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.plurals import counted
from .options import CatalogueFolder, Config, Events, ParticipantId


def learn(
    recordings: Annotated[list[Path], typer.Argument(metavar="RECORDING...")],
    pseudonym: ParticipantId,
    catalogue_folder: CatalogueFolder = None,
    event: Events = None,
    config: Config = None,
) -> None:
    """Adapt a participant's model to the trials in recordings, as if each one's word had been spoken."""
    from ..session.offline.decode import learn_from_recordings
    from ..session.store.owners import check_own
    from ..session.store.participant import Participant
    from ..session.training.models import open_models
    from ..session.trials import check_one_person, read_runs
    from .printing import noting

    participant = Participant(pseudonym)
    models, settings = open_models(participant, catalogue_folder, config, event)
    with participant.claimed():
        check_own(participant, recordings)
        check_one_person(recordings)
        count, reason = learn_from_recordings(noting(read_runs(recordings, settings, config)), models, settings)
    print(f"{counted(count, 'trial')} joined the replay buffer. {reason}")
