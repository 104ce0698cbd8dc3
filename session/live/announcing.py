"""Tell the terminal of each trial, so that its last line for each is what the log says."""

from collections.abc import Callable

from ..engine.engine import Engine
from ..results import Result
from ..store.session import Session


class Announcer:
    def __init__(self, session: Session, engine: Engine, tell: Callable[[Result], None], limit: int | None) -> None:
        self._session, self._engine, self._tell, self._limit = session, engine, tell, limit
        self._next = 0 if engine.plan.blind else len(engine.ledger.trials)
        self._truths: dict[int, str | None] = {}
        """Of the trials told of, as they were told."""

    @property
    def enough(self) -> bool:
        return len(self._truths) == self._limit

    def catch_up(self) -> None:
        """Tell of the trials that are over, and again of any whose word was changed or taken back since."""
        engine = self._engine
        if engine.blind:
            return
        trials = engine.ledger.trials
        for trial in trials[: self._next]:
            if self._truths.get(trial.number, trial.truth) != trial.truth:
                self._announce(trial.number)
        for trial in trials[self._next :]:
            in_hand = engine.trial and engine.trial.first_imagining == trial.first_imagining and not trial.rejected
            unanswered = in_hand and not trial.word and trial.began.purpose != "marker"
            if trial.pending or unanswered or self.enough:
                break
            self._next += 1
            if not trial.began.purpose.startswith("rest"):
                self._announce(trial.number)

    def _announce(self, number: int) -> None:
        trial = self._engine.ledger.trials[number]
        result = Result.logged(self._session.id, trial, self._session.manifest.simulated)
        self._tell(result.model_copy(update={"corrected": number in self._truths}))
        self._truths[number] = trial.truth
