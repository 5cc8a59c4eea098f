"""A real coding agent, started and supervised from the UI. The browser reaches its sandbox by a socket."""

import sys

import pytest
from playwright.sync_api import expect

from orca_daemon.protocol.local.home import Home
from tests.agents.conversation import PATIENCE_MS
from tests.agents.sandbox import Sandbox
from tests.support.cable import Cable

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="the sandbox is a Linux network namespace"),
    pytest.mark.timeout(600),
]


@pytest.fixture
def sandbox(tmp_path):
    with Sandbox(tmp_path) as sandbox:
        yield sandbox


@pytest.fixture
def daemon(sandbox):
    return sandbox.daemon().start()


def test_claude_code_from_its_first_prompt_to_a_follow_up(visit, daemon, sandbox):
    daemon.call("project.add", name="work", path=str(sandbox.project))
    with Cable(Home(str(daemon.home)).socket_path()) as cable:
        app = visit(f"http://{cable.address}/#{daemon.call('ui.link')['url'].partition('#')[2]}")
        page = app.page

        def read(text):
            expect(app.item("fix")).to_contain_text(text, timeout=PATIENCE_MS)
            app.item("fix").click()

        def answer(label, until):
            """An agent ignores keys for a moment after it draws a dialog, so a person presses again."""

            def pressed():
                if not until():
                    for name in ("I have read it", label):
                        if (button := app.button(name)).count() and button.is_enabled():
                            button.dispatch_event("click")
                    page.wait_for_timeout(1000)
                return until()

            app.until(pressed)

        def closed():
            return not page.get_by_role("dialog").count()

        app.button("New terminal").click()
        page.get_by_label("Project").select_option("work")
        page.get_by_label("Start").select_option("claude")
        page.get_by_label("Prompt").fill("First line\nsecond line\nDOSAY hello")
        page.get_by_label("Title").fill("fix")
        app.button("Create").click()

        read("trust")
        expect(page.get_by_text("is sent once you answer its question")).to_be_visible()
        answer("Down", lambda: "❯ Yes, I trust" in app.dialog.inner_text())
        answer("Enter", closed)
        read("hello")
        prompts = [event["prompt"] for event in sandbox.model_events() if event["event"] == "start"]
        assert any("First line\nsecond line\nDOSAY hello" in prompt for prompt in prompts)

        # Out of the mode in which it decides by itself.
        while "manual" not in "".join(daemon.call("terminal.read", terminal="fix", screen=True)["lines"]):
            offset = daemon.call("terminal.send", terminal="fix", keys=["S-Tab"])["offset"]
            daemon.call("terminal.wait", terminal="fix", for_="idle", idleMs=500, since=offset)
        page.get_by_label("Follow-up").fill("Make a file DOTOOL")
        app.button("Send").click()
        read("touch made.txt")
        expect(app.dialog.locator(".choices button").first).to_have_text("1Yes")
        answer("Yes", closed)
        read("-END")
        assert (sandbox.project / "made.txt").exists()
