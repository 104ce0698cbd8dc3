"""The scene on a monitor, driven through the real server."""

import pytest
from playwright.sync_api import expect
from pylsl import local_clock

from dreamwalking.protocol.state import Candidates, Demo, Kind, Option, Progress, Verdict

MARKUP = "<img src=x onerror=alert(1)><b>né"

# Playwright's own calls count as a touch, so the browser's rule for a freshly loaded page is put back.
SILENT_UNTIL_A_KEY = """
let touched = false;
addEventListener("keydown", () => (touched = true), true);
Object.defineProperty(AudioContext.prototype, "state", { get: () => (touched ? "running" : "suspended") });
"""
BE_REFUSED = """probe.socket.send('{"type": "nonsense"}')"""


def test_space_turns_the_next_frame_black_for_the_whole_blackout_even_on_a_clock_weeks_old(script, view):
    ready = script.state("ready", action="imagine", prompt="Imagine an object.")
    scene = view(script.server.link("scene"), scripts=["probe.skip(1_400_000)"])
    scene.shows(ready)
    script.next("shown")

    before_s = local_clock()
    scene.page.keyboard.press("Space")
    press = script.next("press")
    assert before_s - press.stamp.uncertainty_s <= press.stamp.time_s <= local_clock() + press.stamp.uncertainty_s
    scene.shows(script.state("imagine"))
    frames, first = scene.page.evaluate("[probe.frames, probe.keyBeforeFrame]")
    assert frames[first - 1]["draws"]
    assert not frames[first]["draws"]
    assert 1_400_000 < frames[first]["start_s"] <= press.message.time_s <= frames[first]["end_s"]

    early = script.state("cloud", guess=script.guess(0, tomato=0.9), trial=0, action="imagine", can_type=True)
    scene.page.keyboard.press("Space")
    scene.skip(400)
    assert scene.pixels().max() == 0
    assert not any(frame["draws"] for frame in scene.page.evaluate("probe.frames")[first:])
    assert (len(scene.sent("press")), scene.page.evaluate("probe.tones")) == (1, 0)
    assert early not in [message["step"] for message in scene.sent("shown")]

    scene.skip(200)
    scene.shows(early)
    assert scene.page.evaluate("probe.tones") == 1
    assert scene.pixels().max() > 0


def test_the_light_returns_when_a_press_is_refused_ignored_or_interrupted(script, view):
    ready = script.state("ready", action="imagine")
    scene = view(script.server.link("scene"))
    scene.shows(ready)

    def interrupted():
        scene.shows(script.state("imagine"))
        before = len(scene.sent("interrupt"))
        scene.page.evaluate("dispatchEvent(new Event('blur'))")
        assert len(scene.sent("interrupt")) > before
        script.state("ready", action="imagine", notice="Try again.")

    for setback, notice in [
        (lambda: scene.page.evaluate(BE_REFUSED), "That press did not reach the session"),
        (lambda: scene.skip(601), "That press did not reach the session"),
        (interrupted, "Try again."),
    ]:
        presses = len(scene.sent("press"))
        scene.page.keyboard.press("Space")
        scene.until(f"probe.sent.filter(message => message.type === 'press').length > {presses}")
        setback()
        scene.until("probe.frames.at(-1).draws.length")
        expect(scene.page.locator("#main")).to_contain_text(notice)


def test_a_step_is_reported_again_after_a_sleep_or_a_lost_connection(script, view):
    step = script.state("cue", cue="tomato", duration_s=1)
    scene = view(script.server.link("scene"))
    first = script.next("shown")
    scene.skip(3)
    scene.until(f"probe.pongs > {scene.page.evaluate('probe.pongs')}")
    scene.page.evaluate(BE_REFUSED)
    again = script.next("shown")
    assert (first.message.step, again.message.step) == (step, step)
    assert again.stamp.time_s <= local_clock() + again.stamp.uncertainty_s

    scene.page.evaluate("probe.socket.close()")
    while (again := script.next("shown")).client == first.client:
        pass
    assert again.message.step == step


def test_calibration_shows_each_step_and_nothing_more(script, view):
    scene = view(script.server.link("scene"))
    page, main = scene.page, scene.page.locator("#main")

    def show(phase, **fields):
        step = script.state(phase, mode="calibration", progress=Progress(done=3, total=60), **fields)
        scene.shows(step)
        return step

    step = show("instruction", prompt="Keep still.", action="continue")
    expect(main).to_have_text("Keep still.3 of 60")
    page.keyboard.press("Space")
    assert script.next("press").message.step == step

    show("rest-open", duration_s=30)
    expect(page.locator("#mark")).to_have_text("SIMULATED")
    rows, columns = scene.pixels(style="#mark { display: none }").any(axis=2).nonzero()
    assert (rows.mean(), columns.mean()) == pytest.approx((160, 240), abs=2)
    assert max(rows.max() - rows.min(), columns.max() - columns.min()) < 20

    show("rest-closed", duration_s=30, prompt="Eyes closed.")
    assert page.evaluate("probe.tones") == 0
    script.pictures("tomato", "broccoli")
    show("preview", duration_s=3, cue="tomato", pictures=("tomato", "broccoli"))
    assert page.evaluate("probe.tones") == 1
    expect(main.locator("img")).to_have_count(2)
    show("cue", duration_s=1, cue="tomato")
    expect(main).to_have_text("tomato")
    expect(main.locator("img")).to_have_count(0)
    show("gap", duration_s=2)
    assert page.locator("#overlay").inner_text().strip() == "SIMULATED"

    show("imagine")
    assert scene.pixels().max() == 0
    show("rating", trial=7, prompt="How vivid?")
    assert page.evaluate("probe.tones") == 2
    page.keyboard.press("4")
    main.get_by_role("button", name="2").click()
    ratings = [script.next("rate").message for _ in range(2)]
    assert [(rating.trial, rating.vividness) for rating in ratings] == [(7, 4), (7, 2)]


def test_a_page_that_cannot_sound_the_tone_holds_the_rest_back_and_a_missed_cue_can_be_asked_for(script, view):
    step = script.state("rest-closed", mode="calibration", duration_s=30, prompt="Eyes closed.")
    scene = view(script.server.link("scene"), scripts=[SILENT_UNTIL_A_KEY])
    expect(scene.page.locator("#main")).to_contain_text("so that the tone can sound")
    assert not scene.sent("shown")
    scene.page.keyboard.press("a")
    scene.shows(step)
    scene.shows(step := script.state("ready", mode="calibration", action="imagine", can_miss=True))
    assert scene.page.evaluate("probe.tones") == 1
    scene.page.get_by_role("button", name="I missed the word").click()
    assert script.next("missed").message.step == step


def test_in_a_small_window_no_panel_covers_the_cloud_or_a_button(script, view):
    demo = Demo(options=[Option(concept=name, name=name) for name in "abcdefghij"], chosen="a", autoplay=False)
    offered = {"action": "imagine", "can_type": True, "can_speak": True, "can_drop": True, "demo": demo}
    step = script.state("cloud", trial=0, guess=script.guess(0, tomato=0.7, broccoli=0.2), prompt="Say it.", **offered)
    scene = view(script.server.link("scene"))
    scene.shows(step)
    for width, height in ((360, 640), (480, 320), (640, 480), (700, 500), (800, 450), (1024, 600)):
        scene.page.set_viewport_size({"width": width, "height": height})
        boxes = [part.bounding_box() for part in scene.page.locator("#controls > :visible").all()]
        boxes.append({"x": width / 2 - height / 6, "y": height / 4, "width": height / 3, "height": height / 3})
        for panel in (each.bounding_box() for each in scene.page.locator(".glass:visible").all()):
            assert not any(overlap(panel, box) for box in boxes), (width, height)
    scene.page.set_viewport_size({"width": 360, "height": 640})
    verdict = Verdict(trial=0, outcome="dissolve", heard="a", sense="", picture=None)
    script.state("verdict", trial=0, verdict=verdict, action="imagine", demo=demo)
    expect(scene.page.get_by_role("button", name="b", exact=True)).to_be_visible()


def overlap(a, b):
    return all(a[at] < b[at] + b[size] and b[at] < a[at] + a[size] for at, size in (("x", "width"), ("y", "height")))


def test_a_viewing_trial_is_reported_in_the_first_frame_that_has_its_picture(script, view):
    usual = {"mode": "calibration", "progress": Progress(done=3, total=60), "duration_s": 4}
    scene = view(script.server.link("scene"))
    scene.shows(script.state("gap", **usual))
    scene.page.evaluate("""() => {
        const main = document.getElementById("main");
        new MutationObserver(() => {
            // This runs as the frame ends, when the probe has counted it.
            if (main.querySelector("img")?.complete) probe.pictured ??= probe.frames.length - 1;
        }).observe(main, { childList: true });
    }""")
    step = script.state("preview", pictures=("tomato",), **usual)
    scene.until("document.body.dataset.phase === 'preview'")
    scene.frames()
    assert scene.sent("shown")[-1]["step"] < step

    script.pictures("tomato")
    scene.shows(step)
    assert scene.sent("shown")[-1]["frame"] == scene.page.evaluate("probe.pictured")
    assert scene.page.locator("#overlay").inner_text().strip() == "SIMULATED"
    red, green, _ = scene.pixels()[180, 240]
    assert red > 2 * green > 0


def test_a_word_is_typed_judged_and_undone_and_a_reload_picks_up_where_it_was(script, view):
    guess = script.guess(3, tomato=0.6, broccoli=0.3)
    kind = Kind(name="a vegetable", probability=0.999)
    claim = guess.claim.model_copy(update=kind.model_dump() | {"example": "a tomato"})
    guess = guess.model_copy(update={"kind": kind, "claim": claim, "repeats": 2})
    candidates = Candidates(count=4, chance=0.25, names=("tomato", "broccoli", "dog", MARKUP))
    usual = {"trial": 3, "guess": guess, "candidates": candidates, "action": "imagine"}
    script.pictures("tomato")
    step = script.state("cloud", can_type=True, can_speak=True, can_drop=True, **usual)
    scene = view(script.server.link("scene"), size=(640, 440))
    page = scene.page
    page.reload()
    assert "token" not in page.url
    expect(page.locator("#card .faded img")).to_be_visible()
    for line in ["Only an example", "a vegetable>99%25% without EEG", "broccoli30%", "2 imaginings", MARKUP]:
        expect(page.locator("#card")).to_contain_text(line)

    expect(page.locator("#main")).to_contain_text("A vegetable, >99%Perhaps a tomato")
    page.keyboard.press("Escape")
    assert script.next("drop").message.step == step

    expect(page.get_by_label("Type the word")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#main")).to_contain_text("The microphone is not available")
    page.keyboard.type("a bell pepper\n")
    word = script.next("word").message
    assert (word.trial, word.text) == (3, "a bell pepper")
    assert not scene.sent("press")

    headings = {"solid": "Right", "dissolve": "Wrong", "given": "Given, not decoded", "unknown": "Unknown"}
    for outcome, heading in headings.items():
        verdict = Verdict(trial=3, outcome=outcome, heard=MARKUP, sense="a mild pepper", picture=None)
        script.state("verdict", verdict=verdict, undoable=3, **usual)
        expect(page.locator("#main")).to_contain_text(heading)
        expect(page.locator("#main")).to_contain_text(f"“{MARKUP}”a mild pepper")
    script.state("verdict", verdict=verdict.model_copy(update={"right_kind": True}), undoable=3, **usual)
    expect(page.locator("#main")).to_contain_text("Right kind")
    page.get_by_role("button", name="Undo the word").click()
    correction = script.next("correct").message
    assert (correction.trial, correction.text) == (3, None)


def test_a_visitor_chooses_and_is_offered_the_word_that_was_imagined(script, view):
    options = (Option(concept="n1", name="tomato"), Option(concept="n2", name="broccoli"))
    script.state("ready", action="imagine", demo=Demo(options=options, chosen="n1", autoplay=False))
    scene = view(script.server.link("scene"))
    page = scene.page
    page.get_by_role("button", name="broccoli").click()
    assert script.next("choose").message.concept == "n2"
    page.get_by_label("Only these objects").click()
    assert script.next("choose").message.anchors_only
    page.get_by_label("Anything").press_sequentially("a red fox\n")
    assert script.next("choose").message.text == "a red fox"
    page.keyboard.press("Space")
    script.next("press")
    scene.shows(script.state("imagine"))
    scene.skip(601)

    for chosen in ("n2", "n1"):
        demo = Demo(options=options, chosen=chosen, autoplay=False)
        scene.shows(script.state("cloud", trial=0, guess=script.guess(0, tomato=0.5), can_type=True, demo=demo))
    page.get_by_role("button", name="Say “broccoli”").click()
    assert script.next("word").message.text == "broccoli"
    scene.shows(script.state("ready", demo=demo))
    page.get_by_label("Run by itself").click()
    assert script.next("choose").message.autoplay


def test_a_stale_link_over_plain_http_says_what_is_wrong_and_can_pair(script, view):
    script.state("ready", prompt="Imagine an object.", mode="replay", simulated=False)
    page = view(f"http://laptop.test:{script.server.port}/#token=stale").page
    expect(page.locator("#main")).to_contain_text("not from the running session")
    expect(page.locator("#vr-advice")).to_contain_text(f"adb reverse tcp:{script.server.port}")

    code = script.server.pairing_code()
    page.get_by_label("pairing code").fill(f"{(int(code) + 1) % 10**6:06}")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("code")
    page.keyboard.type(f"{code[:3]} {code[3:]}\n")
    expect(page.locator("#main")).to_have_text("Imagine an object.")
    expect(page.locator("#pairing")).to_be_hidden()
    expect(page.locator("#mark")).to_have_text("REPLAY")
