"""The console in Chromium, against the real server with scripted messages."""

import io
import queue
import re

import httpx
import pytest
from PIL import Image
from playwright.sync_api import expect

from dreamwalking.configs.server_settings import ServerSettings
from dreamwalking.protocol.binary import Frame, Picture
from dreamwalking.protocol.client import Block, Control, Correct, Exclude, Note, Word
from dreamwalking.protocol.state import Guess, Hypothesis, Progress, State, Verdict
from dreamwalking.protocol.status import Accuracy, Channel, Clock, Stage, Status, Stream, Traces, TrialRow
from dreamwalking.server.headsets import Headsets
from dreamwalking.server.server import Server

MARKUP = "<img src=x><b>&amp;"
GUESS = Guess(
    trial=7,
    hypotheses=(
        Hypothesis(concept="n1", name="dog", probability=0.62, picture="dog-1"),
        Hypothesis(concept="n2", name=MARKUP, probability=0.034, picture="cat-1"),
    ),
    confidence=0.62,
    coherence=0.5,
    kind=None,
    repeats=1,
)


def state(**changes):
    cloud = {"phase": "cloud", "prompt": "Say the word.", "trial": 7, "can_type": True, "guess": GUESS}
    return State(**{"step": 1, "mode": "live", "simulated": True, "blackout_s": 4} | cloud | changes)


def channel(name, x, y, problem=None, excluded=False):
    advice = "Add gel." if problem else ""
    return Channel(name=name, x=x, y=y, problem=problem, advice=advice, rms_uv=9, impedance_kohm=4, excluded=excluded)


def status(**changes):
    values = {
        "participant": "P01",
        "session": MARKUP,
        "stream": Stream(
            name="cap", receiving=True, nominal_rate_hz=500, effective_rate_hz=499.83, recorded_s=75, gaps=0
        ),
        "clocks": (Clock(uncertainty_ms=1.4, drift_ppm=12),),
        "channels": (
            channel("Fz", 0, 0.4),
            channel("Oz", 0, -0.8, "flat"),
            channel("T7", -0.8, 0, excluded=True),
            channel(MARKUP, None, None),
        ),
        "accuracy": Accuracy(hits=12, trials=30, chance=0.1, low=0.23, high=0.59),
        "stages": (Stage(name="decode", latest_ms=3.21, p95_ms=12.4),),
        "trials": (TrialRow(trial=6, guess="cup", confidence=0.4, word=MARKUP, outcome="wrong", correctable=True),),
        "problems": (),
    }
    return Status(**values | changes)


def picture(slot, key, width):
    Image.new("RGB", (width, 8), "teal").save(file := io.BytesIO(), "png")
    return Frame(Picture(trial=7, slot=slot, key=key, format="png", size=file.tell()), file.getvalue())


@pytest.fixture(scope="module")
def browser(launch):
    """The console needs no WebGL, and a page is much slower to paint through its emulation."""
    return launch("--disable-gpu")


@pytest.fixture
def received():
    return queue.SimpleQueue()


@pytest.fixture
def sent(received):
    """Return `sent()`: the next message that the console sent to the session."""
    return lambda: received.get(timeout=30).message


@pytest.fixture
def server(received):
    with Server(ServerSettings(port=0), received.put) as server:
        for message in (state(), status(), picture(1, "dog-1", 10), picture(0, "cat-1", 20)):
            server.publish(message)
        yield server


@pytest.fixture
def page(server, open_page):
    """The console, with its timers stopped, so that a report stays fresh until the test moves the clock."""
    page = open_page("about:blank", size=(1366, 768))
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.goto(server.link("operator"))
    expect(page.locator("#channel-count")).to_have_text("2 of 4 good")
    return page


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_it_shows_the_session_as_text_on_one_screen_and_again_after_a_reload(page):
    for _ in range(2):
        expect(page.get_by_role("img", name="dog")).to_have_js_property("naturalWidth", 10)
        expect(page.get_by_role("img", name=MARKUP)).to_have_js_property("naturalWidth", 20)
        expect(page.get_by_text("SIMULATED", exact=True)).to_be_visible()
        expect(page.locator("figcaption")).to_have_text(["62%dog", f"3.4%{MARKUP}"])
        expect(page.locator("#who")).to_have_text(f"P01 · {MARKUP}")
        expect(page.locator("#phase")).to_have_text("Cloud")
        expect(page.locator("dd")).to_have_text(
            ["cap", "499.8 of 500 Hz", "1 min 15 s, no gaps", "clock ±1.4 ms, 12 ppm"]
        )
        expect(page.locator("#accuracy")).to_have_text(re.compile("40% best concept: 12 of 30.*chance 10%.*23% to 59%: above chance"))
        expect(page.locator("#stages td")).to_have_text(["decode", "3.2", "12"])
        expect(page.locator("#trials td")).to_have_text(["6", "cup 40%", MARKUP, "wrong", "Edit word"])
        assert page.locator("img").count() == 2
        assert page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == [1366, 768]
        assert "token" not in page.url
        page.reload()


def test_the_controls_follow_the_phase_and_ending_asks_first(page, server, sent):
    expect(page.locator("#start")).to_be_disabled()
    page.locator("#skip").dblclick()
    click(page, "Pause")
    assert [sent(), sent()] == [Control(action="skip", step=1), Control(action="pause", step=1)]

    for cue, name in (("dog", "Preview"), (None, "Viewing")):
        server.publish(state(mode="calibration", phase="preview", guess=None, cue=cue, pictures=("dog-1",)))
        expect(page.locator("#phase")).to_have_text(name)

    progress = Progress(done=30, total=120)
    server.publish(state(mode="calibration", phase="paused", simulated=False, guess=None, progress=progress))
    click(page, "Resume")
    assert sent() == Control(action="start", step=1)
    expect(page.locator("#progress")).to_have_text("30 of 120 calibration trials")
    expect(page.locator("#simulated")).to_be_hidden()

    click(page, "End session")
    page.keyboard.press("Enter")  # the safe choice has the focus
    page.get_by_label("Note", exact=True).fill(MARKUP)
    click(page, "Add note")
    assert sent() == Note(text=MARKUP)
    click(page, "End session")
    click(page, "End now")
    assert sent() == Control(action="end", step=1)


def test_a_word_goes_to_the_trial_that_it_was_typed_for_and_can_be_corrected(page, server, sent):
    word = page.get_by_label("Word", exact=True)
    word.fill(" Pinguïn ")
    server.publish(state(trial=8))
    click(page, "Send for 7")
    assert sent() == Word(trial=7, text="Pinguïn")
    word.fill("dog")
    word.press("Enter")
    assert sent() == Word(trial=8, text="dog")

    verdict = Verdict(trial=8, outcome="solid", heard="dog", sense=MARKUP, picture="dog-1")
    server.publish(state(phase="verdict", can_type=False, verdict=verdict))
    expect(page.locator("#reading")).to_have_text(f"✓ Right. Heard “dog”, taken as {MARKUP}")
    expect(word).not_to_be_editable()

    click(page, "Edit word of trial 6")
    page.keyboard.type("cap\n")
    assert sent() == Correct(trial=6, text="cap")
    click(page, "Edit word of trial 6")
    click(page, "Take the word back")
    assert sent() == Correct(trial=6, text=None)

    click(page, "Hide and block the photo of dog")
    assert sent() == Block(picture="dog-1")


def test_channels_are_told_apart_by_shape_traced_and_excluded(page, server, sent):
    front, back = page.locator("#scalp .good circle"), page.locator("#scalp .bad rect")
    assert front.bounding_box()["y"] < back.bounding_box()["y"]
    expect(page.locator("#channel-detail")).to_have_text("9 µV RMS, 4 kΩ. Add gel.")
    click(page, "Exclude")
    assert sent() == Exclude(channel="Oz", excluded=True)
    page.locator("#scalp .excluded").click()
    click(page, "Include")
    assert sent() == Exclude(channel="T7", excluded=False)
    page.get_by_label("Channel", exact=True).select_option(MARKUP)
    click(page, "Exclude")
    assert sent() == Exclude(channel=MARKUP, excluded=True)

    page.get_by_label("Microvolts between rows").select_option("50")
    server.publish(Traces(rate_hz=50, channels=("Fz", "Oz"), samples_uv=((0,) * 200, (10,) * 200)))
    expect(page.locator("#trace-span")).to_contain_text("last 4 s")
    column = Image.open(io.BytesIO(page.locator("#traces").screenshot())).convert("L").crop((100, 0, 101, 1000))
    height = page.locator("#traces").bounding_box()["height"]
    inked = {round(y / height, 2) for y, grey in enumerate(column.tobytes()) if grey > 70}
    assert inked == {0.25, 0.65}  # 10 µV is a fifth of a row above the middle of the second


def test_problems_and_a_silent_or_lost_session_are_said_in_sentences(open_page):
    page = open_page("about:blank")
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    problems = page.locator("#problems li")
    with Server(ServerSettings(port=0), print) as server:
        for link in (server.link("scene").replace("/#", "/console.html#"), f"{server.origin}/console.html?#token=old"):
            page.goto(link)
            expect(problems).to_contain_text(["Open the"])
            expect(page.locator("#end")).to_be_disabled()

        server.publish(status(problems=("The disk is full. Free some space.", MARKUP)))
        page.goto(server.link("operator"))
        expect(problems).to_have_text(["The disk is full. Free some space.", MARKUP])
        expect(page.locator("#problem-count")).to_have_text("2")
        page.clock.run_for(3500)
        expect(problems).to_contain_text(["stopped reporting"])
        server.publish(status())
        expect(problems).to_have_text(["No problem is known."])
    expect(problems).to_contain_text(["out of reach"])
    expect(page.locator("#end")).to_be_disabled()


def test_the_operator_makes_a_code_that_pairs_a_headset(page, server):
    click(page, "Pair a headset")
    expect(page.locator("#pairing")).to_contain_text(f"adb reverse tcp:{server.port} tcp:{server.port}")
    answer = httpx.post(f"{server.origin}/pair", json={"code": page.inner_text("#code")}, trust_env=False)
    assert answer.json()["token"] in Headsets()
    click(page, "Close")
    click(page, "Pair a headset")
    click(page, "Unpair the headset")
    expect(page.locator("#toast")).to_contain_text("No headset is paired")
    assert not Headsets()


def test_a_study_shows_its_departures_and_notes_and_blocks_can_be_gone_back_to(page, server, sent):
    notes, blocked = [{"at": "2026-03-04T10:11:12+01:00", "text": MARKUP}], [{"picture": "dog-1", "name": "dog"}]
    study = {"study": "pilot", "blind": True, "accuracy": None, "departures": ("`study.trials` is 9, not 60.",)}
    server.publish(status(notes=notes, blocked=blocked, uncalibrated=("T7",), **study))
    server.publish(state(progress=Progress(done=11, total=60)))
    expect(page.locator("#progress")).to_have_text("11 of 60 trials")
    expect(page.locator("#accuracy")).to_contain_text("withheld")
    expect(page.locator("#departures")).to_contain_text("is 9, not 60")
    page.locator("#scalp .excluded").click()
    expect(page.locator("#exclude")).to_be_disabled()
    expect(page.locator("#channel-detail")).to_contain_text("The calibration left it out")
    click(page, "Notes and blocks (2)")
    expect(page.locator("#remarks li")).to_have_text(f"10:11:12{MARKUP}")
    click(page, "Unblock the photo of dog")
    assert sent() == Block(picture="dog-1", blocked=False)


def test_it_works_over_https_once_the_certificate_is_accepted(open_page):
    with Server(ServerSettings(port=0, force_https=True), print) as server:
        server.publish(state())
        page = open_page(server.link("operator"), ignore_https_errors=True)
        expect(page.locator("#phase")).to_have_text("Cloud")
        assert page.evaluate("[location.protocol, isSecureContext]") == ["https:", True]
