"""The main flows in Firefox and WebKit. The other tests of the UI use Chromium."""

import pytest
from selenium.webdriver.common.keys import Keys

from tests.support import webdriver
from tests.support.pane import Recorder
from tests.support.webdriver import Window

# Selenium's own class for WebKitGTK causes it.
pytestmark = pytest.mark.filterwarnings("ignore:setting remote_server_addr")


@pytest.fixture(scope="module", params=[webdriver.firefox, webdriver.webkit], ids=["firefox", "webkit"])
def driver(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("browser")) as driver:
        yield driver


@pytest.fixture
def open_window(driver, daemon):
    """An uncaught error or a breach of the page's policy fails the test."""
    windows = []

    def open_window(url, size=(1280, 800)):
        windows.append(Window(driver, url, size))
        return windows[-1]

    yield open_window
    faults = windows[-1].faults
    driver.get("about:blank")
    assert faults == []


@pytest.mark.parametrize("listener", ["local", "tls"])
def test_sign_in_open_type_create_and_answer(open_window, daemon, create, agent, size_of, listener):
    create("work", cols=50, rows=10)
    agent("fix")
    url = daemon.call("ui.link" if listener == "local" else "pairing.create")["url"]
    assert url.startswith("https:") == (listener == "tls")
    window = open_window(url)

    window.click("work", ".row")
    window.sees("$")
    window.enter(r"printf '\e[48;2;1;200;90m%s\e[m\n' green-$((6*7))")
    window.sees("green-42")
    # A redraw replaces the element.
    colour = window.until(lambda: window.find("green-42", "span").value_of_css_property("background-color"))
    assert "1, 200, 90" in colour
    assert size_of("work")[0] > 90
    window.reload()
    window.sees("green-42")

    recorder = Recorder(daemon, "\x1b[>1u")
    window.click("New terminal")
    window.find("Command").send_keys(recorder.command)
    window.click("Create")
    window.sees("recording")
    for keys in ("a", (Keys.CONTROL, "/"), (Keys.SHIFT, Keys.RETURN), Keys.ESCAPE):
        window.press(*keys)
    recorder.gets(window, "a\x1b[47;5u\x1b[13;2u\x1b[27u")

    daemon.call("terminal.prompt", terminal="fix", text="Clean up", wait=True)
    window.click("fix", ".item button")
    window.sees("Run rm -r build?", "dialog")
    window.click("Enter")
    window.sees("Done: Clean up", "body")


def test_a_phone_pairs_over_tls_and_prompts_an_agent(open_window, daemon, agent, size_of):
    daemon.call("terminal.resize", terminal=agent("fix"), cols=200, rows=30)
    pairing = daemon.call("pairing.create")
    window = open_window(daemon.ready["remoteUrl"], size=(500, 800))
    window.until(lambda: window.driver.find_elements("css selector", ".sign-in input"))[0].send_keys(
        pairing["code"]
    )
    window.click("Pair this device")
    window.click("fix", ".row")
    window.find("Prompt").send_keys("Clean up")
    window.reload()
    window.click("Send")
    window.sees("Run rm -r build?")
    window.click("Enter")
    window.sees("Done: Clean up", ".pane .answer")
    window.click("Show as text")
    window.sees("running", ".reader")
    assert size_of("fix") == (200, 30)
