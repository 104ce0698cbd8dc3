from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamwalking.configs.settings import Settings
from dreamwalking.protocol.wording import prompt
from dreamwalking.session.engine import events
from dreamwalking.session.engine.engine import Engine
from dreamwalking.session.engine.ledger import Ledger
from dreamwalking.session.engine.plan import Anchor, Choice, Plan, calibration_agenda, study_agenda
from dreamwalking.session.engine.view import view
from dreamwalking.session.results import Result

NOW = events.Moment(time_s=1_400_000.0, uncertainty_s=0.001, part=1, arrived_at=0)
ANCHORS = [Anchor(concept=name, name=name, pictures=(f"{name}-1", f"{name}-2")) for name in "abcd"]


class Driver:
    """Feeds an engine as a runner would, and keeps the log."""

    def __init__(self, mode, settings=None):
        self.settings = settings or Settings().changed("calibration", blocks=3, blocks_between_breaks=2)
        agenda = calibration_agenda(ANCHORS, self.settings.calibration, 0) if mode == "calibration" else ()
        if mode == "study":
            mode, agenda = "live", study_agenda(ANCHORS, self.settings.changed("study", trials=12), 0)
        self.engine = Engine(Plan(mode=mode, agenda=agenda), self.settings)
        self.log, self.parts = [], 0
        self.open()

    @property
    def state(self):
        return view(self.engine, simulated=True)

    def send(self, event):
        self.log += [event, *self.engine.handle(event)]
        return self.state

    def open(self):
        self.parts += 1
        return self.send(events.Opened(part=self.parts, at="", version=""))

    def press(self):
        return self.send(events.Pressed(step=self.engine.step, moment=NOW))

    def measure(self, rejected=None, late=False):
        number = self.engine.ledger.pending()[0].number
        decision = guess = None
        if not rejected and self.engine.plan.mode == "live":
            decision = events.Decision(model="", mask=(), ranking=("a",), probabilities=(1,), confidence=1, chance=0.5)
            hypotheses = (events.ShownConcept(concept="a", name="a", probability=1, picture="a-1"),)
            guess = events.ShownGuess(
                trial=number, hypotheses=hypotheses, confidence=1, coherence=1, kind=None, repeats=1
            )
        details = {"rejected": rejected, "decision": decision, "guess": guess, "late": late}
        return self.send(events.Measured(trial=number, start=0, stop=1, **details))

    def say(self, concept, **claim):
        details = {"heard": concept, "concept": concept, "sense": "", "picture": f"{concept}-1", "by": "scene", **claim}
        return self.send(events.Judged(trial=self.state.trial, similarity=0.0, matches=concept == "a", **details))

    def advance(self, rejected=None):
        """Do what a willing participant does next."""
        engine = self.engine
        if engine.ledger.pending():
            return self.measure(rejected)
        if engine.duration_s and engine.shown is None:
            return self.send(events.Displayed(step=engine.step, moment=NOW))
        if engine.duration_s:
            return self.send(events.Elapsed(step=engine.step))
        if engine.phase == "rating":
            return self.send(events.Rated(trial=self.state.trial, vividness=4))
        if engine.phase == "fitting":
            return self.send(events.Fitted(outcome=""))
        if engine.phase == "cloud":
            return self.say("b")
        return self.press() if engine.action else self.send(events.Controlled(action="start"))

    def advance_to(self, phase, scored=False):
        while self.engine.phase != phase or (scored and self.engine.agenda[0].kind != "calibration"):
            self.advance()
        return self.state

    def advance_to_viewing(self):
        while not self.engine.viewing:
            self.advance()
        return self.state

    def answers(self):
        results = [Result.logged("", trial, simulated=True) for trial in self.engine.ledger.trials]
        return [(each.ranking[0], each.truth) for each in results if each.first_attempt]

    def accepted(self, purpose="calibration"):
        return [t.began for t in self.engine.ledger.trials if t.accepted and t.began.purpose == purpose]


def test_a_calibration_rests_previews_practises_and_then_holds_every_anchor_in_every_block():
    driver = Driver("calibration")
    driver.advance_to("finished")
    purposes = [trial.began.purpose for trial in driver.engine.ledger.trials]
    assert purposes == ["rest-open", "rest-closed", *["practice"] * 3, *["calibration"] * 12]
    orders = [tuple(began.cue for began in driver.accepted() if began.block == block) for block in range(3)]
    assert all(sorted(order) == list("abcd") for order in orders)
    assert len(set(orders)) > 1
    kinds = Counter(task.kind for task in driver.engine.plan.agenda)
    assert (kinds["preview"], kinds["break"]) == (4, 1)


def test_the_instruction_about_the_eyes_is_logged_once():
    driver = Driver("calibration", Settings().changed("session", eyes="closed"))
    driver.advance_to("finished")
    said = [event.text for event in driver.log if isinstance(event, events.Instructed)]
    assert [text for text in said if "While it is dark" in text] == [driver.engine.text("eyes-closed")]


def test_the_cue_is_gone_for_a_jittered_gap_before_a_press_counts():
    driver, gaps = Driver("calibration"), []
    for _ in range(5):
        assert driver.advance_to("cue").cue
        state = driver.advance_to("gap")
        assert (state.cue, state.action) == (None, None)
        assert driver.press().phase == "gap"
        assert driver.advance_to("ready").cue is None
        gaps.append(state.duration_s)
    assert min(gaps) >= 1.5
    assert len(set(gaps)) == 5


def test_a_rejected_trial_is_asked_again_at_the_end_of_its_block():
    driver = Driver("calibration")
    driver.advance_to("imagine", scored=True)
    lost = driver.engine.trial.began.cue
    assert driver.measure(rejected="frozen").notice
    driver.advance_to("finished")
    assert [began.cue for began in driver.accepted()][3] == lost
    assert len(driver.accepted()) == 12


def test_three_rejections_in_a_row_pause_the_calibration():
    driver = Driver("calibration")
    for _ in range(3):
        driver.advance_to("imagine")
        state = driver.measure(rejected="frozen")
    assert state.phase == "paused"


def test_a_rating_is_stored_with_its_trial():
    driver = Driver("calibration", Settings().changed("calibration", vividness=True, blocks=2))
    driver.advance_to("finished")
    assert [trial.vividness for trial in driver.engine.ledger.trials if trial.began.cue] == [4] * 11


def blocks_of(agenda):
    kinds = {task.block: task.kind for task in agenda if task.counts}
    return "".join("V" if kind == "see" else "I" for kind in kinds.values())


@pytest.mark.parametrize(("blocks", "viewing", "order"), [(4, 4, "IVVIIVVI"), (6, 2, "IIVIIVII"), (2, 4, "VIVVIV")])
def test_viewing_blocks_are_spread_among_unchanged_imagery_blocks_and_each_change_is_announced(blocks, viewing, order):
    settings = Settings().changed("calibration", blocks=blocks)
    without = calibration_agenda(ANCHORS, settings.calibration, 0)
    agenda = calibration_agenda(ANCHORS, settings.changed("calibration", viewing_blocks=viewing).calibration, 0)
    assert blocks_of(agenda) == order
    assert [task for task in agenda if task.anchor and task.kind != "see"] == [task for task in without if task.anchor]
    told = "calibration"
    for task in agenda:
        told = {"now-see": "see", "now-imagine": "calibration"}.get(task.text, told)
        assert not task.counts or task.kind == told
    assert all(prompt(key, "it") not in ("", prompt(key, "en")) for key in ("now-see", "now-imagine"))


def test_a_viewing_trial_is_a_blank_and_then_one_picture_whose_first_frame_is_the_onset():
    driver = Driver("calibration", Settings().changed("calibration", blocks=2, viewing_blocks=3))
    blank = driver.advance_to_viewing()
    assert (blank.phase, blank.pictures, blank.prompt) == ("gap", (), "")
    state = driver.advance_to("preview")
    assert (state.cue, state.prompt, state.action, state.duration_s) == (None, "", None, state.blackout_s)
    assert not driver.engine.ledger.pending()
    later = NOW.model_copy(update={"time_s": NOW.time_s + 1})
    driver.send(events.Displayed(step=state.step, moment=later))
    began = driver.engine.trial.began
    assert (began.onset, (began.picture,), began.window_s) == (later, state.pictures, driver.settings.decoder.window_s)
    assert driver.measure(rejected="frozen").notice is None
    driver.advance_to("finished")
    seen = driver.accepted("see")
    assert seen[3].picture == began.picture
    assert [began.picture for began in seen if began.cue == "a"] == ["a-1", "a-2", "a-1"]


def test_the_blank_before_a_picture_starts_again_after_an_interruption_or_a_notice():
    driver = Driver("calibration", Settings().changed("calibration", blocks=2, viewing_blocks=1))
    steps = [driver.advance_to_viewing().step, driver.send(events.Interrupted()).step]
    driver.send(events.Signal(receiving=False))
    steps += [driver.send(events.Elapsed(step=driver.engine.step)).step]
    assert (driver.state.phase, bool(driver.state.notice)) == ("gap", True)
    steps += [driver.send(events.Signal(receiving=True)).step]
    assert (driver.state.phase, len(set(steps))) == ("gap", 4)


def test_after_two_retries_the_object_is_given_and_only_the_first_attempt_is_scored():
    driver, outcomes = Driver("live"), []
    for _ in range(4):
        driver.press()
        driver.measure()
        outcomes.append(driver.say("b").verdict.outcome)
    assert outcomes == ["dissolve", "dissolve", "given", "dissolve"]
    assert [trial.began.retry for trial in driver.engine.ledger.trials] == [0, 1, 2, 0]
    assert driver.answers() == [("a", "b")] * 2


def test_a_rejected_repeat_returns_to_the_cloud_that_it_would_have_added_to():
    driver = Driver("live")
    driver.press()
    driver.measure()
    driver.press()
    assert driver.measure(rejected="frozen").guess.trial == 0
    assert driver.engine.ledger.latest_imagining(0).number == 0
    driver.press()
    assert driver.engine.trial.began.builds_on == (0,)


def test_the_right_kind_gives_the_object_at_once_and_the_next_press_starts_another():
    driver = Driver("live")
    driver.press()
    driver.measure()
    state = driver.say("b", in_claim=True)
    assert (state.verdict.outcome, state.verdict.right_kind, state.verdict.picture) == ("given", True, "b-1")
    assert (state.prompt, state.can_drop) == (prompt("kind-given", "en"), False)
    driver.press()
    assert driver.engine.trial.first_attempt


@pytest.mark.parametrize("word", [None, "b"])
def test_a_dropped_object_is_neither_repeated_nor_retried(word):
    driver = Driver("live")
    driver.press()
    driver.measure()
    state = driver.say(word) if word else driver.state
    assert state.can_drop
    assert driver.send(events.Dropped(step=state.step - 1)) == state
    state = driver.send(events.Dropped(step=state.step))
    assert (state.phase, state.guess, state.can_drop) == ("ready", None, False)
    driver.press()
    assert driver.engine.trial.first_attempt
    assert driver.measure(rejected="frozen").guess is None


def test_a_planned_trial_cannot_be_dropped():
    driver = Driver("study")
    state = driver.advance_to("cloud")
    assert not state.can_drop
    assert driver.send(events.Dropped(step=state.step)) == state


def test_choosing_another_object_in_the_demo_starts_afresh():
    driver = Driver("live")
    for concept in "aabb":
        driver.send(events.Chosen(concept=concept, name=concept, autoplay=False))
        driver.press()
        driver.measure()
    assert [trial.began.builds_on for trial in driver.engine.ledger.trials] == [(), (0,), (), (2,)]


def test_a_trial_keeps_the_prior_that_it_began_with():
    driver, told = (
        Driver("live"),
        events.Told(candidates=("a", "b"), choice=Choice(count=2, chance=0.5, names=["a", "b"])),
    )
    driver.press()
    assert driver.send(told).candidates.chance == 0.5
    driver.measure()
    driver.press()
    assert [trial.told for trial in Ledger(driver.log).trials] == [None, told]


def test_a_late_result_is_logged_but_not_shown():
    driver = Driver("live")
    driver.send(events.Marked(concept="a", moment=NOW))
    state = driver.measure(late=True)
    assert (state.phase, state.guess) == ("ready", None)
    assert driver.answers() == [("a", "a")]


def test_a_press_for_an_earlier_step_starts_nothing():
    driver = Driver("live")
    driver.press()
    driver.measure()
    driver.send(events.Pressed(step=1, moment=NOW))
    assert len(driver.engine.ledger.trials) == 1


MISHAPS = {
    "reject": lambda driver: driver.advance(rejected="frozen"),
    "interrupt": lambda driver: driver.send(events.Interrupted()),
    "pause": lambda driver: driver.send(events.Controlled(action="pause")),
    "crash": lambda driver: driver.open(),
    "end and resume": lambda driver: (driver.send(events.Controlled(action="end")), driver.open()),
    "dropout": lambda driver: [driver.send(events.Signal(receiving=receiving)) for receiving in (False, True)],
    "refit": lambda driver: [driver.send(event) for event in (events.Delayed(), events.Fitted(outcome=""))],
    "press": lambda driver: driver.press(),
    "marker": lambda driver: driver.send(events.Marked(concept="a", moment=NOW)),
}
STORIES = st.lists(st.tuples(st.integers(0, 25), st.sampled_from(sorted(MISHAPS))), max_size=20)


def live_through(driver, story):
    for steps, mishap in story:
        for _ in range(steps):
            driver.advance()
        MISHAPS[mishap](driver)


@given(STORIES, st.booleans(), st.integers(0, 4))
def test_whatever_happens_a_calibration_ends_with_each_anchor_once_in_each_block(story, vividness, viewing):
    settings = Settings().changed("calibration", blocks=3, viewing_blocks=viewing, vividness=vividness)
    driver = Driver("calibration", settings)
    if viewing > 2:  # so that short stories reach the pictures too
        driver.advance_to_viewing()
    live_through(driver, story)
    driver.advance_to("finished")
    assert sorted((began.block, began.cue) for began in driver.accepted()) == [(b, c) for b in range(3) for c in "abcd"]
    assert all(first.block <= second.block for first, second in pairwise(driver.accepted()))
    seen = sorted((began.block, began.cue, began.picture) for began in driver.accepted("see"))
    assert seen == [(3 + b, c, f"{c}-{1 + b % 2}") for b in range(viewing) for c in "abcd"]
    assert not any(trial.vividness for trial in driver.engine.ledger.trials if trial.began.purpose == "see")
    assert driver.state.progress.done == 4 * (3 + viewing)


def test_a_study_mixes_balanced_cued_trials_with_free_and_sham_ones_and_breaks():
    settings = Settings().changed("study", trials=60, cued_share=2 / 3, sham_share=0.2, trials_between_breaks=25)
    agenda = study_agenda(ANCHORS, settings, "a seed")
    trials = [task for task in agenda if task.counts]
    assert Counter(task.anchor and task.anchor.concept for task in trials) == {None: 20, **dict.fromkeys("abcd", 10)}
    assert Counter(task.kind for task in trials if task.sham) == {"cued": 8, "free": 4}
    assert not any(task.sham for task in trials[:4])
    assert [place for place, task in enumerate(agenda) if task.kind == "break"] == [26, 52]
    assert study_agenda(ANCHORS, settings, "a seed") == agenda != study_agenda(ANCHORS, settings, "another")


@given(STORIES, st.booleans())
def test_whatever_happens_each_trial_of_a_study_is_imagined_exactly_once(story, vividness):
    driver = Driver("study", Settings().changed("calibration", vividness=vividness))
    live_through(driver, story)
    driver.advance_to("finished")
    done = [trial for trial in driver.engine.ledger.trials if trial.accepted]
    planned = [task for task in driver.engine.plan.agenda if task.counts]
    assert Counter((t.began.cue, t.began.sham) for t in done) == Counter(
        (task.anchor and task.anchor.concept, task.sham) for task in planned
    )
    assert all(trial.first_attempt for trial in done)


@pytest.mark.parametrize("mode", ["calibration", "live", "study"])
@given(STORIES)
def test_the_log_alone_restores_the_state_and_the_ledger(mode, story):
    driver = Driver(mode, Settings().changed("calibration", blocks=2, viewing_blocks=3))
    live_through(driver, story)
    log = [events.EVENT.validate_json(event.model_dump_json()) for event in driver.log]
    again = Engine(driver.engine.plan, driver.settings)
    assert again.restore(log) == []
    assert view(again, simulated=True) == driver.state
    assert Ledger(log).trials == driver.engine.ledger.trials


def test_a_log_that_ends_between_a_press_and_its_trial_is_made_whole():
    driver = Driver("live")
    driver.press()
    assert Engine(driver.engine.plan, driver.settings).restore(driver.log[:-1]) == driver.log[-1:]


def test_practice_is_announced_and_a_missed_cue_is_shown_again():
    driver = Driver("calibration")
    cue = driver.advance_to("cue").cue
    assert driver.log[-1] == events.Pressed(step=driver.state.step - 1, moment=NOW)
    assert events.Instructed(text=prompt("practice", "en")) in driver.log
    assert driver.advance_to("ready").prompt == prompt("ready-practice", "en")
    assert driver.state.can_miss
    assert (driver.send(events.MissedCue()).phase, driver.state.cue) == ("cue", cue)
    driver.advance_to("imagine")
    assert driver.send(events.MissedCue()).phase == "imagine"


def test_a_skipped_trial_does_not_count_as_done_and_the_operator_can_fit_early():
    driver = Driver("calibration")
    driver.advance_to("cue", scored=True)
    assert driver.send(events.Controlled(action="skip")).progress.model_dump() == {"done": 0, "total": 11}
    while len(driver.accepted()) < 5 or driver.engine.phase != "imagine":
        driver.advance()
    assert driver.send(events.Controlled(action="fit")).progress.model_dump() == {"done": 5, "total": 5}
    assert driver.engine.awaits_fit
    assert driver.advance().phase == "finished"


def test_listening_can_be_left_and_a_failed_word_says_why():
    driver = Driver("live")
    driver.advance_to("cloud")
    listening = driver.send(events.Spoke(trial=0))
    assert (listening.undoable, listening.can_type) == (0, True)
    assert driver.send(events.Retracted(trial=0)).phase == "cloud"
    causes = ("unclear", "no-object", "typed", "no-speech")
    notices = [driver.send(events.Misheard(trial=0, reason="", cause=cause)).notice for cause in causes]
    assert len(set(filter(None, notices))) == 4
    assert "Type" in notices[2]
