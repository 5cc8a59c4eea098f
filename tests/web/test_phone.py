"""A paired phone, over TLS."""

import re

import segno
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.programs import need


def test_the_qr_code_pairs_a_phone_and_revoking_cuts_it_off(desktop, visit, daemon, create):
    create("secret work")
    desktop.settings("Devices")
    desktop.button("Show pairing code").click()
    desktop.button("Copy link").click()
    url = desktop.until(lambda: desktop.page.evaluate("navigator.clipboard.readText()"))
    outline = desktop.page.get_by_role("img", name="Pairing QR code").locator("path").get_attribute("d")
    drawn = {(int(x), int(y)) for x, y in re.findall(r"M(\d+) (\d+)", outline)}
    codes = (segno.make(url, error=level).matrix for level in "LMQH")
    assert drawn in ({(x, y) for y, row in enumerate(c) for x, dark in enumerate(row) if dark} for c in codes)

    phone = visit(url, PHONE).open("secret work")
    expect(desktop.dialog).to_contain_text("Chrome on Android is paired.")
    desktop.button("Revoke Chrome on Android").click()
    desktop.button("Revoke").click()
    expect(phone.alert("revoked")).to_be_visible()
    assert "secret work" not in phone.page.content()
    assert [device["scope"] for device in daemon.call("device.list")["devices"]] == ["owner"]

    phone.page.get_by_label("paste a pairing code").fill(f" {daemon.call('pairing.create')['code']} ")
    phone.button("Pair this device").click()
    phone.sees("$")


def test_watching_never_resizes_but_typing_does_until_the_phone_leaves(desktop, pair_phone, create, size_of):
    create("shared", cols=50, rows=10)
    desktop.open("shared").enter("echo $((6*7))")
    desktop.sees("42")
    wide = size_of("shared")
    phone = pair_phone().open("shared", showing="42")
    phone.page.set_viewport_size({"width": 390, "height": 700})
    phone.drag((200, 200), (200, 400))
    phone.page.locator(".stage").tap()
    expect(phone.page.get_by_label("Terminal input")).to_be_focused()
    assert size_of("shared") == wide

    phone.enter("echo phone-$((1+1))")
    desktop.sees("phone-2")
    assert size_of("shared")[0] < 50
    expect(desktop.page.get_by_role("button", name="Fit to window")).to_be_visible()
    phone.button("Back to the list").tap()
    expect(phone.row("shared")).to_be_visible()
    desktop.until(lambda: size_of("shared") == wide)


def test_vim_with_the_key_row_and_a_reload(pair_phone, daemon, create):
    create("edit", command=f"{need('vim')} -u NONE -N note.txt")
    phone = pair_phone().open("edit", showing="[New]")
    phone.page.locator(".stage").tap()
    phone.page.keyboard.type("iac")
    phone.button("Left").tap()
    phone.page.keyboard.type("b")
    phone.button("Tab").tap()
    phone.page.keyboard.type("wrong")
    phone.button("Ctrl").tap()
    phone.page.keyboard.type("wok")
    phone.sees("okc")
    phone.page.reload()
    phone.sees("okc")
    phone.button("Esc").tap()
    phone.page.locator(".stage").tap()
    phone.enter(":wq")
    phone.sees("$")
    phone.until(lambda: (daemon.user_home / "note.txt").exists())
    assert (daemon.user_home / "note.txt").read_text() == "ab\tokc\n"


def test_the_composer_submits_whole_and_keeps_a_draft(pair_phone, create):
    create("agent")
    phone = pair_phone().open("agent")
    box = phone.page.get_by_label("Prompt")
    box.fill("echo one-$((1+1))\necho two-$((1+1)); yes")
    phone.page.go_back()
    phone.open("agent").button("Send").tap()
    expect(box).to_have_value("")
    phone.until(lambda: phone.lines().count("y") > 10)
    phone.button("Interrupt").tap()
    phone.sees("$")


def test_dragging_scrolls_history_and_a_pager_without_resizing(pair_phone, create, size_of):
    create("log", command="seq 1000 1500", cols=200, rows=30)
    create("pager", command=f"seq 1000 1500 | {need('less')}", cols=60, rows=30)
    phone = pair_phone().open("log", showing="1500")
    phone.drag((200, 100), (200, 500))
    expect(phone.screen).not_to_contain_text("1500")
    phone.drag((350, 300), (50, 300))
    assert phone.page.locator(".stage").evaluate("stage => stage.scrollLeft") > 100

    phone.button("More").tap()
    phone.button("Shrink to fit").tap()
    phone.until(lambda: phone.screen.bounding_box()["width"] <= 390)
    phone.button("More").tap()
    phone.button("Show as text").tap()
    expect(phone.dialog).to_contain_text("1000\n1001")
    phone.button("Dismiss").tap()

    phone.button("Back to the list").tap()
    phone.open("pager", showing="1028").drag((200, 350), (200, 100))
    expect(phone.screen).not_to_contain_text("1005")
    assert (size_of("log"), size_of("pager")) == ((200, 30), (60, 30))


def test_the_cursor_and_the_keys_stay_above_the_keyboard(pair_phone, create):
    create("tall", command="seq 100", cols=40, rows=60)
    phone = pair_phone().open("tall", showing="99")
    phone.page.locator(".stage").tap()
    # As Safari does it: the window keeps its size, and only the visual viewport shrinks.
    phone.page.evaluate(
        "Object.defineProperty(visualViewport, 'height', {value: 420}).dispatchEvent(new Event('resize'))"
    )

    def bottom(selector):
        return phone.page.evaluate("s => document.querySelector(s).getBoundingClientRect().bottom", selector)

    phone.until(lambda: bottom(".xterm-cursor") <= bottom(".stage") + 1 < bottom(".composer") <= 420)


def test_a_view_device_sees_no_control_that_it_cannot_use(pair_phone, daemon, create):
    create("shown", command="echo seen-$((1+1))")
    phone = pair_phone("view")

    def buttons():
        return [
            b.get_attribute("aria-label") or b.inner_text() for b in phone.page.get_by_role("button").all()
        ]

    expect(phone.page.get_by_text("View only")).to_be_visible()
    assert buttons() == ["Search all terminals", "Settings"]
    phone.button("Settings").tap()
    expect(phone.page.get_by_label("Theme")).to_be_visible()
    expect(phone.page.get_by_role("tab")).to_have_text(["Display", "Notifications"])
    phone.button("Dismiss").tap()

    phone.open("shown", showing="seen-2").button("More").tap()
    expect(phone.page.locator(".xterm-cursor")).to_be_visible()
    assert buttons() == ["Back to the list", "More", "Dismiss", "Search", "Show as text", "Shrink to fit"]
    expect(phone.page.get_by_label("Prompt")).to_have_count(0)
