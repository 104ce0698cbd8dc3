"""Refit the models that a session had before a word was taken back, whose samples the calibration no longer holds."""

import shutil
import tempfile
import weakref
from dataclasses import replace
from pathlib import Path

from ...base.errors import InputError
from ..engine.events import ModelSpec
from ..recorded import session_runs
from ..store.calibration import Calibration, labels_of, word_name
from ..store.examples import Examples
from ..store.session import Session


class CalibrationAsItWas(Calibration):
    """Only the session that heard a word can take it back, so its recording has the samples."""

    def __init__(self, calibration: Calibration, session: Session) -> None:
        super().__init__(calibration.folder)
        self._session, self._scratch = session, Path(tempfile.mkdtemp())
        weakref.finalize(self, shutil.rmtree, self._scratch)

    def files(self, spec: ModelSpec) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
        fitted, words = super().files(spec)
        return fitted, tuple(path if path.exists() else self._restored(path) for path in words)

    def _restored(self, lost: Path) -> Path:
        if (path := self._scratch / lost.name).exists():
            return path
        session, word = self._session, Examples.load(labels_of(lost) if labels_of(lost).exists() else lost)
        ledger = session.ledger()
        last = [t.number for t in ledger.trials if lost.stem == f"word-{word_name(f'{session.id} {t.number}', word)}"]
        wanted = {trial.number for number in last for trial in ledger.imaginings(number)}
        samples_uv = [
            run.screen(word.channels, word.channels)(trial.epoch).samples_uv
            for run in session_runs(session)
            for trial in run.trials
            if trial.logged and trial.logged.number in wanted and not trial.epoch.fault
        ]
        if len(samples_uv) != len(word.items):
            raise InputError(
                f"A word was taken back, and the recording of {session.id} lacks its trial, so the models that had "
                "learnt it cannot be refitted. Use --verify, which needs no refit."
            )
        items = (replace(item, samples_uv=each) for item, each in zip(word.items, samples_uv, strict=True))
        replace(word, items=tuple(items)).save(path)
        return path
