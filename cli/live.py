"""`dreamwalking live`: run a session."""

from typing import TYPE_CHECKING, Annotated

import typer

from ..base.errors import InputError
from .options import CatalogueFolder, Choice, Config, Events, Json, ParticipantId, Resume, Study

if TYPE_CHECKING:
    from ..server.server import Server
    from ..session.engine.ledger import Trial
    from ..session.live.runner import Connections
    from ..session.store.session import Session
    from ..session.training.models import ModelBuilder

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
    from ..retrieval.words import Vocabulary
    from ..session import planning
    from ..session.candidates import candidates_of
    from ..session.departures import with_departures
    from ..session.store.days import is_today
    from ..session.store.participant import Participant
    from ..session.training.models import ModelBuilder
    from .connections import open_connections
    from .people import open_models, resumed

    if resume and (choice or markers or event or study or realign is not None):
        raise InputError("A resumed session keeps its settings. Give --resume without them, or start a new session.")
    participant = Participant(pseudonym)
    calibration = participant.calibration()
    with participant.claimed():
        session = None
        if resume:
            session, settings, catalogue = resumed(participant, "live", catalogue_folder, config)
            if used := session.ledger().models:
                calibration = participant.calibration(used[0].spec.calibration)
            models = ModelBuilder(calibration, catalogue)
        else:
            models, settings = open_models(participant, catalogue_folder, config, event, study)
            settings = settings.changed("session", markers=markers or settings.session.markers)
        if trials and settings.study.name:
            raise InputError("A study fixes its own number of trials. Leave out --trials.")
        with models:
            catalogue = models.catalogue
            catalogue.check_photos()
            model = models.get(calibration.spec(settings, catalogue.identity))
            vocabulary = Vocabulary(catalogue, settings.speech.language)
            planned = settings.study.candidates if settings.study.name else "all"
            candidates = candidates_of(choice or planned, catalogue, vocabulary, model.anchors)
            if choice and settings.study.name:
                settings = settings.changed("study", candidates=choice if choice in ("all", "anchors") else candidates)
            with open_connections(settings, with_markers=True) as (connections, server):
                stream = connections.source.description
                planning.check_same_nature(calibration.manifest.simulated, stream)
                if session is None:
                    realign = (connections.markers is None and not is_today(model.day)) if realign is None else realign
                    plan = planning.live_plan(participant, catalogue, settings, candidates, model.anchors, realign)
                    plan = with_departures(plan, settings, study, calibration)
                    session = planning.new_session(participant, plan, catalogue, settings, stream, model=model)
                run_live(session, models, connections, server, trials, as_json)


def run_live(
    session: "Session",
    models: "ModelBuilder",
    connections: "Connections",
    server: "Server",
    trials: int | None,
    as_json: bool,
) -> None:
    from ..session.live.live_runner import LiveRunner
    from ..session.results import Result
    from .connections import introduce, sit
    from .printing import print_result, say, say_accuracy

    results: list[Result] = []

    def on_trial(trial: "Trial") -> bool:
        results.append(Result.logged(session.id, trial, session.manifest.simulated))
        print_result(results[-1], as_json)
        return len(results) != trials

    runner = LiveRunner(session, models, connections, on_trial)
    connections.inbox.later(introduce, session, server, as_json)  # once recording has begun
    sit(runner)
    if runner.engine.blind:
        say("Results are withheld, since trials remain. Go on with --resume.")
        return
    say_accuracy([Result.logged(session.id, trial, session.manifest.simulated) for trial in runner.ledger.trials])
    say(f"Check the session with `dreamwalking replay {session.id} --verify`.")
