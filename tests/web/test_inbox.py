"""The inbox: who needs the user, and answering from there."""

import re
import shlex
import sys

from playwright.sync_api import expect

from tests.support.pane import Recorder

MENU = r"""
import os, tty
tty.setraw(0)
for step in ("first", "second", "third"):
    lines = ["\x1b[2J\x1b[HPlan:", "1. old", "2. list", f"Run the {step} step?", "❯ 1. Yes", "  2. No"]
    states = "\x1b]7501;state=working\a\x1b]7501;state=blocked:kind=permission\a"
    os.write(1, "\r\n".join([*lines, states]).encode())  # whole, or each part would count as a new dialog
    with open("answers", "ab") as answers:
        answers.write(os.read(0, 99))
print("\x1b]7501;state=working\a", flush=True)
os.read(0, 1)
"""


def screen_of(daemon, name):
    return "\n".join(daemon.call("terminal.read", terminal=name)["lines"])


def test_it_gathers_every_environment_and_seeing_clears_it_everywhere(
    desktop, pair_phone, daemon, agent, far
):
    agent("writer", "Write <i>it</i>")
    agent("broken", "Fail")
    agent("cleaner", "Clean")
    far.call("terminal.create", title="build", command="exit 3", exitWithCommand=True)
    daemon.call("environment.add", name="box", pairingCode=far.call("pairing.create")["code"])
    page, phone = desktop.page, pair_phone()
    expect(page.locator(".item .name")).to_have_text(["cleaner", "broken", "build", "writer"])
    expect(desktop.item("cleaner")).to_contain_text(
        re.compile(r"(now|min)Permission · agentRun rm -r build\?")
    )
    expect(desktop.item("broken")).to_contain_text("The model is down")
    expect(desktop.item("build")).to_contain_text(" · boxExit status 3")
    expect(desktop.item("writer")).to_contain_text("Done: Write <i>it</i>")
    expect(page).to_have_title(re.compile(r"^\(4\) "))
    icon = page.locator("link[rel=icon]")
    assert ">4</text>" in page.request.get(icon.get_attribute("href")).text()

    phone.item("writer").tap()
    expect(phone.dialog.locator("pre")).to_have_text("Done: Write <i>it</i>")
    expect(desktop.item("writer")).to_have_count(0)
    phone.page.get_by_label("Follow-up").fill("And\nmore")
    phone.page.reload()
    daemon.call("terminal.prompt", terminal="writer", text="Again", wait=True)
    phone.item("writer").tap()
    phone.button("Send").tap()
    expect(desktop.item("writer")).to_contain_text("Done: And more")

    desktop.open("broken", showing=">")
    expect(phone.item("broken")).to_have_count(0)
    desktop.button("Dismiss all").click()
    expect(page.locator(".item .name")).to_have_text(["cleaner"])

    page.keyboard.press("Control+Shift+Space")
    expect(desktop.dialog.locator("pre")).to_contain_text("Run rm -r build?")
    expect(desktop.dialog.get_by_role("textbox")).to_have_count(0)
    desktop.button("Enter").click()
    expect(desktop.item("cleaner")).to_contain_text("Done: Clean")
    expect(page.get_by_role("dialog")).to_have_count(0)
    desktop.button("Dismiss cleaner").click()
    expect(icon).to_have_attribute("href", re.compile(r"icon-dev\.svg$"))
    expect(page.get_by_role("region", name="Inbox")).to_be_hidden()


def test_an_answer_reaches_only_the_dialog_that_was_read(desktop, daemon, create):
    create("steps", command=shlex.join([sys.executable, "-c", MENU]))
    page, held = desktop.page, []

    def relay(browser_side):
        """While `held` has anything, the page hears nothing."""
        server = browser_side.connect_to_server()
        server.on_message(lambda message: held.append(message) if held else browser_side.send(message))
        relay.release = lambda: [browser_side.send(message) for message in (held[1:], held.clear())[0]]

    page.route_web_socket("**/rpc", relay)
    page.reload()
    desktop.item("steps").click()
    expect(desktop.dialog.locator(".choices button")).to_have_text(["1Yes", "2No"])

    held.append(None)
    daemon.call("terminal.send", terminal="steps", text="x")
    daemon.call("terminal.wait", terminal="steps", for_="text", pattern="second step")
    desktop.button("Yes").click()
    relay.release()
    expect(desktop.alert("nothing was typed")).to_be_visible()
    expect(desktop.dialog.locator("pre")).to_contain_text("second step")
    expect(desktop.button("Yes")).to_be_disabled()
    page.keyboard.press("1")

    desktop.button("I have read it").click()
    desktop.button("No").click()
    expect(desktop.dialog.locator("pre")).to_contain_text("third step")
    desktop.button("I have read it").click()
    page.keyboard.press("1")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert (daemon.user_home / "answers").read_text() == "x21"


def test_a_password_and_a_yes_or_no_and_a_device_that_may_only_watch(pair_phone, daemon, create):
    ask = r"printf 'Deploy? [y/N] \e]7501;state=blocked:kind=permission\a'; read a; echo got-$a"
    create("deploy", argv=["sh", "-c", ask])
    create("login", argv=["bash", "-c", "read -sp 'Password: ' a; echo; echo length-${#a}"])
    watcher, phone = pair_phone("view"), pair_phone()
    watcher.item("deploy").tap()
    expect(watcher.dialog).to_contain_text("Deploy? [y/N]")
    expect(watcher.dialog.get_by_role("button")).to_have_text(["", "Open terminal"])

    phone.item("deploy").tap()
    phone.button("No").tap()
    expect(watcher.dialog).to_contain_text("No longer waiting")
    expect(watcher.dialog).to_contain_text("got-n")
    phone.item("login").tap()
    phone.dialog.locator("input[type=password]").fill("hunter2")
    phone.button("Send").tap()
    phone.until(lambda: "length-7" in screen_of(daemon, "login"))
    assert "hunter2" not in phone.page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_text_for_a_menu_goes_without_the_enter_that_would_pick_its_default(desktop, daemon, create):
    recorder = Recorder(
        daemon, "Which one?\r\n❯ 1. Red\r\n  2. Blue\r\n\x1b]7501;state=blocked:kind=question\a"
    )
    create("colour", command=recorder.command)
    desktop.item("colour").click()
    expect(desktop.dialog).to_contain_text("recording")
    desktop.page.get_by_role("textbox", name="Answer").fill("green")
    desktop.button("Type").click()
    expect(desktop.page.get_by_role("textbox", name="Answer")).to_have_value("")
    daemon.call("terminal.send", terminal="colour", text=".")
    recorder.gets(desktop, "green.")


def test_news_in_the_open_terminal_waits_for_a_sign_that_the_user_is_there(desktop, daemon, agent):
    agent("worker")
    agent("other")
    desktop.open("worker", showing=">")
    daemon.call("terminal.prompt", terminal="worker", text="Work", wait=True)
    daemon.call("terminal.prompt", terminal="other", text="Work", wait=True)
    expect(desktop.item("other")).to_contain_text("Done: Work")
    expect(desktop.item("worker")).to_contain_text("Done: Work")
    desktop.page.keyboard.press("Shift")
    expect(desktop.page.locator(".item .name")).to_have_text(["other"])
