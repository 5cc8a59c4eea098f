"""A real coding agent, started and supervised from the UI. The browser reaches its sandbox by a socket."""

import contextlib
import re
import sys
from functools import partial

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from orca_daemon.protocol.local.home import Home
from tests.agents.conversation import PATIENCE_MS
from tests.agents.sandbox import Sandbox
from tests.support.browser import PHONE
from tests.support.cable import Cable

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="the sandbox is a Linux network namespace"),
    pytest.mark.timeout(600),
]

_HESITATE_MS = 3000


@pytest.fixture
def sandbox(tmp_path):
    with Sandbox(tmp_path) as sandbox:
        yield sandbox


@pytest.fixture
def daemon(sandbox):
    return sandbox.daemon().start()


def test_claude_code_from_its_first_prompt_to_a_follow_up(visit, daemon, sandbox):
    (sandbox.home / ".claude").mkdir()
    (sandbox.home / ".claude/settings.json").write_text('{"permissions": {"ask": ["Bash"]}}')
    daemon.call("project.add", name="work", path=str(sandbox.project))
    with Cable(Home(str(daemon.home)).socket_path()) as cable:
        app = visit(f"http://{cable.address}/#{daemon.call('ui.link')['url'].partition('#')[2]}")
        page = app.page

        def read(text):
            expect(app.item("fix")).to_contain_text(text, timeout=PATIENCE_MS)
            app.item("fix").click()

        def answer(label, until):
            """An agent ignores keys for a moment after it draws a dialog, so a person presses again."""
            for _ in range(10):
                with contextlib.suppress(PlaywrightTimeout, AssertionError):
                    if app.button("I have read it").count():
                        app.button("I have read it").click(timeout=_HESITATE_MS)
                    app.button(label).click(timeout=_HESITATE_MS)
                    return until(timeout=_HESITATE_MS)
            return until()

        closed = expect(page.get_by_role("dialog")).to_be_hidden
        app.button("New terminal").click()
        page.get_by_label("Project").select_option("work")
        page.get_by_label("Start").select_option("claude")
        page.get_by_label("Prompt").fill("First line\nsecond line\nDOSAY hello")
        page.get_by_label("Title").fill("fix")
        app.button("Create").click()
        expect(app.tile("fix")).to_be_visible()
        page.go_back()
        expect(app.tile("fix")).to_be_hidden()

        read("trust")
        expect(page.get_by_text("is sent once you answer its question")).to_be_visible()
        answer("Down", partial(expect(app.dialog).to_contain_text, re.compile("❯.*Yes, I trust")))
        answer("Enter", closed)
        read("hello")
        prompts = [event["prompt"] for event in sandbox.model_events() if event["event"] == "start"]
        assert any("First line\nsecond line\nDOSAY hello" in prompt for prompt in prompts)

        page.get_by_label("Follow-up").fill("Make a file DOTOOL")
        app.button("Send").click()
        read("touch made.txt")
        expect(app.dialog.locator(".choices button").first).to_have_text("1Yes")
        answer("Yes", closed)
        read("-END")
        assert (sandbox.project / "made.txt").exists()


def test_a_phone_prompts_claude_code_and_refuses_a_command_by_its_number(visit, daemon, sandbox):
    def call(verb, **params):
        return daemon.call(f"terminal.{verb}", terminal="fix", **params)

    def screen():
        return "\n".join(call("read", screen=True)["lines"])

    argv = ["claude", "--permission-mode", "manual"]
    daemon.call("terminal.create", title="fix", argv=argv, cwd=str(sandbox.project), hooks=True)
    call("wait", for_="blocked", timeoutMs=PATIENCE_MS)
    with Cable(Home(str(daemon.home)).socket_path()) as cable:
        phone = visit(f"http://{cable.address}/#{daemon.call('ui.link')['url'].partition('#')[2]}", PHONE)
        box = phone.open("fix", showing="trust").page.get_by_label("Prompt")

        def submit(text):
            box.fill(text)
            phone.button("Send").tap()

        def repeat(action, until):
            """An agent ignores keys for a moment after it draws a dialog, so a person presses again."""
            for _ in range(20):
                action()
                phone.page.wait_for_timeout(1000)
                if until():
                    return
            raise AssertionError(screen())

        repeat(phone.button("Down").tap, lambda: "❯ Yes, I trust" in screen())
        repeat(phone.button("Enter").tap, lambda: "I trust" not in screen())
        phone.until(lambda: call("show")["terminal"]["program"]["state"] == "idle")
        submit("DOSAY hello")
        expect(phone.page.locator(".pane .answer")).to_contain_text("hello", timeout=PATIENCE_MS)

        submit("Make a file DOTOOL")
        expect(box).to_have_attribute("placeholder", "Answer the question", timeout=PATIENCE_MS)
        number = phone.until(lambda: re.search(r"(\d)\. No", screen()))[1]
        repeat(lambda: submit(number), lambda: f"{number}. No" not in screen())
        call("wait", for_="settled", timeoutMs=PATIENCE_MS)
        assert not (sandbox.project / "made.txt").exists()
