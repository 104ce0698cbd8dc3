"""A calibration with the participant in the chair."""

import threading
from concurrent.futures import Future
from functools import cached_property

from ...acquisition.channels.quality import alpha_ratio
from ...base.errors import InputError
from ...protocol.status import RunningScore
from ...retrieval.catalogue import Catalogue
from ..decide import Screened
from ..engine.events import Controlled, Fitted
from ..engine.ledger import Trial
from ..results import held_out_accuracy
from ..store.participant import Participant
from ..store.session import Session
from ..training.advice import summary
from ..training.calibrating import Calibrated, CalibrationData
from ..training.running_score import Look, look
from .runner import Connections, SessionRunner

LEAST_ALPHA_RATIO = 1.3


class NoCalibrationError(InputError):
    """A session made no calibration, because it was ended early or, with a `cause`, because the fit failed."""

    def __init__(self, session: Session, cause: str | None = None) -> None:
        self.cause = cause
        early = (
            f"The calibration was ended early. Give `calibrate --participant {session.manifest.participant}` the "
            f"option --resume to go on, or `--from {session.id}` to fit what there is."
        )
        failed = f"{cause} The trials are safe: calibrate `--from {session.id}` once that is mended."
        super().__init__(failed if cause else early)


def alpha_finding(ratio: float) -> tuple[bool, str]:
    """Return whether the cap sees alpha, and a sentence that says so."""
    finding = f"Alpha power with eyes closed is {ratio:.1f} times that with eyes open"
    if ratio >= LEAST_ALPHA_RATIO:
        return True, f"{finding}: the cap sees alpha."
    cure = "Check the gel at the back of the head, the reference and the montage. Some people have little."
    return False, f"{finding}, which is too little to show that the cap sees it. {cure}"


class CalibrationRunner(SessionRunner):
    def __init__(
        self, session: Session, participant: Participant, catalogue: Catalogue, connections: Connections
    ) -> None:
        super().__init__(session, catalogue, connections)
        self._participant = participant
        self._eyes_open: Screened | None = None
        self._said: str | None = None
        self._fitter: threading.Thread | None = None
        self._outcome: Calibrated | Exception = NoCalibrationError(session)
        self._look, self._looking, self._blocks_seen = Look(), False, 0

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
        if self.engine.awaits_fit and self._fitter is None and not (self._looking and self._cut_short):
            self._fitter = threading.Thread(target=self._fit, name="fit", daemon=True)
            self._fitter.start()
        self._look_again()

    def particulars(self) -> dict[str, object]:
        scores = tuple(map(held_out_accuracy, self._look.scores))
        running = RunningScore(scores=scores, enough=self._look.enough, scoring=self._looking)
        return {"outcome": self._said, "running_score": running}

    @cached_property
    def _cut_short(self) -> bool:
        """Whether the operator ended the trials. Ask once they are over."""
        return Controlled(action="fit") in self.session.events()

    def _look_again(self) -> None:
        """Score the blocks that are whole, if there are new ones, some are still to come, and a console is open."""
        blocks = next((task.block for task in self.engine.agenda if task.kind == "calibration"), 0) or 0
        wanted = self.engine.phase != "finished" and "operator" in self.connections.clients.roles()
        wanted &= not self.settings.decoder.is_own  # its fits may take minutes each
        if wanted and blocks > self._blocks_seen and not self._looking:
            self._blocks_seen, self._looking = blocks, True
            job = self.connections.jobs.learning.submit(look, self.session.folder, blocks)
            job.add_done_callback(lambda job: self.connections.inbox.later(self._looked, job))

    def _looked(self, job: Future[Look]) -> None:
        self._looking, error = False, job.exception()
        self._look = self._look if error else job.result()
        self.diagnostics.report("the score", error and f"There is no new score: {error} The trials go on.")

    def _check_alpha(self, eyes_open: Screened, eyes_closed: Screened) -> float:
        unusable = {*self.excluded, *eyes_open.dead, *eyes_closed.dead}
        rows = [row for row, name in enumerate(self.screen.channels) if name not in unusable]
        names = [self.screen.channels[row] for row in rows]
        ratio = alpha_ratio(eyes_open.samples_uv[rows], eyes_closed.samples_uv[rows], self.screen.rate_hz, names)
        sees, finding = alpha_finding(ratio)
        self.diagnostics.announce(finding) if sees else self.diagnostics.report("alpha", finding)
        return ratio

    def _fit(self) -> None:
        """Read the trials back from the session's files, as `calibrate --from SESSION` would."""
        try:
            data = CalibrationData.of_session(self._participant, self.session, self.catalogue)
            self._outcome = data.calibrate(self._participant, self._look.doubt if self._cut_short else None)
            said = summary(self._outcome.model.score)
        except Exception as error:  # raised again by `result`, once the recording is closed
            known = isinstance(error, InputError | OSError)
            self._outcome = NoCalibrationError(self.session, str(error)) if known else error
            said = f"The fit failed. {error}"
        self._said = said
        self.connections.inbox.later(self.dispatch, Fitted(outcome=said))
