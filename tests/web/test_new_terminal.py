"""Starting shells and agents, in projects."""

import json

from playwright.sync_api import expect

from tests.support import stand_in_agent


def test_an_agent_starts_in_a_new_project_and_gets_its_whole_prompt(desktop, daemon):
    folder = daemon.user_home / "bin"
    folder.mkdir()
    stand_in_agent.install(folder, daemon)
    (daemon.user_home / ".bash_profile").write_text("PS1='$ '; PATH=~/bin:$PATH\n")
    page = desktop.page
    desktop.button("New terminal").click()
    desktop.button("Add…").click()
    page.get_by_label("Name").fill("tools")
    page.get_by_label("Path").fill(str(folder))
    desktop.button("Add").click()
    expect(page.get_by_label("Project", exact=True)).to_have_value("tools")
    page.get_by_label("Start").select_option("agent")
    page.evaluate("navigator.clipboard.writeText('one\\ntwo\\nthree')")
    page.get_by_label("Prompt").press("Control+v")
    expect(page.get_by_label("Prompt")).to_have_value("one\ntwo\nthree")
    page.keyboard.press("Enter")
    desktop.sees("Done: one two three")
    expect(desktop.row("agent in bin")).to_be_visible()

    desktop.settings("Projects")
    desktop.button("Remove tools").click()
    desktop.button("Remove").click()
    expect(page.get_by_text("No projects yet.")).to_be_visible()
    assert daemon.call("project.list")["projects"] == []
    page.keyboard.press("Escape")

    desktop.button("New terminal").click()
    page.evaluate("navigator.clipboard.writeText('echo a-$((1+1))\\necho b-$((1+2))')")
    page.get_by_label("Command", exact=True).press("Control+v")
    page.keyboard.press("Enter")
    desktop.until(lambda: {"a-2", "b-3"} <= set(desktop.lines()))


def test_a_prompt_that_its_agent_cannot_take_is_kept(desktop, daemon):
    (daemon.home / "agents").mkdir()
    (daemon.home / "agents/absent-agent.toml").write_text("")
    desktop.button("New terminal").click()
    desktop.page.get_by_label("Start").select_option("absent-agent")
    desktop.page.get_by_label("Prompt").fill("touch ran")
    desktop.button("Create").click()
    expect(desktop.page.get_by_text("may not have been sent")).to_be_visible()
    desktop.page.reload()
    desktop.button("Copy").click()
    assert desktop.until(lambda: desktop.page.evaluate("navigator.clipboard.readText()")) == "touch ran"
    assert not (daemon.user_home / "ran").exists()


def test_cancelling_a_slow_create_runs_nothing(desktop, daemon):
    """The create is held up once before it has left for good, and once after."""
    (daemon.user_home / ".bash_profile").write_text("until [ -e never ]; do sleep .05; done\n")
    page, held, sent = desktop.page, [], []

    def relay(browser_side):
        server = browser_side.connect_to_server()

        def pass_on(message):
            call = json.loads(message)
            sent.append(call["method"])
            if call["method"] == "terminal.create" and call["params"].get("dryRun", False) == hold_dry_run:
                held.append(lambda: server.send(message))
            else:
                server.send(message)

        browser_side.on_message(pass_on)

    page.route_web_socket("**/rpc", relay)
    page.reload()
    for hold_dry_run in (True, False):  # noqa: B007
        desktop.button("New terminal").click()
        page.get_by_label("Command", exact=True).fill("touch ran")
        desktop.button("Create").click()
        desktop.until(lambda: held)
        desktop.button("Cancel").click()
        held.pop()()
    desktop.until(lambda: "terminal.close" in sent and not daemon.call("terminal.list")["terminals"])
    assert sent.count("terminal.create") == 3  # two dry runs, and the one that had left
    assert not (daemon.user_home / "ran").exists()
