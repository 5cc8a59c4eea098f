"""A paired phone, over TLS."""

import re
import sys

import segno
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.pane import Recorder, in_view, set_hidden
from tests.support.programs import need

# A menu as agents draw them: a key answers it at once, and the next question follows.
MENU = r"""
import base64, itertools, os, tty
tty.setraw(0)
for number in itertools.count(1):
    message = base64.b64encode(b"Question %d" % number)
    os.write(1, b"\x1b[?2004hQuestion %d: 1. Yes 2. Always 3. No\r\n" % number)
    os.write(1, b"\x1b]7501;state=blocked:kind=permission:msg=%s\a" % message)
    os.write(1, b"got %r\r\n" % os.read(0, 99))
"""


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
    phone.page.get_by_label("Prompt").fill("secret draft")
    desktop.button("Revoke Chrome on Android").click()
    desktop.button("Revoke").click()
    expect(phone.alert("revoked")).to_be_visible()
    assert "secret work" not in phone.page.content()
    assert "secret" not in phone.page.evaluate("JSON.stringify(localStorage)")
    assert [device["scope"] for device in daemon.call("device.list")["devices"]] == ["owner"]

    phone.page.get_by_label("paste a pairing code").fill(f" {daemon.call('pairing.create')['code']} ")
    phone.button("Pair this device").click()
    phone.sees("$")


def choose(phone, action):
    phone.button("More").tap()
    phone.dialog.get_by_role("button", name=action).tap()


def submit(phone, text):
    phone.page.get_by_label("Prompt").fill(text)
    phone.button("Send").tap()


def test_neither_watching_nor_typing_costs_the_desktop_its_size(desktop, pair_phone, create, size_of):
    create("shared", cols=50, rows=10)
    desktop.open("shared").enter("echo $((6*7))")
    desktop.sees("42")
    wide = size_of("shared")
    phone = pair_phone().open("shared", showing="42")
    phone.page.set_viewport_size({"width": 390, "height": 700})
    phone.drag((200, 200), (200, 400))
    submit(phone, "echo box-$((1+1))")
    desktop.sees("box-2")
    phone.page.locator(".stage").tap()
    phone.page.keyboard.type(f"echo {'.' * 60} phone-$((1+1)) typed")
    phone.until(lambda: in_view(phone, "typed"))
    phone.button("Enter").tap()
    desktop.sees("phone-2")
    assert size_of("shared") == wide


def test_a_borrowed_size_ignores_the_draft_and_goes_back_with_the_phone(desktop, pair_phone, create, size_of):
    create("shared")
    desktop.open("shared").enter("echo $((6*7))")
    desktop.sees("42")
    wide = size_of("shared")
    phone = pair_phone().open("shared", showing="42")
    choose(phone, "Resize for this screen")
    narrow = phone.until(lambda: size_of("shared") != wide and size_of("shared"))
    assert narrow[0] < 50
    expect(desktop.page.get_by_role("button", name="Fit to window")).to_be_visible()

    stage = phone.page.locator(".stage")
    height = stage.bounding_box()["height"]
    phone.page.clock.install()
    phone.page.get_by_label("Prompt").fill("one\ntwo\nthree\nfour")
    phone.until(lambda: stage.bounding_box()["height"] < height - 40)
    phone.page.clock.run_for(1000)
    phone.button("Interrupt").tap()
    phone.sees("^C")
    assert size_of("shared") == narrow

    set_hidden(phone, True)
    # The phone subscribes anew to give the size back, and a key borrows it only once that is answered.
    phone.until(lambda: size_of("shared") == wide and len(phone.lines()) == wide[1] != narrow[1])
    set_hidden(phone, False)
    phone.button("Interrupt").tap()
    phone.until(lambda: size_of("shared") == narrow)
    phone.button("Back to the list").tap()
    phone.until(lambda: size_of("shared") == wide)


def test_a_number_from_the_box_picks_that_choice_and_no_enter_follows(pair_phone, daemon, create):
    (daemon.user_home / "menu.py").write_text(MENU)
    create("menu", command=f"{sys.executable} menu.py")
    daemon.call("terminal.wait", terminal="menu", for_="blocked")
    phone = pair_phone().open("menu", showing="Question 1")
    submit(phone, "no, leave it")
    expect(phone.page.get_by_text("asking for permission")).to_be_visible()
    expect(phone.page.get_by_label("Prompt")).to_have_value("no, leave it")
    submit(phone, "3")
    phone.sees("got b'3'")
    phone.button("Esc").tap()
    phone.sees("Question 3")
    assert [line for line in phone.lines() if "got" in line] == ["got b'3'", r"got b'\x1b'"]


def test_a_second_tap_on_send_sends_nothing_and_ctrl_does_not_linger(pair_phone, daemon, create):
    recorder = Recorder(daemon, "\x1b[?2004h")
    create("agent", command=recorder.command)
    phone = pair_phone().open("agent", showing="recording")
    box, control = phone.page.get_by_label("Prompt"), phone.button("Ctrl")
    control.tap()
    expect(control).to_have_attribute("aria-pressed", "true")
    box.tap()
    expect(control).to_have_attribute("aria-pressed", "false")
    control.tap()
    phone.page.keyboard.type("rhello")
    control.tap()
    phone.button("Send").tap()
    phone.button("Send").tap()
    phone.button("Up").tap()
    submit(phone, "3")
    recorder.gets(phone, "\x12\x1b[200~hello\x1b[201~\r\x1b[A3\r")


def test_an_agents_answer_is_wrapped_and_its_screen_is_readable(pair_phone, daemon, agent):
    daemon.call("terminal.resize", terminal=agent("fix"), cols=200, rows=30)
    phone = pair_phone().open("fix", showing=">")
    prompt = "Explain <b>this</b> " + "at length " * 15 + "please"
    submit(phone, prompt)
    answer = phone.page.get_by_role("group", name="The answer's text")
    expect(answer).to_have_text(f"Done: {prompt}")
    assert answer.evaluate("text => text.scrollWidth <= innerWidth && text.scrollHeight > 60")
    expect(phone.screen).to_have_css("font-size", "12px")
    for key in phone.page.locator(".typing button").all():
        assert min(key.bounding_box()["width"], key.bounding_box()["height"]) >= 44
    submit(phone, "Hold")
    expect(answer).to_be_hidden()


def test_the_text_has_every_line_and_follows_the_output(pair_phone, create):
    create("log", command="seq 10001 $((2*7000))", cols=200)
    phone = pair_phone().open("log", showing="14000")
    phone.button("Show as text").tap()
    text = phone.page.get_by_role("document", name="Text")
    assert text.text_content().split("\n")[1:4001] == [str(n) for n in range(10001, 14001)]
    submit(phone, "seq -s ' ' 50")
    expect(text).to_contain_text("48 49 50")
    assert text.evaluate(
        "t => t.scrollWidth == t.clientWidth && t.scrollTop + t.clientHeight > t.scrollHeight - 2"
    )


def test_after_a_rotation_the_oldest_line_can_be_reached_and_a_search_pans(pair_phone, create):
    create(
        "log",
        command=r"clear; printf 'old%s\n' est; seq 20; printf '%150s%s\n' nee dle; seq 18",
        cols=200,
        rows=36,
    )
    phone = pair_phone().open("log", showing="needle")
    phone.drag((200, 100), (200, 500))
    phone.page.set_viewport_size({"width": 780, "height": 390})
    for _ in range(4):
        phone.drag((300, 70), (300, 300))
    phone.until(lambda: in_view(phone, "oldest"))

    assert not in_view(phone, "needle")
    choose(phone, "Search")
    phone.page.get_by_label("Search text").fill("needle")
    phone.until(lambda: in_view(phone, "needle"))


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
    phone.reload()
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
    expect(phone.open("agent").page.get_by_label("Prompt")).to_have_value(re.compile("yes$"))
    phone.page.reload()
    phone.button("Send").tap()
    expect(box).to_have_value("")
    assert "one-" not in phone.page.evaluate("JSON.stringify(localStorage)")
    phone.until(lambda: phone.lines().count("y") > 10)
    phone.button("Interrupt").tap()
    phone.sees("$")


def test_dragging_scrolls_history_and_a_pager_without_resizing(pair_phone, create, size_of):
    create("log", command="seq 1000 $((2*750))", cols=200, rows=30)
    create("pager", command=f"seq 1000 1500 | {need('less')}", cols=60, rows=30)
    phone = pair_phone().open("log", showing="1500")
    phone.drag((200, 100), (200, 500))
    expect(phone.screen).not_to_contain_text("1500")
    phone.drag((350, 300), (50, 300))
    assert phone.page.locator(".stage").evaluate("stage => stage.scrollLeft") > 100

    choose(phone, "Shrink to fit")
    phone.until(lambda: phone.screen.bounding_box()["width"] <= 390)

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
    in_header = ["Back to the list", "Show as text", "More"]
    assert buttons() == [*in_header, "Dismiss", "Search", "Commands", "Show as text", "Shrink to fit"]
    expect(phone.page.get_by_label("Prompt")).to_have_count(0)
