"""The cap check on the console, from samples in a buffer to the page, with no session."""

import io
import queue
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from dreamwalking.configs.server_settings import ServerSettings
from dreamwalking.server.server import Server
from dreamwalking.session import cap
from dreamwalking.tests.acquisition.test_cap import Rig
from dreamwalking.tests.acquisition.test_quality import read


@pytest.fixture(scope="module")
def browser(launch):
    return launch("--disable-gpu")


@pytest.fixture
def desk(shared, open_page, monkeypatch):
    samples, names, _ = read(shared / "data/eegmmidb/S001R04.edf")
    rig, received = Rig(samples, 160, names), queue.SimpleQueue()
    monkeypatch.setattr(cap, "time", SimpleNamespace(monotonic=lambda: rig.now))
    monitor = cap.CapMonitor(rig.buffer, rig.stream, rig.layout)
    with Server(ServerSettings(port=0), received.put) as server:

        def run(seconds, sends=None):
            for _ in range(2 * seconds):
                rig.send(sends)
                report = monitor.report()
            for message in (report, *monitor.pictures()):
                server.publish(message)

        run(10)
        page = open_page(server.link("operator"), size=(1366, 768))
        expect(page.locator("#channel-count")).to_have_text("64 of 64 good")
        yield SimpleNamespace(page=page, run=run, samples=samples, names=names, monitor=monitor, received=received)


def test_traces_scale_themselves_keep_their_settings_and_show_every_channel(desk):
    page, scale = desk.page, desk.page.locator("#scale option:checked")
    hidden_px = "frame => frame.scrollHeight - frame.clientHeight"
    expect(scale).to_have_text("Auto: 150 µV")
    assert page.locator("#trace-window").evaluate(hidden_px) > 500
    desk.samples /= 5
    desk.run(5)
    expect(scale).to_have_text("Auto: 25 µV")
    page.get_by_label("Channels in view").select_option("all")
    page.get_by_label("Microvolts between rows").select_option("100")
    page.reload()
    expect(page.locator("#trace-span")).to_contain_text("last 4 s")
    expect(scale).to_have_text("100 µV a row")
    assert page.locator("#trace-window").evaluate(hidden_px) == 0


def test_the_spectrum_shows_and_names_a_line_that_came_with_the_headset(desk):
    page = desk.page

    def warning_pixels():
        red, _, blue = np.array(Image.open(io.BytesIO(page.locator("#spectrum").screenshot())).convert("RGB"), int).T
        return np.count_nonzero(red - blue > 40)

    page.get_by_label("View of the EEG").select_option("spectrum")
    page.get_by_role("button", name="Keep as headset off").click()
    desk.monitor.take(desk.received.get(timeout=30).message)
    assert warning_pixels() == 0
    desk.samples[desk.names.index("Fpz"), 1600:] += 30 * np.sin(2 * np.pi * 72 * np.arange(18400) / 160)
    desk.run(13)
    expect(page.locator("#comparison")).to_contain_text("A line at 72 Hz, of up to 21 µV rms, on Fpz.")
    assert warning_pixels() > 30


def test_a_mistimed_or_dead_stream_does_not_look_healthy(desk):
    desk.run(15, sends=125)
    expect(desk.page.locator("#health .warn")).to_contain_text([" of 160 Hz"])
    expect(desk.page.locator("#channel-count")).to_have_text("0 of 64 good")
    desk.run(2, sends=0)
    expect(desk.page.locator("#health .warn")).to_contain_text(["silent"])
    expect(desk.page.locator("#channel-count")).to_have_text("0 of 64 good")
    expect(desk.page.locator("#trace-span")).to_have_text("none to show")
