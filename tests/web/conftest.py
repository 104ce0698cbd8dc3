"""A real Chromium with software WebGL, which reaches nothing but the test's own server, and a scripted session."""

import io
import os
import queue
import shutil
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from dreamwalking.configs.server_settings import ServerSettings
from dreamwalking.generation.particles import share
from dreamwalking.generation.settings import MeshSettings
from dreamwalking.generation.shapes import Shapes
from dreamwalking.generation.subject import Subject
from dreamwalking.protocol.binary import Cloud, Frame, Group, Picture, cloud_frame, solid_frame, texture_frame
from dreamwalking.protocol.state import Claim, Guess, Hypothesis, State
from dreamwalking.retrieval.catalogue import STARTER, Catalogue
from dreamwalking.retrieval.words import Vocabulary
from dreamwalking.server.server import Server
from dreamwalking.protocol.ports import Received
from dreamwalking.tests.needs import dev_group

dev_group("playwright")

from playwright.sync_api import expect, sync_playwright

FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--mute-audio",
]
PATIENCE_MS = 60_000
HARMLESS = ("Failed to load", "WebSocket connection", "The Cross-Origin-Opener-Policy header has been ignored")
PROBE = Path(__file__).with_name("scene_probe.js")
IWER = Path(__file__).parents[2] / "web/node_modules/iwer/build/iwer.min.js"
QUEST = """
window.quest = new IWER.XRDevice(IWER.metaQuest3, { stereoEnabled: true });
quest.installRuntime({ forceInstall: true });
"""


@pytest.fixture(scope="module")
def launch():
    """Return `launch(*flags)`: a Chromium. DREAMWALKING_CHROMIUM names the program, if it is not on the PATH."""
    with sync_playwright() as playwright:
        choices = [os.environ.get("DREAMWALKING_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
        programs = [shutil.which(name) for name in [*choices, playwright.chromium.executable_path] if name]
        program = next(filter(None, programs), None)
        if program is None:
            pytest.skip("needs Chromium: install it, or run `playwright install chromium`")
        expect.set_options(timeout=PATIENCE_MS)
        yield lambda *flags: playwright.chromium.launch(executable_path=program, args=[*FLAGS, *flags])


@pytest.fixture(scope="module")
def browser(launch):
    return launch()


@pytest.fixture
def open_page(browser):
    """Return `open_page(url, ...)`. An uncaught error or a breach of the content policy fails the test."""
    contexts, errors = [], []

    def note(message):
        if message.type == "error" and not message.text.startswith(HARMLESS):
            errors.append(message.text)

    def open_(url, *, size=(480, 320), scripts=(), browser=browser, **options):
        """`scripts` run before the page's own; `options` go to Playwright's `new_context`."""
        contexts.append(browser.new_context(viewport={"width": size[0], "height": size[1]}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", note)
        for script in scripts:
            page.add_init_script(script)
        page.goto(url)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert not errors


class Viewer:
    """A scene or audience page, watched from outside by scene_probe.js."""

    def __init__(self, page):
        self.page = page

    def until(self, condition):
        self.page.wait_for_function(f"() => {condition}", polling=30)

    def frames(self, count=2):
        """Wait for some more frames to be drawn."""
        self.page.evaluate("count => probe.after(count)", count)

    def skip(self, seconds):
        """Move the page's clock on, so that an animation or a blackout need not be sat through."""
        self.frames()
        self.page.evaluate("seconds => probe.skip(seconds)", seconds)
        self.frames()

    def shows(self, step):
        self.until(f"probe.sent.some(message => message.type === 'shown' && message.step === {step})")

    def sent(self, kind):
        """Return the messages of one type, each with the number of the frame in which it was sent."""
        return [message for message in self.page.evaluate("probe.sent") if message["type"] == kind]

    def pixels(self, **options):
        self.page.evaluate("probe.paint()")
        file = io.BytesIO(self.page.screenshot(**options))
        self.page.evaluate("probe.frozen = false")
        return np.asarray(Image.open(file).convert("RGB"), int)

    def world(self):
        """Return the picture without its caption."""
        return self.pixels(style="#overlay { visibility: hidden }")

    def enter_vr(self):
        self.page.get_by_role("button", name="Enter VR").click()
        self.until("probe.frames.at(-1).predicted_s")
        self.frames()

    def hold(self, hand, button, value):
        self.page.evaluate(f"quest.controllers.{hand}.updateButtonValue('{button}-button', {value})")
        self.frames()

    def tap(self, hand, button):
        self.hold(hand, button, 1)
        self.hold(hand, button, 0)


@pytest.fixture
def view(open_page):
    """Return `view(url, quest=False, ...)`: a Viewer. With `quest`, the browser is an emulated Quest 3."""

    def open_(url, *, quest=False, scripts=(), **options):
        emulator = [IWER.read_text(encoding="utf-8") + QUEST] if quest else []
        return Viewer(open_page(url, scripts=[*emulator, PROBE.read_text(encoding="utf-8"), *scripts], **options))

    return open_


class Script:
    """Stands where the session does, behind the real server, and publishes what the test says."""

    def __init__(self, server, inbox, things):
        self.server, self.inbox, self.things, self.step = server, inbox, things, 0

    def state(self, phase, **fields):
        """Publish the next step, and return its number."""
        self.step += 1
        usual = {"step": self.step, "mode": "live", "simulated": True, "prompt": "", "blackout_s": 600}
        self.server.publish(State(phase=phase, **usual | fields))
        return self.step

    def guess(self, trial, **probabilities):
        hypotheses = [Hypothesis(concept=n, name=n, probability=p, picture=n) for n, p in probabilities.items()]
        best = hypotheses[0].probability
        rivals = [one.model_dump() for one in hypotheses[1:]]
        claim = Claim(name=f"a {hypotheses[0].name}", probability=best, chance=0.25, example=None, rivals=rivals)
        usual = {"confidence": best, "coherence": best, "kind": None, "repeats": 1}
        return Guess(trial=trial, hypotheses=hypotheses, claim=claim, **usual)

    def cloud(self, guess, total=30_000):
        counts = share([one.probability for one in guess.hypotheses], total)
        parts = list(zip(guess.hypotheses, counts, strict=True))
        groups = [Group(particles=n, probability=one.probability, picture=one.picture) for one, n in parts]
        header = Cloud(trial=guess.trial, confidence=guess.confidence, coherence=guess.coherence, groups=groups)
        arrays = (
            np.concatenate([np.resize(getattr(self.things[one.name][1].particles, kind), (n, 3)) for one, n in parts])
            for kind in ("positions", "normals", "colours")
        )
        self.server.publish(cloud_frame(header, *arrays))

    def solid(self, trial, name, copies=1):
        mesh = self.things[name][1].mesh
        triangles = np.tile(mesh.faces, (copies, 1))
        frame = solid_frame(trial, name, mesh.vertices, mesh.normals, triangles, mesh.colours)
        self.server.publish(frame)
        return frame

    def texture(self, trial, name, colour):
        Image.new("RGB", (8, 8), colour).save(file := io.BytesIO(), "jpeg")
        self.server.publish(texture_frame(trial, name, self.things[name][1].mesh.uvs, file.getvalue()))

    def pictures(self, *names):
        for slot, name in enumerate(names):
            self.things[name][0].save(file := io.BytesIO(), "png")
            header = Picture(trial=None, slot=slot, key=name, format="png", size=file.tell())
            self.server.publish(Frame(header, file.getvalue()))

    def next(self, kind):
        """Return the next message of one type that reaches the session, with its stamp."""
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while True:
            event = self.inbox.get(timeout=max(0, deadline - time.monotonic()))
            if isinstance(event, Received) and getattr(event.message, "header", event.message).type == kind:
                return event


@pytest.fixture(scope="session")
def things(tmp_path_factory):
    """A red thing and a green one from the starter catalogue: the picture and the shape of each."""
    catalogue = Catalogue.open(STARTER)
    vocabulary = Vocabulary(catalogue, "en")
    subjects = {n: Subject.of(catalogue, catalogue.photos_of(vocabulary.require(n))[0]) for n in ("tomato", "broccoli")}
    with Shapes(MeshSettings(), tmp_path_factory.mktemp("meshes")) as shapes:
        return {name: (subject.picture(), shapes.at_once(subject)) for name, subject in subjects.items()}


@pytest.fixture
def script(things):
    inbox = queue.SimpleQueue()
    with Server(ServerSettings(port=0), inbox.put) as server:
        yield Script(server, inbox, things)
