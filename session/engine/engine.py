"""The state machine. It has no I/O and no clock, so the same events always lead to the same state."""

from collections import deque
from collections.abc import Iterable
from typing import Literal

from ...configs.settings import Settings
from ...protocol.state import Phase
from ...protocol.wording import prompt
from . import events
from .events import Abandoned, Began, Event, Input, Instructed, Moment, Output, Purpose
from .ledger import Ledger, Trial
from .plan import Anchor, Plan, Task

ON_DISPLAY = ("cloud", "listening", "verdict")
MAX_REJECTIONS_IN_A_ROW = 3
"""After these the agenda pauses, so that a fault in the cap does not keep the participant pressing in vain."""


class Engine:
    """Works through the plan's agenda, whose head is the task in hand, and then runs free trials."""

    def __init__(self, plan: Plan, settings: Settings) -> None:
        self.plan, self.settings = plan, settings
        self._start_afresh()

    def _start_afresh(self) -> None:
        plan = self.plan
        self.ledger = Ledger()
        self.agenda = deque(plan.agenda)
        self.phase: Phase = "waiting"
        self.step = 0
        self.shown: Moment | None = None
        """When the present step first appeared."""
        self.notice: str | None = None
        self.trial: Trial | None = None
        """The trial that is being imagined, rated or displayed."""
        self.receiving = True
        self.dropped = 0
        """How many of the plan's trials the operator has done without."""
        self.demo = events.Chosen(concept=next((option.concept for option in plan.demo_options), None), autoplay=False)
        self._imagined = self.demo.concept
        self._cue_onset: Moment | None = None
        self._rejections = 0
        self.skipped: str | None = None
        """A sentence on the first logged event that could not be taken in again."""
        self._outputs: list[Output] = []
        self._return_to: Trial | None = None
        """The trial to display again after a rejected free trial, or a pause."""

    def handle(self, event: Input) -> list[Output]:
        """Take in one event, and return what the engine decided because of it."""
        self._outputs = []
        self.ledger.enter(event)
        match event:
            case events.Opened():
                self._abandon("The program stopped.")
                self._put_down()
                self.receiving = True
                if event.part > 1 and self.agenda and self.agenda[0].anchor:
                    self.agenda.appendleft(Task(kind="break"))
                self._proceed()
            case events.Displayed(step=self.step) if self.shown is None:
                self._on_shown(event.moment)
            case events.Elapsed(step=self.step):
                self._on_elapsed()
            case events.Pressed(step=self.step) if self.action:
                self._on_press(event.moment)
            case events.Dropped(step=self.step) if self.can_drop:
                self._return_to = None
                self._proceed()
            case events.Marked() if not (self.agenda or self.plan.trials) and self.phase not in ("paused", "finished"):
                self._abandon("A marker started another trial.", markers_too=False)
                self._return_to = None
                self._begin("marker", event.moment, cue=event.concept)
            case events.Delayed() if self.phase == "imagine":
                self._enter("fitting")
            case events.Measured():
                self._on_measured(event)
            case events.Interrupted():
                self._interrupt("The headset was interrupted.", markers_too=False)
            case events.MissedCue() if self.after_cue:
                self._proceed()
            case events.Signal():
                self.receiving = event.receiving
                if not event.receiving:
                    self._interrupt("The EEG stream stopped.")
                elif self.viewing and self.phase == "gap":
                    self._proceed()  # the blank counts from when the notice goes
            case events.Spoke() | events.Misheard() | events.Judged() | events.Retracted():
                self._on_word(event)
            case events.Fitted() if self.awaits_fit:
                self._next_task()
            case events.Rated() if self.phase == "rating":
                self._reveal()
            case events.Controlled() if self.phase != "finished":
                self._on_control(event.action)
            case events.Chosen():
                self.demo = event
        return self._outputs

    def restore(self, log: Iterable[Event]) -> list[Output]:
        """Start again from a log, and return the decisions that a crash kept from reaching its end."""
        self._start_afresh()
        unlogged: list[Output] = []
        for event in log:
            unlogged = unlogged[1:] if isinstance(event, Output) else self.handle_logged(event)
        return unlogged

    def handle_logged(self, event: Input) -> list[Output]:
        """Format 1 logged an event that raised, and went on from the state that it left. So does this, and says so."""
        try:
            return self.handle(event)
        except Exception as error:
            self.skipped = self.skipped or f"The log has a `{event.type}` line that fails, and is skipped: {error!r}."
            return []

    @property
    def action(self) -> Literal["imagine", "continue"] | None:
        """What the A button does now."""
        if not self.receiving:
            return None
        # A planned trial is imagined once: a repeat or a retry would show up a sham.
        if self.phase == "ready" or (self.phase in ("cloud", "verdict") and not self.agenda):
            return "imagine"
        return "continue" if self.phase in ("instruction", "break", "verdict") else None

    @property
    def can_drop(self) -> bool:
        """Whether the next press would go on with the object on display."""
        return not self.agenda and (self.phase == "cloud" or (self.phase == "verdict" and self.outcome == "dissolve"))

    @property
    def blind(self) -> bool:
        """Whether results must be withheld. A session that was ended early can be resumed, so it stays blind."""
        return self.plan.blind and bool(self.agenda)

    @property
    def awaits_fit(self) -> bool:
        """Whether the agenda's own fitting is due. A trial that waits for a refit is in that phase too."""
        return self.phase == "fitting" and bool(self.agenda) and self.agenda[0].kind == "fitting"

    @property
    def after_cue(self) -> bool:
        """Whether the participant must keep in mind a cue that has gone."""
        return self.phase in ("gap", "ready") and bool(self.agenda and self.agenda[0].anchor) and not self.viewing

    @property
    def viewing(self) -> Anchor | None:
        """The anchor of a viewing trial, during its blank and its picture."""
        task = self.agenda[0] if self.phase in ("gap", "preview") else None
        return task.anchor if task and task.kind == "see" else None

    @property
    def duration_s(self) -> float | None:
        """How long the present step lasts, if it ends by itself."""
        if self.phase == "gap":
            return self.agenda[0].gap_s
        if self.viewing:
            return self.settings.session.blackout_s
        return self.agenda[0].duration_s if self.phase in ("rest-open", "rest-closed", "preview", "cue") else None

    @property
    def outcome(self) -> Literal["solid", "dissolve", "given", "unknown"] | None:
        """The verdict on the trial on display."""
        if self.trial is None or (word := self.trial.word) is None:
            return None
        if word.verdict in (None, "right"):
            return "solid" if word.verdict else "unknown"
        if word.verdict == "wrong" and (self.agenda or self.trial.began.retry < self.settings.session.retries):
            return "dissolve"
        return "given" if word.picture else "unknown"

    def text(self, key: str) -> str:
        return prompt(f"eyes-{self.settings.session.eyes}" if key == "eyes" else key, self.settings.speech.language)

    def _enter(self, phase: Phase, notice: str | None = None) -> None:
        self.phase, self.notice, self.shown = phase, notice, None
        self.demo = self.demo.model_copy(update={"refusal": None})
        self.step += 1

    def _decide(self, output: Output) -> None:
        self.ledger.enter(output)
        self._outputs.append(output)

    def _proceed(self, notice: str | None = None) -> None:
        """Start the task in hand from its beginning or, with the agenda done, wait for a free trial."""
        self.trial = self._return_to
        if self.trial:
            self._enter("verdict" if self.trial.word else "cloud", notice)
        elif not self.agenda:
            self._enter("finished" if self.plan.trials else "ready", notice)
        elif (task := self.agenda[0]).kind in ("practice", "calibration", "cued", "free"):
            self._enter("cue" if task.anchor else "ready", notice)
        elif task.kind == "see":
            self._enter("gap")  # a notice would be read right up to the onset
        else:
            self._enter(task.kind, notice)
            if task.text:
                self._decide(Instructed(text=self.text(task.text)))

    def _next_task(self) -> None:
        self.agenda.popleft()
        self._return_to = None
        self._proceed()

    def _reveal(self) -> None:
        self._enter("cloud") if self.trial and self.trial.decision else self._next_task()

    def _on_shown(self, moment: Moment) -> None:
        self.shown = moment
        if self.phase == "cue":
            self._cue_onset = moment
        elif self.phase in ("rest-open", "rest-closed"):
            self._begin(self.phase, moment)
        elif self.phase == "preview" and (anchor := self.viewing):
            self._begin("see", moment, cue=anchor.concept, picture=anchor.pictures[0], block=self.agenda[0].block)

    def _on_elapsed(self) -> None:
        if self.viewing:
            # The picture itself stays until its samples are in.
            if self.phase == "gap":
                self._enter("preview" if self.receiving else "gap")
        elif self.phase == "preview":
            self._next_task()
        elif self.phase in ("cue", "gap"):
            self._enter("gap" if self.phase == "cue" else "ready")

    def _on_press(self, moment: Moment) -> None:
        if self.action == "continue":
            self._next_task()
        elif self.agenda:
            task = self.agenda[0]
            assert task.kind in ("practice", "calibration", "cued", "free")
            cue = {"cue": task.anchor.concept, "cue_onset": self._cue_onset} if task.anchor else {}
            self._begin(task.kind, moment, block=task.block, sham=task.sham, **cue)
        else:
            before = self.trial
            # A choice that a log holds without its name did not start another object.
            another = self.demo.name and self.demo.concept != self._imagined
            self._return_to, self._imagined = before, self.demo.concept
            if before is None or before.began.purpose == "marker" or another:
                self._begin("free", moment)
            elif self.phase == "cloud":
                builds_on = (*before.began.builds_on, before.number)
                self._begin("free", moment, builds_on=builds_on, retry=before.began.retry)
            else:
                self._begin("free", moment, retry=before.began.retry + 1 if self.outcome == "dissolve" else 0)

    def _begin(self, purpose: Purpose, onset: Moment, **details: object) -> None:
        rest_s = self.duration_s if purpose.startswith("rest") else None
        window_s = (0.0, rest_s) if rest_s else self.settings.decoder.window_s
        fields = {"trial": len(self.ledger.trials), "purpose": purpose, "onset": onset, "window_s": window_s}
        self._decide(Began.model_validate(fields | details))
        self.trial = self.ledger.trials[-1]
        if not rest_s and purpose != "see":
            self._enter("imagine")

    def _on_measured(self, event: events.Measured) -> None:
        trial = self.ledger.trials[event.trial]
        if event.rejected or event.late:
            if trial is self.trial:
                self._ask_again() if event.rejected else self._proceed()
        else:
            self.trial, self._rejections = trial, 0
            imagined = trial.began.purpose not in ("rest-open", "rest-closed", "see")
            rated = self.settings.calibration.vividness and self.agenda and imagined
            self._enter("rating") if rated else self._reveal()

    def _ask_again(self) -> None:
        """A rejected calibration trial goes to the end of its block, so that the next cue is not foreseeable."""
        if self.agenda:
            self._rejections += 1
            if self.agenda[0].block is not None:
                task = self.agenda.popleft()
                self.agenda.insert(sum(other.block == task.block for other in self.agenda), task)
        self._proceed(self.text("rejected"))
        if self._rejections >= MAX_REJECTIONS_IN_A_ROW:
            self._enter("paused", self.text("rejected"))

    def _abandon(self, reason: str, markers_too: bool = True) -> None:
        for trial in self.ledger.pending():
            if markers_too or trial.began.purpose != "marker":
                self._decide(Abandoned(trial=trial.number, reason=reason))

    def _put_down(self) -> None:
        """Leave the task in hand. A trial that lacks only its rating or its word is not asked again."""
        if self.agenda and self.trial and self.trial.accepted:
            self.agenda.popleft()
        self.trial = self._return_to = None

    def _interrupt(self, reason: str, markers_too: bool = True) -> None:
        under_way = self.trial is not None and self.trial.pending
        self._abandon(reason, markers_too)
        if under_way and self.trial and self.trial.rejected:
            self._ask_again()
        elif self.phase in ("preview", "cue") or self.viewing:
            self._proceed()

    def _on_word(self, event: events.Spoke | events.Misheard | events.Judged | events.Retracted) -> None:
        """A word for an earlier trial changes the ledger alone."""
        if self.trial is None or event.trial != self.trial.number or self.phase not in ON_DISPLAY:
            return
        if isinstance(event, events.Spoke):
            self._enter("listening")
        else:
            key = f"again-{event.cause}".removesuffix("-unclear") if isinstance(event, events.Misheard) else None
            notice = key and self.text(key)
            self._enter("verdict" if self.trial.word else "cloud", notice)

    def _on_control(self, action: str) -> None:
        if action == "end":
            self._abandon("The session ended.")
            self._put_down()
            self._enter("finished")
        elif self.awaits_fit:
            return
        elif action == "fit" and self.plan.mode == "calibration":
            self._abandon("The operator ended the trials.")
            self._put_down()
            while self.agenda[0].kind != "fitting":
                self.dropped += self.agenda.popleft().counts
            self._proceed()
        elif action == "start" and self.phase == "paused":
            self._rejections = 0
            self._proceed()
        elif action == "start" and self.phase in ("instruction", "break"):
            self._next_task()
        elif action == "pause" and self.phase != "paused":
            if self.phase in ON_DISPLAY:
                self._return_to = self.trial
            elif self.phase == "rating":
                self._put_down()
            self._abandon("The operator paused the session.")
            self._enter("paused")
        elif action == "skip" and self.phase != "paused":
            self._abandon("The operator skipped it.")
            self._return_to, self._rejections = None, 0
            self.dropped += bool(self.agenda) and self.agenda[0].counts and not (self.trial and self.trial.accepted)
            self._next_task() if self.agenda else self._proceed()
