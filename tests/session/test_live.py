import json
import shutil
import sys

import mne_bids
import numpy as np
import pylsl
import pytest
import pyxdf
import soundfile

from dreamwalking.acquisition.xdf.recovery import read_own
from dreamwalking.protocol import client
from dreamwalking.protocol.binary import Audio, Frame
from dreamwalking.session.engine.events import ModelChanged
from dreamwalking.session.offline.replay import replay, verified
from dreamwalking.session.store.blocked import blocked_pictures
from dreamwalking.session.store.participant import Participant
from dreamwalking.simulator.amplifier import Amplifier
from dreamwalking.tests.lab import CATALOGUE, CONCEPT, WORDS, calibrate, freeze, one_nan


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def reproduced(session, chunk_size=None):
    return list(verified(replay(session, session.manifest.settings, chunk_size=chunk_size)))


def test_words_turn_a_cloud_solid_or_dissolve_it(lab):
    calibrate()
    lab.live()
    state = lab.imagine("dog")
    assert (state.phase, state.simulated, state.guess.hypotheses[0].name) == ("cloud", True, "dog")
    assert (state.candidates.count, state.candidates.chance) == (4, 0.25)
    cloud = lab.scene.until("cloud").header
    assert sum(group.particles for group in cloud.groups) == 30_000
    assert cloud.groups[0].particles / 30_000 == pytest.approx(cloud.confidence, abs=0.03)
    lab.scene.until("picture", lambda _: state.guess.hypotheses[0].picture in lab.scene.pictures)

    assert lab.say("no, not that").notice.endswith("Type just its name.")
    assert lab.say("it was a dog").verdict.outcome == "solid"
    assert lab.scene.until("solid").header.picture == state.guess.hypotheses[0].picture

    outcomes = []
    for _ in range(3):
        lab.imagine("cup")
        outcomes.append(lab.say("chair").verdict)
    assert [verdict.outcome for verdict in outcomes] == ["dissolve", "dissolve", "given"]
    lab.scene.until("solid", lambda solid: solid.header.picture == outcomes[-1].picture)

    lab.imagine("apple")
    assert lab.say("a wheelbarrow").verdict.outcome == "dissolve"
    status = lab.operator.until("status", lambda status: "a wheelbarrow" in [row.word for row in status.trials])
    assert status.trials[0].outcome.startswith("wrong")
    assert (status.accuracy.hits, status.accuracy.trials) == (1, 3)
    assert [line["first_attempt"] for line in lab.end()] == [True, True, False, False, True]


def test_an_open_session_claims_kinds_and_follows_what_the_participant_is_told(lab, cli):
    calibrate(words=(*WORDS, "horse", "car", "banana", "hammer"))
    lab.run("live", "--no-realign")
    guess = lab.imagine("goat").guess
    assert (guess.claim.name, guess.claim.probability) == (guess.kind.name, guess.kind.probability)
    assert guess.confidence < 0.25 < guess.coherence
    pale = lab.scene.until("cloud")
    assert pale.header.groups[0].probability == guess.claim.probability
    colours = np.frombuffer(pale.payload[-90_000:], np.uint8).reshape(-1, 3)
    assert (colours[:, 2] > colours[:, 0]).all()

    verdict = lab.say("bison").verdict
    assert (verdict.outcome, verdict.right_kind) == ("given", True)
    lab.scene.until("cloud", lambda cloud: [group.picture for group in cloud.header.groups] == [verdict.picture])
    status = lab.operator.until("status", lambda status: status.claims)
    assert (status.claims.hits, status.claims.chance, status.claims.fixed) == (1, guess.claim.chance, False)
    assert (status.accuracy.hits, status.trials[0].guess) == (0, guess.claim.name)
    assert status.trials[0].outcome.startswith("right kind")

    lab.operator.send(client.Tell(told="these", words=("dog", "zorb")))
    lab.operator.until("status", lambda status: any("zorb" in problem for problem in status.problems))
    for told, words in (("mostly-anchors", ()), ("these", ("dog", "cup", "apple"))):
        before = lab.scene["state"].candidates
        lab.operator.send(client.Tell(told=told, words=words))
        lab.scene.until("state", lambda state, before=before: state.candidates != before)
        state = lab.imagine("cup")
        assert (state.guess.claim.name, state.guess.claim.chance) == ("a cup", pytest.approx(state.candidates.chance))
        lab.scene.send(client.Drop(step=state.step))
        lab.scene.after(state, "ready")
    live = lab.end()
    assert [line["chance"] for line in live] == pytest.approx([1 / len(CATALOGUE.ids), 0.1, 1 / 3], rel=0.01)
    assert [(line["first_attempt"], line["claim"]["right"]) for line in live] == [(True, True), *[(True, None)] * 2]
    again = lines(cli("replay", lab.session.id, "--verify", "--json"))
    assert [line["claim"]["name"] for line in again] == [line["claim"]["name"] for line in live]


def test_imagining_again_condenses_the_cloud_and_the_operator_can_block_and_correct(lab):
    calibrate(signal_uv=1.6, blocks=25)
    lab.brain.__init__(signal_uv=1.6)
    lab.live()
    guesses = [lab.imagine("dog").guess for _ in range(6)]
    assert [guess.repeats for guess in guesses] == [1, 2, 3, 4, 5, 6]
    assert guesses[-1].hypotheses[0].name == "dog"
    assert guesses[-1].confidence > 0.9

    picture = guesses[-1].hypotheses[0].picture
    lab.operator.send(client.Block(picture=picture))
    lab.scene.until("cloud", lambda cloud: picture not in [group.picture for group in cloud.header.groups])
    assert blocked_pictures() == {picture}
    blocked = lab.scene.until("state", lambda state: state.guess.hypotheses[0].picture != picture).guess
    assert [(h.name, h.probability) for h in blocked.hypotheses] == [
        (h.name, h.probability) for h in guesses[-1].hypotheses
    ]
    lab.operator.until("status", lambda status: [each.name for each in status.blocked] == ["dog"])
    lab.operator.send(client.Block(picture=picture, blocked=False))
    lab.scene.until("state", lambda state: state.guess == guesses[-1])
    assert not blocked_pictures()

    lab.say("cat")
    assert lab.imagine("cup").phase == "cloud"
    lab.scene.send(client.Correct(trial=5, text="chair"))  # no longer the scene's to change
    lab.operator.send(client.Correct(trial=5, text="dog"))
    lab.operator.send(client.Note(text="<b>sneezed</b>"))
    printed = {line["trial"]: line["truth"] for line in lab.end()}
    assert (
        [trial.truth for trial in lab.session.ledger().trials] == [*printed.values()] == [CONCEPT["dog"]] * 6 + [None]
    )
    assert [event.heard for event in lab.session.events() if event.type == "judged"] == ["cat", "dog"]
    (note,) = lab.operator.until("status", lambda status: status.notes).notes
    assert (note.text, note.at[:4]) == ("<b>sneezed</b>", lab.session.manifest.day[:4])
    assert len(reproduced(lab.session)) == 7


def test_a_word_typed_while_the_object_is_imagined_again_answers_both_imaginings(lab):
    calibrate()
    lab.live()
    first = lab.imagine("dog")
    with lab.lock:
        state = lab.press("dog")
        lab.operator.send(client.Word(trial=first.trial, text="dog"))
        lab.operator.until("status", lambda status: len(status.trials) == 2)
        lab.hurry(4.1)
    verdict = lab.scene.after(state, "verdict").verdict
    assert (verdict.trial, verdict.outcome) == (1, "solid")
    assert [(line["truth"], line["corrected"]) for line in lab.end()] == [(CONCEPT["dog"], False)] * 2


def test_without_a_signal_the_cloud_is_fog_and_the_console_says_why(lab):
    assert calibrate(signal_uv=0, noise_seed=3).model.score.advice == "no-signal"
    lab.live()
    guess = lab.imagine("dog").guess
    assert guess.confidence < 0.35 and guess.coherence < 0.15
    lab.operator.until("status", lambda status: any("No signal was established" in text for text in status.problems))


def test_bad_trials_are_rejected_with_their_reason_and_the_session_goes_on(lab):
    calibrate()
    lab.live()
    assert lab.imagine("dog", damage=freeze).notice
    assert lab.imagine("dog", damage=one_nan).notice

    with lab.lock:  # half a second goes missing
        state = lab.press("dog")
        lab.hurry(1)
        lab.amplifier.lose(0.5)
        lab.hurry(4)
    assert lab.scene.after(state).notice

    state = lab.press("dog")  # the headset's page is reloaded
    lab.scene.close()
    lab.scene = lab.connect("scene")
    assert lab.scene.after(state).phase == "ready"

    state = lab.press("dog")  # the sender dies, and returns
    lab.amplifier.close()
    status = lab.operator.until("status", lambda status: not status.stream.receiving)
    assert any("resume" in problem for problem in status.problems)
    assert lab.scene.after(state).action is None
    lab.amplifier = Amplifier(lab.brain, lab.amplifier.source_id)
    lab.amplifier.keep_sending()
    lab.scene.until("state", lambda state: state.action)
    assert lab.imagine("dog").guess.hypotheses[0].name == "dog"

    lab.brain.damage = lambda samples: samples[60].fill(0)  # an electrode comes off
    assert lab.imagine("dog").guess.hypotheses[0].name == "dog"
    status = lab.operator.until("status", lambda status: status.channels[60].excluded)
    assert any("so it is left out" in problem for problem in status.problems)
    lab.operator.send(client.Exclude(channel=status.channels[60].name, excluded=False))
    lab.operator.until("status", lambda new: not any("so it is left out" in problem for problem in new.problems))

    results = lab.end()
    reasons = [result["rejected"] for result in results]
    assert all(reasons[:5]) and len(set(reasons[:5])) == 5, reasons
    assert [result["mask"] for result in results[5:]] == [[], [status.channels[60].name]]
    assert [bool(result.ranking) for result in reproduced(lab.session, 7)] == [False] * 5 + [True] * 2


def test_a_press_on_a_clock_that_is_off_lands_on_its_sample_and_is_published(lab):
    calibrate()
    lab.live(toml="clock.display_lag_s = 0.25", clock=lambda: pylsl.local_clock() + 1_400_000)
    (published,) = pylsl.resolve_byprop("source_id", f"dreamwalking-{lab.session.manifest.day}", timeout=20)
    inlet = pylsl.StreamInlet(published)
    inlet.open_stream(20)
    lab.operator.until("status", lambda status: status.clocks and status.clocks[0].uncertainty_ms < 3)
    state, pressed_s = lab.scene["state"], pylsl.local_clock()
    lab.scene.send(client.Press(step=state.step, time_s=pressed_s + 1_400_000))
    assert inlet.pull_sample(20) == (["imagine"], pytest.approx(pressed_s + 0.25, abs=0.004))
    lab.hurry(4.5)
    lab.scene.after(state, "cloud")
    lab.end()
    (trial,) = lab.session.ledger().trials
    assert 0 < trial.began.onset.uncertainty_s < 0.004
    stamps_s = read_own(lab.session.eeg_path(1))[1].stamps_s
    assert stamps_s[trial.measured.start] == pytest.approx(pressed_s + 0.25, abs=1 / 128)


def test_a_session_replays_exactly_whatever_has_happened_since(lab, cli, home, tmp_path):
    calibrate()
    lab.live()
    for word in ("dog", "cup", "apple"):
        lab.imagine(word)
        lab.say(word)
    live, session = lab.end(), lab.session
    calibrate(noise_seed=5)
    before = contents(home / "participants")

    again = lines(cli("replay", session.id, "--verify", "--json"))
    assert [(line["ranking"], line["model"]) for line in again] == [(line["ranking"], line["model"]) for line in live]
    assert [line["confidence"] for line in again] == pytest.approx([line["confidence"] for line in live])
    assert reproduced(session, 1) == reproduced(session, 7) == reproduced(session, 1200)

    (tmp_path / "what-if.toml").write_text('[decoder]\nrecipe = "plain"\nwindow_s = [1, 3]')
    other = lines(cli("replay", session.folder, "--config", tmp_path / "what-if.toml", "--json"))
    assert [(line["start"] - 128, line["stop"] + 128) for line in other] == [(x["start"], x["stop"]) for x in live]
    assert other[0]["model"] != live[0]["model"]
    assert contents(home / "participants") == before

    copy = shutil.copytree(session.folder, tmp_path / "copy")
    log = (copy / "log.jsonl").read_text()
    (copy / "log.jsonl").write_text(log.replace(f'"confidence":{live[1]["confidence"]}', '"confidence":0.5'))
    assert "first at trial 1. Its confidence was 0.5," in cli("replay", copy, "--verify", fails=True).stderr

    cli("export", session.id, "--out", tmp_path / "bids")
    (path,) = mne_bids.find_matching_paths(tmp_path / "bids", extensions=".vhdr")
    raw = mne_bids.read_raw_bids(path, verbose="error")
    np.testing.assert_allclose(raw.get_data() * 1e6, read_own(session.eeg_path(1))[1].samples.T, atol=1e-3)
    assert list(raw.annotations.description) == [f"free/{line['truth']}" for line in live]
    assert (raw.annotations.onset * 128).round().tolist() == [line["start"] for line in live]


def test_a_limit_counts_objects_and_leaves_the_last_verdict_in_view_and_the_audience_can_watch_it_again(lab, start):
    calibrate()
    lab.live("--trials", 1)
    guess = lab.imagine("cup").guess
    assert lab.say("guitar").verdict.outcome == "dissolve"
    lab.imagine("guitar")
    lab.say("guitar")
    assert [line["first_attempt"] for line in lab.finish()] == [True, False]
    assert lab.scene.until("state", lambda state: state.phase == "finished").verdict.outcome == "solid"
    manifest = json.loads((path := next(lab.session.folder.glob("*.json"))).read_text())
    touch = [sys.executable, "-c", f"open({str(path.with_name('ran'))!r}, 'w')", "{picture}", "{mesh}"]
    manifest["settings"]["mesh"] |= {"backend": "command", "command": touch}
    path.write_text(json.dumps(manifest))
    showing = start("replay", lab.session.id, "--show", "--speed", 4, "--json", "--config", lab.config())
    lab.facts = json.loads(showing.stdout.readline())
    scene = lab.connect("audience")
    state = scene.until("state", lambda state: state.verdict)
    assert (state.mode, state.action, state.guess) == ("replay", None, guess)
    assert scene.until("solid").header.trial == 1
    assert "end of the replay" in scene.until("state", lambda state: state.phase == "finished").prompt
    assert showing.wait(60) == 0
    assert not path.with_name("ran").exists()


def test_a_killed_session_opens_and_goes_on(lab, cli):
    calibrate()
    lab.live()
    lab.imagine("dog")
    assert "in use" in cli("live", "--participant", "P01", fails=True).stderr
    lab.press("dog")
    lab.process.kill()
    lab.process.wait()
    for name, torn in (("log.jsonl", b'{"type":"meas'), ("eeg-1.xdf", b"\x04\xff\x00")):
        with (lab.session.folder / name).open("ab") as file:
            file.write(torn)
    assert [result.rejected for result in reproduced(lab.session)] == [None, "The program stopped."]

    first = lab.session.id
    lab.run("live", "--resume")
    assert lab.imagine("cup").guess.repeats == 1
    lab.end()
    assert lab.session.id == first
    assert [result.ranking[:1] for result in reproduced(lab.session)] == [(CONCEPT["dog"],), (), (CONCEPT["cup"],)]
    for part in (1, 2):
        streams, _ = pyxdf.load_xdf(lab.session.eeg_path(part))
        assert ["imagine"] in streams[1]["time_series"]


def test_a_spoken_word_is_learnt_survives_a_restart_and_can_be_taken_back(lab, cli, shared):
    def changes(count):
        lab.operator.until("status", lambda _: len(lab.session.ledger().models) >= count)
        return lab.session.ledger().models

    start = calibrate().model.identity
    lab.run("live", "--no-realign", toml="speech.enabled = true\nadaptation.enabled = true")
    state = before = lab.imagine("house")
    samples, rate_hz = soundfile.read(min((shared / "data/speech/speech-commands/house").glob("*.wav")), dtype="int16")
    for _ in range(6):  # on a busy machine Whisper may still be loading, and the word is asked for again
        for index, piece in enumerate(np.array_split(samples, 3)):
            header = Audio(trial=before.trial, rate_hz=rate_hz, samples=len(piece), first=index == 0, last=index == 2)
            lab.scene.send(Frame(header, piece.tobytes()))
        if (state := lab.scene.after(state, "verdict", "cloud")).verdict:
            break
    assert state.verdict.sense.startswith("house")
    learnt = changes(2)[-1]
    assert (len(learnt.spec.words), learnt.identity != start) == (1, True)

    lab.imagine("house")
    lab.say("chair")
    changes(3)
    lab.scene.send(client.Correct(trial=lab.scene["state"].undoable, text=None))
    undone = changes(4)[-1]
    assert (undone.spec, undone.identity) == (learnt.spec, learnt.identity)
    assert lab.scene["state"].phase == "cloud"
    *printed, taken_back = lab.end()
    assert [line["model"] for line in printed] == [start, learnt.identity]
    assert (taken_back["trial"], taken_back["truth"], taken_back["corrected"]) == (1, None, True)
    assert not list(lab.session.folder.glob("*.wav"))
    assert len(list(Participant("P01").folder.rglob("word-*"))) == 1
    assert "from refitted models" in cli("replay", lab.session.id, "--refit").stderr

    lab.run("live", "--no-realign", toml="adaptation.enabled = true")
    assert [event.identity for event in lab.session.events() if isinstance(event, ModelChanged)] == [learnt.identity]
