"""Whole trials against the real product: LSL, the decoder, the mesh, Whisper and the browser."""

import json

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

# The fake microphone repeats its word for ever, so the test listens in, and holds B from one silence to the next.
COUNT_WORDS = """
window.wordsEnded = 0;
const connect = AudioContext.prototype.createMediaStreamSource;
AudioContext.prototype.createMediaStreamSource = function (stream) {
  const source = connect.call(this, stream);
  const ear = source.connect(new AnalyserNode(this, { fftSize: 16384 }));
  const samples = new Float32Array(ear.fftSize);
  let wasLoud = false;
  setInterval(() => {
    ear.getFloatTimeDomainData(samples);
    const loud = samples.some((sample) => sample > 0.02);
    wordsEnded += wasLoud && !loud;
    wasLoud = loud;
  }, 50);
  return source;
};
"""


@pytest.fixture
def microphone(shared, tmp_path):
    """A file that Chromium loops as its microphone: "dog", then silence."""
    samples, rate_hz = soundfile.read(shared / "data/speech/gcompris-words/en/dog.ogg")
    soundfile.write(tmp_path / "dog.wav", np.pad(samples, (0, 3 * rate_hz)), rate_hz)
    return tmp_path / "dog.wav"


def test_a_visitor_plays_a_trial_by_keyboard_and_another_by_voice_in_a_quest(start, launch, view, microphone):
    demo = start("demo", "--no-browser", "--json", "--signal-uv", 12)
    lines = map(json.loads, demo.stdout)
    link = next(line["links"]["scene"] for line in lines if "links" in line)
    fake = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    browser = launch(*fake, f"--use-file-for-fake-audio-capture={microphone}")
    scene = view(link, quest=True, scripts=[COUNT_WORDS], browser=browser)
    page = scene.page

    page.get_by_label("Only these objects").click()
    page.get_by_label("Anything").press_sequentially("apples\n")
    expect(page.get_by_role("button", name="apple")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Space")
    expect(page.locator("#main .title")).to_contain_text("An apple")
    expect(page.locator("#mark")).to_have_text("SIMULATED")
    scene.until("probe.frames.at(-1).draws.some(draw => draw.points && draw.count === 30000)")
    page.get_by_role("button", name="Say “apple”").click()
    expect(page.locator("#main")).to_contain_text("Right")

    page.get_by_role("button", name="dog").click()
    expect(page.get_by_role("button", name="dog")).to_have_attribute("aria-pressed", "true")
    scene.enter_vr()
    scene.tap("right", "a")
    scene.until("document.body.dataset.phase === 'cloud'")
    scene.until("probe.lettered.some(line => line.includes('Hold to speak'))")
    page.evaluate("probe.lettered.length = 0")
    for held in (1, 0):
        scene.until(f"wordsEnded > {page.evaluate('wordsEnded')}")
        scene.hold("right", "b", held)
    expect(page.locator("#main")).to_contain_text("Right", timeout=180_000)
    assert "dog" in page.locator("#main .title").text_content().lower()
    assert "Right" in page.evaluate("probe.lettered")
