"""A real Chromium with software WebGL, which reaches nothing but the test's own server."""

import os
import shutil

import pytest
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
        if message.type == "error" and not message.text.startswith(("Failed to load", "WebSocket connection")):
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
