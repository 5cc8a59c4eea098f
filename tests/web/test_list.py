"""The list of terminals: closing from it, filtering it, environments, and its length."""

import json
import re
import socket

from playwright.sync_api import expect


def titles(daemon):
    return [terminal["title"] for terminal in daemon.call("terminal.list")["terminals"]]


def test_closing_takes_only_the_terminal_that_was_meant(desktop, daemon, create):
    for name in "abcdef":
        create(name, command="echo ended", exitWithCommand=True)
    for name in ("open", "busy", "last"):
        create(name)
    page, keyboard = desktop.page, desktop.page.keyboard
    expect(page.locator(".row", has_text="Exited 0")).to_have_count(6)

    def click_twice(control, until):
        """The second half of the double click comes once the first has had its effect."""
        control.click()
        until()
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)

    click_twice(desktop.button("Close a"), lambda: expect(desktop.row("a")).to_have_count(0))
    expect(desktop.row("b").get_by_role("link")).to_be_focused()
    desktop.open("b", showing="ended")
    click_twice(desktop.button("Close terminal"), lambda: expect(desktop.tile("c")).to_be_visible())

    desktop.open("open").row("d").get_by_role("link").focus()
    for key in ("Control", "Shift", "X"):
        keyboard.down(key)
    expect(desktop.row("e").get_by_role("link")).to_be_focused()
    keyboard.down("X")  # it is still held, and repeats
    for key in ("X", "Shift", "Control"):
        keyboard.up(key)

    desktop.row("busy").get_by_role("link").focus()
    keyboard.press("Control+Shift+X")
    expect(desktop.dialog).to_contain_text("This ends “busy”")
    keyboard.press("Enter")
    expect(desktop.row("last").get_by_role("link")).to_be_focused()
    expect(desktop.tile("open")).to_be_visible()
    assert titles(daemon) == ["c", "e", "f", "open", "last"]


def test_untitled_terminals_differ_and_the_filter_takes_several_words(desktop, daemon, create, far):
    for folder in ("api", "site"):
        (daemon.user_home / folder).mkdir()
    create(None, cwd="api", command="sleep 999")
    create(None, cwd="site", command="cat")
    create(None, cwd="site")
    far.call("terminal.create", title="deploy")
    daemon.call("environment.add", name="build-box", pairingCode=far.call("pairing.create")["code"])
    names = desktop.page.locator(".row .name")
    expect(names).to_have_text(["sleep in api", "cat in site", "bash in site", "deploy"])

    box = desktop.page.get_by_label("Filter terminals")
    for words, found in {"site CAT": ["cat in site"], "build-box": ["deploy"], "deploy api": []}.items():
        box.fill(words)
        expect(names).to_have_text(found)
    daemon.call(
        "terminal.rename", terminal=daemon.call("terminal.list")["terminals"][0]["handle"], title="deploy"
    )
    expect(names).to_have_text(["deploy"])
    expect(desktop.row("deploy")).to_contain_text("api · sleep")


def test_environments_come_and_go_live_and_in_plain_words(desktop, far):
    far.call("terminal.create", title="remote job")
    page = desktop.page
    desktop.settings("Environments")
    desktop.button("Add environment").click()
    page.get_by_label("Name").fill("box")
    page.get_by_label("Pairing code").fill("nonsense")
    desktop.button("Add").click()
    expect(desktop.alert("code")).to_be_visible()
    page.get_by_label("Pairing code").fill(far.call("pairing.create", scope="view")["url"])
    desktop.button("Add").click()
    expect(page.get_by_role("list", name="Environments")).to_contain_text("Watch only")
    heading = page.locator(".host", has_text="box")
    expect(heading).to_contain_text(socket.gethostname())
    expect(heading.get_by_text("View only")).to_be_visible()
    expect(desktop.row("remote job")).not_to_contain_text("Out of reach")

    far.stop()
    expect(desktop.row("remote job")).to_contain_text("Out of reach")
    expect(heading.locator("p")).to_have_text("Cannot reach box. Is it on, and its daemon running?")
    far.start("--listen", far.ready["remoteUrl"].removeprefix("https://"))
    expect(desktop.row("remote job")).not_to_contain_text("Out of reach")

    desktop.button("Remove box").click()
    desktop.button("Remove").click()
    expect(page.locator(".host, .row")).to_have_count(0)
    expect(page.get_by_text("No environments yet.")).to_be_visible()


def test_in_a_list_of_500_an_event_redraws_one_row_and_a_call_is_in_view(desktop, daemon, create):
    """499 of them are copies, added to the daemon's list on its way here."""
    handle = create("real", command="echo ready-$((1+1)); read; printf '\\e]9;<b>Tests</b> passed\\a'; cat")

    def relay(browser_side):
        def pass_on(message):
            reply = json.loads(message)
            if terminals := reply.get("result", {}).get("terminals"):
                terminals[:0] = [terminals[0] | {"handle": f"t{n}", "title": f"copy {n}"} for n in range(499)]
            browser_side.send(json.dumps(reply))

        browser_side.connect_to_server().on_message(pass_on)

    daemon.call("terminal.wait", terminal=handle, for_="text", pattern="ready-2")
    page = desktop.page
    page.route_web_socket("**/rpc", relay)
    page.reload()
    expect(page.locator(".row")).to_have_count(500)
    page.evaluate("""() => {
        window.touched = new Set();
        new MutationObserver((records) => records.forEach(({ target }) => {
            touched.add((target.closest ? target : target.parentElement).closest('.row')?.dataset.address);
        })).observe(document.querySelector('.list'),
            { subtree: true, childList: true, attributes: true, characterData: true });
    }""")
    daemon.call("terminal.send", terminal=handle, enter=True)
    expect(desktop.item("real")).to_contain_text("<b>Tests</b> passed")
    expect(desktop.item("real")).to_be_in_viewport()
    expect(desktop.row("real")).not_to_be_in_viewport()
    expect(page).to_have_title(re.compile(r"^\(1\) "))
    desktop.button("Dismiss real").click()
    expect(desktop.item("real")).to_have_count(0)
    assert page.evaluate("[...touched]") == [f"#terminal={handle}"]
