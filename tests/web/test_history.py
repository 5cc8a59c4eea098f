"""Searching all terminals, and bringing them back after a reboot."""

from playwright.sync_api import expect


def test_a_search_covers_every_environment_and_opens_at_the_match(desktop, daemon, create, far):
    create("log", command="echo '😀 <b>' Needle-$((1+1)); seq 1000 1400")
    far.call("terminal.create", title="remote", command="echo needle-$((1+2))")
    for host, name, last in ((daemon, "log", "^1400"), (far, "remote", "^needle-3")):
        host.call("terminal.wait", terminal=name, for_="text", pattern=last)
    daemon.call("environment.add", name="box", pairingCode=far.call("pairing.create")["code"])
    page = desktop.page
    expect(desktop.row("remote")).to_be_visible()
    page.keyboard.press("Control+Shift+G")
    page.get_by_label("Regular expression").check()
    page.get_by_label("Text to find").fill("needle-(")
    expect(desktop.dialog.get_by_role("alert")).to_be_visible()
    page.get_by_label("Text to find").fill(r"needle-\d")
    expect(desktop.dialog).to_contain_text("2 lines in 2 terminals.")
    expect(desktop.dialog.locator("mark")).to_have_text(["Needle-2", "needle-3"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    desktop.sees("<b> Needle-2")
    expect(desktop.screen).not_to_contain_text("1400")

    far.stop()
    expect(desktop.row("remote")).to_contain_text("Out of reach")
    page.keyboard.press("Control+Shift+G")
    expect(desktop.dialog).to_contain_text("1 line in 1 terminal. box was not searched")


def test_one_action_restarts_or_resumes_all_that_a_reboot_ended(desktop, daemon, create, agent):
    with (daemon.home / "agents/agent.toml").open("w") as profile:
        profile.write('resume = ["sh", "-c", "echo resumed-$0; cat", "{session}"]\n')
    create("server", command="echo . >> runs; echo run-$(wc -l < runs); cat")
    create("over", command="echo . >> once", exitWithCommand=True)
    daemon.call("terminal.wait", terminal="over", for_="exit")
    agent("chat", "Hello")
    daemon.call("terminal.report", terminal="chat", session="abc")
    desktop.open("server", showing="run-1")
    daemon.restart()  # which stores everything
    daemon.reboot()
    expect(desktop.page.get_by_text("2 terminals were lost")).to_be_visible()
    desktop.button("Resume all").click()
    desktop.sees("run-2")
    desktop.open("chat", showing="resumed-abc")
    expect(desktop.page.locator(".lost")).to_be_hidden()
    assert (daemon.user_home / "once").read_text() == ".\n"
