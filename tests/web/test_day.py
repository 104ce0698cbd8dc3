"""A whole lab day through the real command, with a console and an emulated Quest 3 that is never taken off."""

import json
import re
import socket

import pytest
from playwright.sync_api import expect

from dreamwalking.protocol.wording import prompt
from dreamwalking.session.store.participant import Participant
from dreamwalking.session.store.session import Session
from dreamwalking.tests.lab import Client

SLOW_MS = 300_000
STUDY = """
study = { name = "brief", trials = 1, cued_share = 1.0, sham_share = 0.0 }
calibration = { anchors = ["dog", "cup"], blocks = 2, practice_trials = 0, preview_s = 0.3, gap_s = [1.5, 1.5] }
session.blackout_s = 1.0
decoder.window_s = [0.0, 1.0]
"""


@pytest.fixture(scope="module")
def browser(launch):
    return launch("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream")


class Operator:
    """Starts `dreamwalking lab`, and then only clicks."""

    def __init__(self, start, open_console, folder):
        self._start, self._open_console, self.folder = start, open_console, folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (folder / "lab.toml").write_text(f"server.port = {port}\nspeech.enabled = false\nadaptation.enabled = false")
        (folder / "brief.toml").write_text(STUDY)

    def start(self):
        folder = self.folder
        places = "--config", folder / "lab.toml", "--studies", folder, "--exports", folder / "bids"
        self.process = self._start("lab", "--no-browser", "--json", *places)
        facts = json.loads(self.process.stdout.readline())
        self.page = self._open_console(facts["links"]["operator"])
        self.audience = Client(facts["socket"], facts["links"]["audience"])
        self.origin = facts["links"]["scene"].partition("#")[0]

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click(timeout=SLOW_MS)

    def reads(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text, timeout=SLOW_MS)

    def admit(self, pseudonym, *consents, study="None"):
        self.page.get_by_label("Pseudonym").fill(pseudonym)
        for consent in consents:
            self.page.get_by_label(consent).check()
        self.page.get_by_label("Study").select_option(study)
        self.click("Continue")
        self.reads("#channel-count", " of 64 good")


def reads(quest, words):
    """Wait until the headset's panels are lettered with these words, after those that it read last."""
    found = "([words, after]) => probe.lettered.join(' ').indexOf(words, after) + 1"
    quest.place = quest.page.wait_for_function(found, arg=[words, quest.place], timeout=SLOW_MS).json_value()


def dial(quest, code):
    for digit in map(int, code.replace(" ", "")):
        for lean in (1, 0) * digit if digit < 5 else (-1, 0) * (10 - digit):
            quest.page.evaluate(f"quest.controllers.right.updateAxes('thumbstick', {lean}, 0)")
            quest.frames()
        quest.tap("right", "a")


def follow(quest, operator, until):
    """Press A whenever the scene asks for it. The operator skips the rests, which would take half a minute."""
    step = None
    while True:
        state = operator.audience.until("state", lambda state, step=step: state.step != step)
        if until(state):
            return
        step = state.step
        if state.phase.startswith("rest"):
            operator.reads("#phase", "Rest")
            operator.click("Skip")
        elif state.action:
            quest.until(f"probe.sent.findLast(message => message.type === 'shown').step === {step}")
            quest.tap("right", "a")


def first_person(operator, quest):
    """The built-in simulator, with the default calibration and a strong signal."""
    operator.click("Use The simulator")
    operator.admit("P01", "Recording", "Sharing")
    operator.click("Continue")
    operator.click("Calibrate")
    for trials in (40, 80):
        operator.reads("#score-words", f"of {trials} right")
        if "That is enough" in operator.page.inner_text("#score-words"):
            break
        operator.click("Resume")
    operator.reads("#score-words", "That is enough")
    operator.click("Finish and fit")
    operator.reads("#day-page", re.compile("Ready.*the cap sees alpha.*not explained by the eyes"))
    operator.click("Go live")
    operator.page.get_by_label("One of the anchors").check()
    operator.click("Start the session")
    operator.reads("#candidates", "among 10")
    follow(quest, operator, lambda state: state.phase == "cloud")
    state = operator.audience["state"]
    operator.page.get_by_label("Word", exact=True).fill(word := state.guess.hypotheses[0].name)
    operator.click("Send word")
    reads(quest, f"Right “{word}”")
    operator.page.get_by_label("Note", exact=True).fill("Sneezed twice")
    operator.click("Add note")
    operator.click("End session")
    operator.click("End now")

    operator.reads("#day-page", re.compile(f"Live, simulated.*Sneezed twice.*Calibration, simulated{trials}"))
    live = Participant("P01").session_folders()[-1].name
    operator.click(f"Export {live}")
    operator.reads("#day-notice", "is in the BIDS data set")
    assert list(operator.folder.glob("bids/sub-P01/ses-02/eeg/*_eeg.json"))
    operator.click(f"Replay {live}")
    reads(quest, "REPLAY")
    reads(quest, prompt("replayed", "en"))
    operator.click(f"Report {live}")
    report = operator.page.frame_locator("#report iframe").locator("body")
    expect(report).to_contain_text(re.compile(rf"P01 · \d+-\d+-\d+ · {trials} cued trials"), timeout=SLOW_MS)
    operator.click("Close")

    with operator.page.expect_navigation():
        operator.click("Next participant")
    operator.reads("#day-page", "Who is in the chair?")
    reads(quest, "The operator is setting up")
    for page in (operator.page, quest.page):
        assert not re.search(rf"{live}|Sneezed|\b{word}\b|blob:", re.sub('placeholder=".*?"', "", page.content()))


def second_person(operator, quest):
    """They sit under an amplifier on LSL, belong to a study, press the buttons, and meet a crash."""
    operator.click("1 Amplifier")
    operator.click("Use Simulated EEG")
    operator.admit("P02", "Recording", study="brief")
    operator.page.get_by_label("Channel", exact=True).select_option("Oz")
    operator.click("Exclude")
    operator.reads("#channel-count", "63 of 64")
    operator.click("Continue")
    operator.click("Calibrate")
    operator.audience.until("state", lambda state: state.mode == "calibration")
    follow(quest, operator, lambda state: state.progress.done == 2)

    operator.process.kill()
    operator.process.wait()
    reads(quest, "One moment, please")
    old = operator.page
    operator.start()
    expect(old.locator("#problems")).to_contain_text("needs the console's link")
    assert "P02" not in old.content()
    old.close()
    operator.reads("#day-page", "P02's calibration was cut short")
    operator.click("Resume")
    operator.audience.until("state", lambda state: state.mode == "calibration")
    follow(quest, operator, lambda state: state.phase in ("fitting", "finished"))
    operator.reads("#day-page", re.compile("(No signal|Record more).*of 4 held-out trials.*Left out: Oz"))
    operator.click("Go live")
    operator.reads("#day-page", "As the study brief lays down")
    operator.click("Start the session")
    operator.audience.until("state", lambda state: state.mode == "live" and state.progress)
    follow(quest, operator, lambda state: state.phase == "cloud")
    operator.reads("#progress", re.compile(r"0 of 1 trial\b"))
    operator.page.get_by_label("Word", exact=True).fill("dog")
    operator.click("Send word")
    operator.reads("#phase", "Verdict")
    follow(quest, operator, lambda state: state.phase in ("finished", "waiting"))
    operator.reads("#day-page", re.compile("Live, study brief.*Export needs their consent"))
    reads(quest, "The operator is setting up")

    assert Session(Participant("P02").session_folders()[0]).parts() == [1, 2]


def test_two_people_go_through_the_day_and_a_crash_in_a_headset_that_pairs_once(
    start, launch, open_page, view, lab, tmp_path
):
    plain = launch("--disable-gpu")
    operator = Operator(start, lambda link: open_page(link, size=(1366, 768), browser=plain), tmp_path)
    operator.start()
    quest = view(operator.origin, quest=True)
    quest.enter_vr()
    operator.click("Pair a headset")
    dial(quest, operator.page.locator("#code").inner_text())
    quest.place = 0
    reads(quest, "The operator is setting up")
    paired = quest.place
    operator.reads("#scenes", "1 scene connected")
    operator.reads("#computer", "finds its own stream")

    first_person(operator, quest)
    second_person(operator, quest)

    assert quest.page.evaluate("probe.asked").count("vr") == 1
    assert quest.page.evaluate("Boolean(quest.activeSession)")
    assert not re.search(r"\b(link|code|pair)", " ".join(quest.page.evaluate("probe.lettered"))[paired:], re.IGNORECASE)
    operator.process.terminate()
    assert operator.process.wait() == 0
