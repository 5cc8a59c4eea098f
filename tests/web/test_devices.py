"""A browser as one device with its own settings, and pairing others."""

import json
import socket

from playwright.sync_api import expect

from tests.support.browser import PHONE


def test_each_link_signs_in_the_same_device_and_revoking_it_signs_out_every_tab(desktop, daemon, visit):
    links = [daemon.call("ui.link")["url"] for _ in range(2)]
    tabs = [desktop, *map(desktop.new_tab, links)]
    assert len(daemon.call("device.list")["devices"]) == 1
    expect(visit(links[0]).alert("code")).to_be_visible()

    tabs[2].settings("Devices")
    tabs[2].page.get_by_role("button", name="Revoke").click()
    tabs[2].button("Revoke").click()
    for tab in tabs:
        expect(tab.alert("revoked")).to_be_visible()
    desktop.new_tab(daemon.call("ui.link")["url"])
    for tab in tabs:
        expect(tab.connection).to_have_text("Connected")


def test_display_settings_merge_between_tabs_and_outlast_a_change_of_port(desktop, daemon):
    def shown(app):
        controls = [app.page.get_by_label(label) for label in ("Theme", "Text size", "screen reader")]
        return controls[0].input_value(), controls[1].input_value(), controls[2].is_checked()

    # As the first release stored them.
    released = {
        "theme": "system",
        "fontSize": 14,
        "fitWidth": False,
        "notifications": False,
        "screenReader": True,
    }
    desktop.page.evaluate(
        "s => { localStorage['orca.preferences'] = s }", json.dumps({"version": 1, "value": released})
    )
    desktop.page.reload()
    expect(desktop.connection).to_have_text("Connected")
    other = desktop.new_tab(daemon.url)
    for app in (desktop, other):
        app.settings("Display")
    desktop.page.get_by_label("Theme").select_option("dark")
    other.page.get_by_label("Text size").select_option("18")
    desktop.until(lambda: shown(desktop) == shown(other) == ("dark", "18", True))

    with socket.socket() as old_port:
        daemon.stop()
        old_port.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        old_port.bind(("127.0.0.1", int(daemon.url.rpartition(":")[2])))
        moved = desktop.new_tab(daemon.start().call("ui.link")["url"])
    moved.settings("Display")
    assert shown(moved) == ("dark", "18", True)
    token = json.loads(moved.page.evaluate("localStorage['orca.credentials']"))["value"]["token"]
    assert token not in json.dumps(moved.page.context.cookies())


def test_pairing_turns_the_listener_on_for_good_and_names_the_device(visit, new_daemon):
    daemon = new_daemon()
    url = json.loads(daemon.cli("ui", "--json").stdout)["result"]["url"]
    desktop = visit(url, permissions=["clipboard-read", "clipboard-write"])
    page = desktop.page
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def remote_url():
        return json.loads(daemon.cli("status", "--json").stdout)["result"]["remoteUrl"]

    def link_after(label):
        page.evaluate("navigator.clipboard.writeText('')")
        desktop.button(label).click()
        desktop.button("Copy link").click()
        return desktop.until(lambda: page.evaluate("navigator.clipboard.readText()"))

    expect(desktop.connection).to_have_text("Connected")
    desktop.settings("Devices")
    expect(desktop.dialog).to_contain_text("has a shell here, as you")
    expect(page.get_by_label("Listen on")).to_have_value("0.0.0.0:6769")
    assert remote_url() is None
    page.get_by_label("Listen on").fill(address)
    first = link_after("Turn on and show code")
    page.keyboard.press("Escape")
    desktop.settings("Devices")
    page.get_by_label("Device name").fill("<b>My phone")
    second = link_after("Show pairing code")

    phone = visit(first, PHONE)
    expect(phone.alert("code")).to_be_visible()
    phone.page.goto(second)
    expect(phone.connection).to_have_text("Connected")
    expect(desktop.dialog).to_contain_text("<b>My phone is paired.")
    desktop.button("Rename <b>My phone").click()
    desktop.enter("Pocket")
    expect(page.get_by_role("list", name="Paired devices")).to_contain_text("Pocket")

    daemon.cli("stop")
    expect(phone.connection).to_have_text("Reconnecting…")
    daemon.cli("terminal", "list")
    expect(phone.connection).to_have_text("Connected")
    desktop = desktop.new_tab(json.loads(daemon.cli("ui", "--json").stdout)["result"]["url"])
    desktop.settings("Devices")
    desktop.button("Turn off").click()
    expect(phone.connection).to_have_text("Reconnecting…")
    expect(desktop.button("Turn on and show code")).to_be_visible()
