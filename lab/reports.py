"""A session's report, made on request and stored nowhere."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from ..base.errors import InputError
from ..base.process import JobProcess
from ..session.store.participant import Participant
from ..session.store.session import Session
from .records import engine_of, sessions_of


def report_routes(find: Callable[[str], Session], process: JobProcess) -> APIRouter:
    routes = APIRouter()

    @routes.get("/reports/{name}", response_class=HTMLResponse)
    def report(name: str) -> str:
        try:
            return process.submit(_page, _sources(find(name))).result()
        except InputError as error:
            raise HTTPException(409, str(error)) from None

    return routes


def _sources(session: Session) -> list[Path]:
    """A live session is reported with the sessions of its calibration, which hold its cued trials."""
    engine, earlier = engine_of(session), []
    if engine.blind:
        raise InputError(f"{session.id} has trials left, and its report would show up the shams. Resume it first.")
    if models := engine.ledger.models:
        with suppress(InputError):  # the calibration has gone with someone who was erased
            earlier = sessions_of(Participant(session.manifest.participant).calibration(models[0].spec.calibration))
    return [each.folder for each in (*earlier, session)]


def _page(sources: list[Path]) -> str:
    from ..evaluation.evaluate import evaluate
    from ..evaluation.loading import EvaluationData
    from ..evaluation.report.page import page, plots_of
    from ..retrieval.words import Vocabulary
    from ..session.trials import settings_for, vectors_for

    settings, catalogue = settings_for(sources, None), vectors_for(sources, None)
    data = EvaluationData(settings, Vocabulary(catalogue, settings.speech.language))
    data.add_paths(sources)
    result = evaluate(data, catalogue)
    return page(result, catalogue, plots_of(result))
