"""A calibration with the participant in the chair."""

import threading

from ...acquisition.channels.quality import alpha_ratio
from ...base.errors import InputError
from ...retrieval.catalogue import Catalogue
from ..decide import Screened
from ..engine.events import Fitted
from ..engine.ledger import Trial
from ..recorded import session_runs
from ..store.participant import Participant
from ..store.session import Session
from ..training.advice import summary
from ..training.calibrating import Calibrated, CalibrationData
from .runner import Connections, SessionRunner

LEAST_ALPHA_RATIO = 1.3


class CalibrationRunner(SessionRunner):
    def __init__(
        self, session: Session, participant: Participant, catalogue: Catalogue, connections: Connections
    ) -> None:
        super().__init__(session, catalogue, connections)
        self._participant = participant
        self._eyes_open: Screened | None = None
        self._said: str | None = None
        self._fitter: threading.Thread | None = None
        self._outcome: Calibrated | Exception = InputError(
            f"The calibration was ended early. Give `calibrate --participant {participant.id}` the option --resume to "
            f"go on, or `--from {session.id}` to fit what there is."
        )

    def result(self) -> Calibrated:
        """Return the calibration that the session made, or raise why there is none."""
        if self._fitter:
            self._fitter.join()
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome

    def measure(self, trial: Trial, screened: Screened) -> None:
        ratio = None
        if trial.began.purpose == "rest-open" and not screened.rejected:
            self._eyes_open = screened
        elif trial.began.purpose == "rest-closed" and not screened.rejected and self._eyes_open:
            ratio = self._check_alpha(self._eyes_open, screened)
        self.record(trial, screened, alpha_ratio=ratio)

    def tend(self) -> None:
        if self.engine.awaits_fit and self._fitter is None:
            self._fitter = threading.Thread(target=self._fit, name="fit", daemon=True)
            self._fitter.start()

    def particulars(self) -> dict[str, object]:
        return {"outcome": self._said}

    def _check_alpha(self, eyes_open: Screened, eyes_closed: Screened) -> float:
        unusable = {*self.excluded, *eyes_open.dead, *eyes_closed.dead}
        rows = [row for row, name in enumerate(self.screen.channels) if name not in unusable]
        names = [self.screen.channels[row] for row in rows]
        ratio = alpha_ratio(eyes_open.samples_uv[rows], eyes_closed.samples_uv[rows], self.screen.rate_hz, names)
        finding = f"Alpha power with eyes closed is {ratio:.1f} times that with eyes open"
        if ratio >= LEAST_ALPHA_RATIO:
            self.diagnostics.announce(f"{finding}: the cap sees alpha.")
        else:
            cure = "Check the gel at the back of the head, the reference and the montage. Some people have little."
            self.diagnostics.report("alpha", f"{finding}, which is too little to show that the cap sees it. {cure}")
        return ratio

    def _fit(self) -> None:
        """Read the trials back from the session's files, as `calibrate --from SESSION` would."""
        try:
            collection = CalibrationData(self.settings, self.catalogue)
            if earlier := self.session.manifest.plan.extends:
                collection.add_calibration(self._participant.calibration(earlier))
            collection.add_runs(session_runs(self.session))
            self._outcome = collection.calibrate(self._participant)
            said = summary(self._outcome.model.score)
        except Exception as error:  # raised again by `result`, once the recording is closed
            cure = f"The trials are safe: calibrate `--from {self.session.id}` once that is mended."
            self._outcome = InputError(f"{error} {cure}") if isinstance(error, InputError | OSError) else error
            said = f"The fit failed. {error}"
        self._said = said
        self.connections.inbox.later(self.dispatch, Fitted(outcome=said))
