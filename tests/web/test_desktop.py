"""The desktop's list, dialogs and settings."""

import json
import re

from playwright.sync_api import expect


def test_orca_ui_signs_in_once_and_leaves_no_secret_in_the_address(visit, daemon):
    url = json.loads(daemon.cli("ui", "--json").stdout)["result"]["url"]
    app = visit(url)
    expect(app.connection).to_have_text("Connected")
    history = app.page.context.new_cdp_session(app.page).send("Page.getNavigationHistory")
    assert [entry["url"] for entry in history["entries"]] == ["about:blank", f"{daemon.url}/"]
    assert app.page.context.cookies() == []
    app.page.reload()
    expect(app.connection).to_have_text("Connected")

    latecomer = visit(url)
    expect(latecomer.page.get_by_role("heading", name="Sign in")).to_be_visible()
    expect(latecomer.page.get_by_role("alert")).to_contain_text("code")
    latecomer.page.goto(daemon.call("ui.link")["url"])
    expect(latecomer.connection).to_have_text("Connected")


def test_create_rename_and_close_with_the_keyboard_alone(desktop, daemon, tmp_path):
    daemon.call("project.add", name="site", path=str(tmp_path))
    page = desktop.page
    page.keyboard.press("Control+Shift+Enter")
    page.get_by_label("Project").select_option("site")
    expect(page.get_by_label("Shell")).to_be_hidden()
    expect(page.get_by_label("Command")).to_be_focused()
    desktop.enter("echo started-$((1+1))")
    desktop.sees("started-2")
    desktop.enter("echo typed-$((1+1))")
    desktop.sees("typed-2")
    expect(page.locator(".project + .row")).to_contain_text(str(tmp_path))

    page.keyboard.press("Control+Shift+E")
    desktop.enter("renamed")
    expect(desktop.row("renamed")).to_be_visible()
    expect(page).to_have_title(re.compile("^renamed"))
    expect(desktop.dialog).to_be_hidden()  # it takes every shortcut until the reply, which follows the event

    page.keyboard.press("Control+Shift+X")
    expect(desktop.dialog).to_contain_text("This ends “renamed”")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No terminals are running.")).to_be_visible()
    assert daemon.call("terminal.list")["terminals"] == []


def test_a_refusal_shows_its_reason_and_keeps_the_form(desktop, daemon):
    desktop.button("New terminal").click()
    desktop.page.get_by_label("Folder").fill("/no/such/folder")
    desktop.button("Create").click()
    expect(desktop.alert("/no/such/folder")).to_be_visible()
    assert daemon.call("terminal.list")["terminals"] == []
    desktop.page.get_by_label("Folder").fill("/")
    desktop.button("Create").click()
    desktop.sees("$")


def test_the_shell_picker_appears_where_the_host_offers_shells(desktop, daemon):
    """Only Windows offers any, so the list is rewritten on its way here. The refusal is the daemon's own."""

    def relay(browser_side):
        def pass_on(message):
            offered = '"selectableAs":"git-bash"'
            browser_side.send(message.replace('"selectableAs":null', offered, 1))

        browser_side.connect_to_server().on_message(pass_on)

    desktop.page.route_web_socket("**/rpc", relay)
    desktop.page.reload()
    desktop.button("New terminal").click()
    desktop.page.get_by_label("Shell").select_option("git-bash")
    desktop.button("Create").click()
    expect(desktop.alert("Windows")).to_be_visible()
    assert daemon.call("terminal.list")["terminals"] == []


def test_titles_and_folders_are_live_and_stay_text(desktop, daemon, create):
    markup = "<img src=x onerror=alert(1)>"
    (daemon.user_home / "<b>bold").mkdir()
    create(markup)
    desktop.open(markup).enter(r"cd '<b>bold'; printf '\e]2;<i>%s</i>\a' set")
    expect(desktop.row(markup)).to_contain_text("<b>bold · <i>set</i>")
    expect(desktop.page.locator("img:not(.logo), b, i")).to_have_count(0)


def test_an_open_terminal_follows_its_restart(desktop, daemon, create):
    create("job", command="echo . >> runs; echo run-$(wc -l < runs)")
    desktop.open("job").sees("run-1")
    daemon.call("terminal.restart", terminal="job", force=True)
    desktop.sees("run-2")
    desktop.open("job").enter("echo typed-$((1+1))")
    desktop.sees("typed-2")


def test_moving_between_terminals(desktop, create):
    for name in ("one", "two", "three"):
        create(name, command=f"printf 'in-%s\\n' {name}")
    expect(desktop.page.locator(".row")).to_have_count(3)
    keyboard = desktop.open("one").page.keyboard
    keyboard.press("Control+Shift+ArrowDown")
    desktop.sees("in-two")
    keyboard.press("Control+Shift+ArrowUp")
    keyboard.press("Control+Shift+ArrowUp")
    desktop.sees("in-three")
    keyboard.press("Control+Shift+L")
    keyboard.type("TWO")
    expect(desktop.page.locator(".row")).to_have_count(1)
    keyboard.press("ArrowDown")
    keyboard.press("Enter")
    desktop.sees("in-two")
    expect(desktop.row("two").get_by_role("link")).to_have_attribute("aria-current", "true")
    desktop.enter("echo $((6*7))")
    desktop.sees("42")


def test_the_default_shell_is_stored(desktop, daemon):
    desktop.settings("Terminal")
    desktop.page.get_by_label("Default shell").select_option("sh")
    expect(desktop.dialog).to_contain_text("Saved.")
    assert daemon.call("terminal.create", dryRun=True)["plan"]["shell"] == "sh"


def test_the_theme_follows_the_system_until_one_is_chosen(desktop, create):
    create("work")
    light_text, dark_text = "rgb(29, 37, 45)", "rgb(221, 227, 234)"
    expect(desktop.open("work").screen).to_have_css("color", light_text)
    desktop.page.emulate_media(color_scheme="dark")
    expect(desktop.screen).to_have_css("color", dark_text)
    desktop.settings("Display")
    desktop.page.get_by_label("Theme").select_option("light")
    desktop.page.reload()
    expect(desktop.screen).to_have_css("color", light_text)


def test_screen_reader_mode_exposes_the_output(desktop, create):
    create("work", command="echo spoken-$((1+1))")
    desktop.open("work").settings("Display")
    desktop.page.get_by_label("screen reader").check()
    desktop.page.keyboard.press("Escape")
    expect(desktop.page.get_by_role("listitem").filter(has_text="spoken-2")).to_have_count(1)


def test_a_saved_environment_is_reached_through_the_relay(desktop, daemon, far):
    code = far.call("pairing.create")["code"]
    assert daemon.cli("environment", "add", "--name", "build-box", "--pairing-code", code).returncode == 0
    heading = desktop.page.get_by_role("heading", name="build-box")
    expect(heading).to_contain_text("Connected")

    desktop.button("New terminal").click()
    desktop.page.get_by_label("Environment").select_option(label="build-box")
    desktop.page.get_by_label("Command").fill("echo far-$((1+1))")
    desktop.button("Create").click()
    desktop.sees("far-2")
    desktop.enter("echo $((6*7))")
    desktop.sees("42")
    assert (len(far.call("terminal.list")["terminals"]), daemon.call("terminal.list")["terminals"]) == (1, [])

    far.call("device.revoke", device=far.call("device.list")["devices"][0]["id"])
    expect(heading).to_contain_text("Access revoked")
    expect(desktop.connection).to_have_text("Connected")
