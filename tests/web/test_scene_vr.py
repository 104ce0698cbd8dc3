"""The scene in an emulated Quest 3."""

import pytest

from dreamwalking.protocol.state import Verdict


@pytest.fixture(scope="module")
def browser(launch):
    return launch("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream")


@pytest.fixture
def quest(script, view):
    step = script.state("ready", action="imagine", prompt="Imagine an object.")
    quest = view(script.server.link("scene"), quest=True)
    quest.shows(step)
    quest.enter_vr()
    return quest


def lettered(quest):
    return " ".join(quest.page.evaluate("probe.lettered.splice(0)"))


def test_the_frame_that_sees_the_button_is_black_and_stamped_with_its_display_time(script, quest):
    assert "Imagine an object. A/X: Imagine SIMULATED" in lettered(quest)
    quest.tap("left", "x")
    press = script.next("press").message
    frames = quest.page.evaluate("probe.frames")
    first = [frame.get("xDown") for frame in frames].index(True)
    assert frames[first - 1]["draws"]
    assert not frames[first]["draws"]
    assert press.time_s == pytest.approx(frames[first]["predicted_s"], abs=1e-6)
    assert press.timed_by == "prediction"
    assert quest.pixels().max() == 0

    quest.shows(script.state("imagine"))
    quest.page.evaluate("quest.updateVisibilityState('visible-blurred')")
    script.next("interrupt")
    quest.page.evaluate("quest.updateVisibilityState('visible')")

    quest.shows(script.state("rating", trial=0, prompt="How vivid?"))
    for lean in (1, 0, 1, 0):
        quest.page.evaluate(f"quest.controllers.right.updateAxes('thumbstick', {lean}, 0)")
        quest.frames()
    quest.tap("right", "a")
    assert script.next("rate").message.vividness == 4


def test_a_prediction_on_another_clock_is_not_believed_a_hand_presses_nothing_and_the_patch_is_alone(script, quest):
    for ahead_ms in (5000, -5000, "NaN"):
        quest.page.evaluate(f"probe.predictAhead_ms = {ahead_ms}")
        quest.shows(step := script.state("ready", action="imagine"))
        shown = quest.sent("shown")[-1]
        frame = quest.page.evaluate(f"probe.frames[{shown['frame']}]")
        assert (shown["step"], shown["timed_by"]) == (step, "frame")
        assert frame["start_s"] <= shown["time_s"] <= frame["end_s"]

    quest.page.evaluate("probe.predictAhead_ms = 30")
    hand = "Object.defineProperty(quest.controllers.right.inputSource, 'profiles', { value: ['oculus-hand'] })"
    quest.page.evaluate(f"void {hand}")
    quest.tap("right", "a")
    assert not quest.sent("press")

    quest.shows(script.state("waiting", patch=False))
    assert quest.pixels().max() == 0
    quest.shows(script.state("waiting", patch=True))
    frames, first = quest.page.evaluate("probe.frames"), quest.sent("shown")[-1]["frame"]
    assert (len(frames[first - 1]["draws"]), len(frames[first]["draws"])) == (0, 2)
    lit = quest.pixels()
    assert (lit[160, [120, 360]] == 255).all() and lit.mean() == pytest.approx(255 / 4, rel=0.05)


def test_speech_is_sent_only_while_held_and_the_verdict_is_drawn_within_budget(script, quest):
    assert quest.page.evaluate("probe.asked") == ["microphone", "vr"]
    guess = script.guess(5, tomato=0.7, broccoli=0.2)
    script.cloud(guess)
    script.pictures("tomato")
    quest.shows(script.state("cloud", guess=guess, trial=5, can_speak=True))
    assert not quest.sent("audio")

    quest.hold("left", "y", 1)
    pieces = [script.next("audio").message.header for _ in range(3)]
    quest.hold("left", "y", 0)
    while not pieces[-1].last:
        pieces.append(script.next("audio").message.header)
    assert [piece.first for piece in pieces] == [True] + [False] * (len(pieces) - 1)
    assert all(piece.trial == 5 and piece.samples >= piece.rate_hz / 10 for piece in pieces[:-1])

    script.solid(5, "tomato")
    verdict = Verdict(trial=5, outcome="solid", heard="a tomato", sense="a red fruit", picture="tomato")
    quest.shows(script.state("verdict", guess=guess, trial=5, verdict=verdict, undoable=5))
    quest.until("probe.binaries === 3")
    quest.skip(5)
    words = lettered(quest)
    assert "Right “a tomato” a red fruit" in words
    assert "[picture] Best guess a tomato 70%" in words
    frames = quest.page.evaluate("probe.frames")
    calls = max(len(frame["draws"]) for frame in frames)
    print(f"{calls} draw calls for both eyes")
    assert calls < 30
    assert frames[-1]["draws"].count({"points": True, "count": 30_000}) == 2, "once for each eye"
    assert frames[-1]["uploads"] == 0

    quest.page.evaluate("quest.controllers.right.updateButtonValue('thumbstick', 1)")
    assert script.next("correct").message.trial == 5
    assert len(quest.sent("audio")) == len(pieces)

    quest.page.evaluate("quest.activeSession.end()")
    quest.until("!probe.frames.at(-1).predicted_s && probe.frames.at(-1).draws.length")
    assert quest.world()[:, :, 0].max() > 150
