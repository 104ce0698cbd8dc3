import json

from dreamwalking.acquisition.readers import read_recording
from dreamwalking.protocol import client
from dreamwalking.session.store.participant import Participant
from dreamwalking.tests.lab import CATALOGUE, CONCEPT, WORDS, calibrate, freeze

SHORT = """
calibration.blocks = 5
calibration.rest_open_s = 20
calibration.rest_closed_s = 10
"""


def follow(lab, until, damage=None):
    """Do as the scene says, until the state meets the condition."""
    cue = None
    while not until(state := lab.scene.until("state", lambda s: s.action or s.duration_s or until(s))):
        cue = state.cue or cue
        if state.duration_s:
            lab.sit_through()
        elif state.action == "continue":
            lab.press()
        else:
            lab.imagine(cue, damage)
    return state


def viewed(lab):
    return [task.anchor.pictures[0] for task in lab.session.manifest.plan.agenda if task.kind == "see"]


def test_a_calibration_survives_a_bad_trial_a_pause_and_a_crash_and_learns_nothing_from_viewing(lab):
    def done(count):
        return lambda state: state.phase == "cue" and state.progress.done == count

    lab.run("calibrate", "--anchors", ",".join(WORDS), toml=SHORT)
    preview = follow(lab, lambda state: state.phase == "preview")
    lab.scene.until("picture", lambda _: preview.pictures[0] in lab.scene.pictures)
    follow(lab, done(2))
    assert follow(lab, lambda state: state.notice, damage=freeze).progress.done == 2

    state = follow(lab, lambda state: state.can_miss)
    lab.scene.close()  # the page is reloaded at "imagine it"
    lab.scene = lab.connect("scene")
    assert lab.scene.after(state).cue

    state = follow(lab, done(5))
    lab.operator.send(client.Control(action="pause"))
    state = lab.scene.after(state, "paused")
    lab.operator.send(client.Control(action="start"))
    lab.scene.after(state, "cue")

    follow(lab, done(9))
    lab.process.kill()
    lab.process.wait()
    lab.run("calibrate", "--resume")
    assert lab.scene["state"].progress.done == 9
    follow(lab, lambda state: state.phase in ("fitting", "finished"))

    (result,) = lab.finish()
    assert (result["trials"], result["advice"], result["simulated"]) == (20, "ready", True)
    assert result["chance"] == 0.25 < result["low"] <= result["accuracy"] <= result["high"]
    trials = lab.session.ledger().trials
    assert trials[1].measured.alpha_ratio > 2
    cued = [trial.began for trial in trials if trial.began.cue]
    assert min(began.onset.time_s - began.cue_onset.time_s for began in cued) >= 1 + 1.5

    lab.run("calibrate", "--more", toml=SHORT.replace("blocks = 5", "blocks = 2\ncalibration.viewing_blocks = 1"))
    follow(lab, lambda state: state.phase == "gap" and state.progress.done == 4)
    sent_ahead = lab.scene.until("picture", lambda frame: frame.header.key == viewed(lab)[0]).header.key
    state = lab.sit_through()
    assert (state.phase, state.cue, state.pictures) == ("preview", None, (sent_ahead,))
    lab.brain.damage = freeze
    assert lab.sit_through().progress.done == 4
    lab.brain.damage = None
    follow(lab, done(8))
    lab.operator.until("status", lambda status: status.trials and status.trials[0].outcome.startswith("see"))
    assert follow(lab, lambda state: state.phase in ("fitting", "finished")).progress.done == 12
    assert lab.finish()[0]["trials"] == 28
    assert Participant("P01").calibration_numbers() == [1, 2]
    seen = [trial for trial in lab.session.ledger().trials if trial.began.purpose == "see"]
    assert [trial.accepted for trial in seen] == [False, True, True, True, True]
    assert all(CATALOGUE.concept_of(CATALOGUE.photo_with_key(t.began.picture)) == t.began.cue for t in seen)
    marks = read_recording(lab.session.eeg_path(1), lab.session.manifest.settings.channels).events
    marks = [mark for mark in marks if mark.name.startswith("see/")]
    assert [mark.name for mark in marks] == [f"see/{trial.began.cue}" for trial in seen]
    assert all(abs(mark.sample - trial.measured.start) <= 1 for mark, trial in zip(marks, seen, strict=True))


def test_the_score_grows_block_by_block_and_who_stops_before_it_is_enough_is_not_told_ready(lab):
    """Eight blocks of two can win at most 119 times the stake, however strong the signal."""
    lab.run("calibrate", "--anchors", "dog,cup", toml=SHORT.replace("= 5", "= 12\ncalibration.practice_trials = 0"))
    follow(lab, lambda state: state.phase == "cue" and state.progress.done == 20)
    running = lab.operator.until("status", lambda status: len(status.running_score.scores) == 9).running_score
    assert [score.trials for score in running.scores] == list(range(4, 21, 2))
    assert running.scores[-1].hits >= 18 and not running.enough
    lab.operator.send(client.Control(action="fit"))
    (result,) = lab.finish()
    assert (result["advice"], result["trials"]) == ("record-more", 20)
    assert "stopped before there were enough" in result["reason"]


def test_a_returning_participant_rests_for_a_minute_once_a_day(lab):
    first = calibrate().model
    lab.run("live", "--candidates", "anchors")
    assert follow(lab, lambda state: state.phase == "rest-open").duration_s == 60
    follow(lab, lambda state: state.phase == "ready")
    assert lab.imagine("apple").guess.hypotheses[0].concept == CONCEPT["apple"]
    (result,) = lab.end()
    aligned = lab.session.model(result["model"])
    assert (aligned.day, aligned.anchors) == (lab.session.manifest.day, first.anchors)

    lab.run("live")
    assert (lab.scene["state"].phase, lab.session.manifest.model) == ("ready", aligned.identity)


def test_the_demo_runs_by_itself_and_verifies(cli):
    calibration, facts, *trials = map(
        json.loads, cli("demo", "--headless", "--trials", 10, "--candidates", "anchors", "--json").stdout.splitlines()
    )
    assert (calibration["advice"], calibration["simulated"]) == ("ready", True)
    assert sum(trial["first_attempt"] for trial in trials) == 10
    assert sum(trial["ranking"][0] == trial["truth"] for trial in trials) >= 4  # chance would give one
    assert all(trial["simulated"] for trial in trials)
    assert "decisions are reproduced" in cli("replay", facts["session"], "--verify").stderr
