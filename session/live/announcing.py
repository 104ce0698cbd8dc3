"""Tell the terminal of each trial, so that its last line for each is what the log says."""

from collections.abc import Callable

from ..engine.engine import Engine
from ..engine.ledger import Trial
from ..results import Result
from ..store.session import Session


class Announcer:
    def __init__(self, session: Session, engine: Engine, tell: Callable[[Result], None], limit: int | None) -> None:
        self._session, self._engine, self._tell, self._limit = session, engine, tell, limit
        self._next = 0 if engine.plan.blind else len(engine.ledger.trials)
        self._first = len(engine.ledger.trials)
        self._truths: dict[int, str | None] = {}
        """Of the trials told of, as they were told."""

    @property
    def full(self) -> bool:
        """Whether as many objects as the limit have been imagined. Repeats and retries do not count."""
        return self._last is not None

    @property
    def enough(self) -> bool:
        """Whether the last of those objects is done with: it has its final verdict, or was left for another."""
        engine = self._engine
        if (last := self._last) is None or last.number >= self._next:
            return False
        trial = engine.trial
        if last.began.purpose == "marker" or trial is None or (trial.first_attempt and trial is not last):
            return True
        return engine.phase == "verdict" and engine.outcome != "dissolve"

    @property
    def _last(self) -> Trial | None:
        if self._limit is None:
            return None
        counted = [
            trial
            for trial in self._engine.ledger.trials[self._first :]
            if trial.first_attempt and (trial.decision or trial.began.purpose == "marker")
        ]
        return counted[self._limit - 1] if len(counted) >= self._limit else None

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
            surplus = trial.first_attempt and (last := self._last) is not None and trial.number > last.number
            if trial.pending or unanswered or surplus:
                break
            self._next += 1
            if not trial.began.purpose.startswith("rest"):
                self._announce(trial.number)

    def _announce(self, number: int) -> None:
        trial = self._engine.ledger.trials[number]
        result = Result.logged(self._session.id, trial, self._session.manifest.simulated)
        self._tell(result.model_copy(update={"corrected": number in self._truths}))
        self._truths[number] = trial.truth
