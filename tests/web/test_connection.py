"""The UI through restarts, dead connections and revocation."""

import signal

import pytest
from playwright.sync_api import expect

from tests.support.pane import Recorder, accessibility_faults


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["stop", "crash"])
def test_the_screen_is_right_after_a_restart_with_no_reload(desktop, daemon, create, how):
    create("work")
    desktop.open("work").enter("seq 3; until [ -e go ]; do sleep .05; done; echo meanwhile-$((1+1))")
    desktop.until(lambda: "3" in desktop.lines())
    daemon.stop(how)
    expect(desktop.connection).to_have_text("Reconnecting…")
    expect(desktop.alert("Reconnecting")).to_be_visible()
    (daemon.user_home / "go").touch()
    daemon.resume()
    desktop.sees("meanwhile-2")
    desktop.enter("echo $((6*7))")
    desktop.until(lambda: desktop.lines()[6:8] == ["42", "$"])
    assert desktop.lines() == daemon.call("terminal.read", terminal="work", screen=True)["lines"]
    expect(desktop.alert("Reconnecting")).to_be_hidden()


def test_input_typed_offline_waits_for_the_user(desktop, daemon, create, size_of):
    create("work")
    desktop.open("work")
    size = size_of("work")
    daemon.stop()
    expect(desktop.connection).to_have_text("Reconnecting…")
    desktop.enter("echo $((6*7))")
    notice = desktop.alert("Your input to “work” was not delivered (14 characters)")
    expect(notice).to_be_visible()
    desktop.button("Send now").click()
    expect(notice).to_be_visible()

    daemon.resume()
    expect(desktop.connection).to_have_text("Connected")
    assert daemon.call("terminal.read", terminal="work", screen=True)["lines"][0] == "$"
    assert size_of("work") == size  # although the notice has taken some of the room
    desktop.button("Send now").click()
    desktop.sees("42")
    expect(notice).to_be_hidden()


def test_later_keys_never_overtake_held_ones_and_all_outlast_a_reload(desktop, daemon, create):
    recorder = Recorder(daemon)
    create("work", command=recorder.command)
    page = desktop.open("work", showing="recording").page
    page.keyboard.type("rm -r d/")
    recorder.gets(desktop, "rm -r d/")
    daemon.stop()
    expect(desktop.connection).to_have_text("Reconnecting…")
    page.keyboard.type("tm")
    daemon.resume()
    expect(desktop.connection).to_have_text("Connected")
    desktop.enter("p")
    expect(desktop.alert("(4 characters)")).to_be_visible()
    assert accessibility_faults(desktop) == []

    page.reload()
    desktop.sees("recording")
    expect(desktop.alert("“work” was not delivered (4 characters)")).to_be_visible()
    assert recorder.typed == "rm -r d/"
    page.keyboard.press("Control+Shift+M")
    page.keyboard.press("Tab")
    expect(desktop.button("Send now")).to_be_focused()
    page.keyboard.press("Enter")
    recorder.gets(desktop, "rm -r d/tmp\r")
    desktop.reload()
    desktop.sees("recording")
    page.keyboard.type("!")
    recorder.gets(desktop, "rm -r d/tmp\r!")


@pytest.mark.parametrize("ending", ["drop", "reload"])
def test_input_whose_reply_was_lost_is_not_typed_twice(desktop, daemon, create, ending):
    recorder, sockets, lose_replies = Recorder(daemon), [], []

    def relay(browser_side):
        sockets.append(browser_side)
        daemon_side = browser_side.connect_to_server()
        daemon_side.on_message(lambda message: browser_side in lose_replies or browser_side.send(message))

    create("work", command=recorder.command)
    desktop.page.route_web_socket("**/rpc", relay)
    desktop.page.reload()
    desktop.open("work", showing="recording")
    lose_replies += sockets
    desktop.enter("once")
    recorder.gets(desktop, "once\r")
    if ending == "drop":
        sockets[-1].close()
    else:
        desktop.page.reload()
    expect(desktop.alert("may not have been delivered (5 characters)")).to_be_visible()
    expect(desktop.connection).to_have_text("Connected")
    desktop.sees("recording")
    desktop.button("Send now").click()
    desktop.page.keyboard.type("!")
    recorder.gets(desktop, "once\r!")


def test_a_held_password_is_not_stored(desktop, daemon, create):
    create("login", command="read -rsp Password: word; echo; echo length-${#word}")
    daemon.call("terminal.wait", terminal="login", for_="blocked")
    desktop.page.reload()
    desktop.open("login", showing="Password:")
    daemon.stop()
    expect(desktop.connection).to_have_text("Reconnecting…")
    desktop.page.keyboard.insert_text("hunter2")
    desktop.enter("")
    expect(desktop.alert("(8 characters)")).to_be_visible()
    assert "hunter2" not in desktop.page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    daemon.resume()
    expect(desktop.connection).to_have_text("Connected")
    desktop.button("Send now").click()
    desktop.sees("length-7")


def test_waking_finds_a_silent_connection_and_reports_input_of_unknown_fate(desktop, daemon, create):
    create("work")
    desktop.open("work")
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        desktop.page.keyboard.type("abc")
        desktop.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        expect(desktop.alert("may not have been delivered (3 characters)")).to_be_visible()
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    expect(desktop.connection).to_have_text("Connected")
    desktop.button("Discard").click()
    desktop.page.keyboard.press("Control+U")
    desktop.enter("echo $((6*7))")
    desktop.sees("42")


def test_a_phone_carries_on_after_a_restart(pair_phone, daemon, create):
    create("work", command="echo before-$((1+1))")
    phone = pair_phone().open("work", showing="before-2")
    daemon.stop()
    expect(phone.alert("Reconnecting")).to_be_visible()
    daemon.start("--listen", daemon.ready["remoteUrl"].removeprefix("https://"))
    expect(phone.alert("Reconnecting")).to_be_hidden()
    phone.page.get_by_label("Prompt").fill("echo after-$((1+1))")
    phone.button("Send").tap()
    phone.sees("after-2")


def test_a_device_revoked_while_away_is_told_so(pair_phone, daemon):
    phone = pair_phone()
    phone.page.goto("about:blank")
    daemon.call("device.revoke", device="Chrome on Android")
    phone.page.goto(daemon.ready["remoteUrl"])
    expect(phone.alert("revoked")).to_be_visible()
