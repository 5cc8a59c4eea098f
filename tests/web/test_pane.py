"""The pane around a terminal: restarting, being looked at, and use by keyboard."""

import json

import pytest
from playwright.sync_api import expect

from tests.support import stand_in_agent
from tests.support.pane import accessibility_faults, set_hidden


def test_restart_runs_it_again_below_its_old_output(desktop, daemon, create):
    create("job", command="echo x >>runs; echo run-$(wc -l <runs); read a; echo got-$a", exitWithCommand=True)
    desktop.open("job", showing="run-1").enter("one")
    expect(desktop.page.get_by_role("button", name="Resume")).to_have_count(0)
    desktop.button("Restart").dblclick()
    desktop.sees("run-2")
    expect(desktop.button("Restart")).to_have_count(0)
    expect(desktop.page.get_by_label("Terminal input")).to_be_focused()

    daemon.call("terminal.restart", terminal="job", force=True)
    desktop.sees("run-3")
    desktop.enter("three")
    desktop.sees("got-three")
    desktop.button("Show as text").click()
    expect(desktop.page.get_by_role("document", name="Text")).to_contain_text("got-one")


def test_resume_continues_an_agents_conversation(desktop, daemon, create, tmp_path):
    agent = stand_in_agent.install(tmp_path, daemon)
    (daemon.home / "agents/agent.toml").write_text(
        'resume = ["sh", "-c", "echo resumed-$0; cat", "{session}"]'
    )
    create("fix", argv=[agent], exitWithCommand=True)
    daemon.call("terminal.wait", terminal="fix", for_="settled")
    daemon.call("terminal.report", terminal="fix", session="talk-1")
    daemon.call("terminal.prompt", terminal="fix", text="Quit")
    desktop.open("fix", showing="thinking").button("Resume").click()
    desktop.sees("resumed-talk-1")
    expect(desktop.button("Resume")).to_have_count(0)


def test_a_terminal_is_looked_at_and_seen_only_while_someone_is_there(desktop, daemon, create):
    page, calls = desktop.page, []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: calls.append(json.loads(frame))))
    page.reload()
    create("work", command=r"while read; do printf '\e]9;news\a%s\n' told-$((++n)); done")
    daemon.call("terminal.wait", terminal="work", for_="launched")
    desktop.open("work", showing="while")

    def looks():
        return [call["params"]["looking"] for call in calls if call["method"] == "terminal.look"]

    def news():
        return daemon.call("terminal.show", terminal="work")["terminal"]["notification"]

    def tell(number):
        daemon.call("terminal.send", terminal="work", enter=True)
        desktop.sees(f"told-{number}")

    desktop.until(lambda: looks()[-1:] == [True])
    set_hidden(desktop, True)
    desktop.until(lambda: looks()[-1] is False)
    tell(1)
    expect(desktop.item("work")).to_be_visible()
    set_hidden(desktop, False)
    desktop.until(lambda: news() is None and looks()[-1])

    # The user may have walked away, and the phone then locks itself. The look must lapse, not end.
    expect(desktop.item("work")).to_have_count(0)
    tell(2)
    expect(desktop.item("work")).to_be_visible()
    set_hidden(desktop, True)
    assert (news(), looks()[-1]) == ("news", True)
    set_hidden(desktop, False)
    desktop.until(lambda: news() is None)


def test_news_in_another_split_stays_until_the_user_turns_to_it(desktop, daemon, create):
    for name in ("left", "right"):
        create(name)
    page = desktop.open("left").page
    page.keyboard.press("Control+Shift+D")
    desktop.row("right").click()
    expect(desktop.tile("right").get_by_label("Terminal input")).to_be_focused()
    daemon.call("terminal.run", terminal="left", command=r"printf '\e]9;news\a'")
    expect(desktop.item("left")).to_be_visible()
    desktop.enter("echo $((6*7))")
    expect(desktop.tile("right")).to_contain_text("42")
    assert daemon.call("terminal.show", terminal="left")["terminal"]["notification"] == "news"
    page.keyboard.press("Control+Shift+ArrowLeft")
    expect(desktop.item("left")).to_have_count(0)


def test_the_keyboard_gets_out_of_a_terminal_and_back_in(desktop, create):
    create("work")
    page = desktop.open("work").page
    screen = page.get_by_role("group", name="Screen")
    page.keyboard.press("Control+Shift+M")
    expect(screen).to_be_focused()
    expect(page.get_by_text("Enter goes into the terminal")).to_be_visible()
    page.keyboard.press("Shift+Tab")
    expect(page.locator(".pane").get_by_role("button", name="Close terminal")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    desktop.enter("echo $((6*7)); exit")
    expect(desktop.button("Restart")).to_be_visible()
    desktop.until(lambda: desktop.lines()[:2] == ["$ echo $((6*7)); exit", "42"])
    page.keyboard.press("Tab")
    expect(desktop.button("Restart")).to_be_focused()


@pytest.mark.parametrize("device", ["desktop", "phone"])
def test_axe_finds_nothing_in_either_theme(request, device, daemon, create):
    app = (
        request.getfixturevalue("desktop") if device == "desktop" else request.getfixturevalue("pair_phone")()
    )
    create("work")
    for command in ("true", "false"):
        daemon.call("terminal.run", terminal="work", command=command)
    daemon.call("terminal.send", terminal="work", text="cat", enter=True)
    app.open("work", showing="cat")

    def program():
        return daemon.call("terminal.show", terminal="work")["terminal"]["program"] or {}

    app.until(lambda: program().get("name") == "cat")  # a report at the prompt would be ignored
    daemon.call("terminal.report", terminal="work", state="idle", answer="All tests pass.")

    def check():
        for scheme in ("light", "dark"):
            app.page.emulate_media(color_scheme=scheme)
            app.until(lambda: app.page.locator(":root.light").count() == (scheme == "light"))  # noqa: B023
            assert accessibility_faults(app) == []

    for key in ("F", "K"):
        app.page.keyboard.press(f"Control+Shift+{key}")
    expect(app.page.locator(".commands [aria-current]")).to_be_visible()
    expect(app.page.get_by_text("All tests pass.")).to_have_count(int(device == "phone"))
    check()
    daemon.call("terminal.signal", terminal="work", signal="SIGKILL")
    daemon.call("terminal.wait", terminal="work", for_="prompt")
    daemon.call("terminal.send", terminal="work", text="exit", enter=True)
    expect(app.button("Restart")).to_be_visible()
    app.button("Show as text").click()
    check()
