"""The UI through restarts, dead connections and revocation."""

import signal

import pytest
from playwright.sync_api import expect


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
