"""What the keyboard and the mouse send."""

import pytest
from playwright.sync_api import expect

from tests.support.pane import Recorder, clipboard, place_of

MOUSE_ON = "\x1b[?1000h\x1b[?1006h"

PLAIN = {
    "Control+/": "\x1f",
    "Control+Shift+Digit6": "\x1e",
    "Control+6": "\x1e",
    "Control+2": "\0",
    "Control+Space": "\0",
    "Control+a": "\x01",
    "Alt+b": "\x1bb",
    "Alt+Shift+KeyB": "\x1bB",
    "Control+Alt+h": "\x1b\x08",
    "Control+ArrowLeft": "\x1b[1;5D",
    "Shift+Tab": "\x1b[Z",
    "Shift+Enter": "\r",
    "Escape": "\x1b",
}
KITTY = {
    "Shift+Enter": "\x1b[13;2u",
    "Control+Enter": "\x1b[13;5u",
    "Escape": "\x1b[27u",
    "Control+i": "\x1b[105;5u",
    "Control+/": "\x1b[47;5u",
    "Control+Shift+KeyP": "\x1b[112;6u",
    "Alt+Backspace": "\x1b[127;3u",
    "Control+c": "\x1b[99;5u",
    "a": "a",
    "Enter": "\r",
}
KITTY_ALL_KEYS = {"a": "\x1b[97u", "Shift+KeyA": "\x1b[97;2u", "Space": "\x1b[32u", "Enter": "\x1b[13u"}
MODIFY_OTHER_KEYS = {
    "Control+Enter": "\x1b[27;5;13~",
    "Control+i": "\x1b[27;5;105~",
    "Control+Shift+KeyP": "\x1b[27;6;80~",
    "Alt+.": "\x1b[27;3;46~",
    "a": "a",
}


@pytest.mark.parametrize(
    ("request_", "keys"),
    [("", PLAIN), ("\x1b[>1u", KITTY), ("\x1b[>9u", KITTY_ALL_KEYS), ("\x1b[>4;2m", MODIFY_OTHER_KEYS)],
    ids=["plain", "kitty", "kitty-all-keys", "modifyOtherKeys"],
)
def test_keys_arrive_as_from_a_native_terminal(desktop, daemon, create, request_, keys):
    recorder = Recorder(daemon, request_)
    create("keys", command=recorder.command)
    daemon.call("terminal.wait", terminal="keys", for_="text", pattern="^recording")
    desktop.open("keys", showing="recording")  # so the page learns of the protocol from a snapshot
    for key in keys:
        desktop.page.keyboard.press(key)
    recorder.gets(desktop, "".join(keys.values()))


def test_a_paste_larger_than_one_message_arrives_whole_and_before_the_next_key(desktop, daemon, create):
    recorder = Recorder(daemon)
    create("clip", command=recorder.command)
    desktop.open("clip", showing="recording")
    desktop.page.evaluate("navigator.clipboard.writeText('😀'.repeat(1_100_001))")
    desktop.page.keyboard.press("Control+Shift+V")
    desktop.page.keyboard.type("!")
    desktop.until(lambda: (daemon.user_home / "typed").stat().st_size > 4_400_004)
    whole = recorder.typed == "😀" * 1_100_001 + "!"
    assert whole


def test_keys_after_a_refused_paste_wait_behind_it(desktop, daemon, create):
    daemon.stop()
    daemon.configure("[limits]\ninputBytes = 65536\n")
    daemon.resume()
    recorder = Recorder(daemon)
    create("clip", command=recorder.command)
    desktop.open("clip", showing="recording")
    desktop.page.evaluate("navigator.clipboard.writeText('x'.repeat(100_000))")
    desktop.page.keyboard.press("Control+Shift+V")
    desktop.page.keyboard.press("Enter")
    expect(desktop.alert("was not delivered (100,001 characters)")).to_contain_text("limits.inputBytes")
    desktop.page.keyboard.press("Control+c")
    desktop.button("Discard").click()
    desktop.page.keyboard.type("!")
    recorder.gets(desktop, "\x03!")


def note_browser_actions(app):
    """Keep the events that would make the browser paste, or open its menu."""
    app.page.evaluate(
        """() => {
            window.actions = [];
            addEventListener('paste', () => actions.push('paste'), true);
            addEventListener('contextmenu', (event) => {
                setTimeout(() => event.defaultPrevented || actions.push('menu'));
            }, true);
        }"""
    )


def test_a_click_that_the_program_gets_does_nothing_else(desktop, daemon, create):
    recorder = Recorder(daemon, f"{MOUSE_ON}{daemon.url}/health\r\n")
    create("mouse", command=recorder.command)
    page = desktop.open("mouse", showing="recording").page
    note_browser_actions(desktop)
    page.keyboard.down("Shift")
    page.mouse.dblclick(*place_of(desktop, "recording"))
    page.keyboard.up("Shift")
    for button in ("middle", "right", "left"):
        page.mouse.click(*place_of(desktop, "/health"), button=button)
    recorder.gets(desktop, "".join(f"\x1b[<{button};2;1{end}" for button in (1, 2, 0) for end in "Mm"))
    assert page.evaluate("actions") == []

    page.keyboard.down("Shift")
    page.mouse.click(*place_of(desktop, "recording"), button="right")
    desktop.until(lambda: page.evaluate("actions") == ["menu"])
    assert len(page.context.pages) == 1


def test_only_a_plain_click_opens_a_link(desktop, daemon, create):
    url = f"{daemon.url}/health"
    create("links", command=f"clear; echo {url}; cat >/dev/null")
    page = desktop.open("links", showing=url).page
    desktop.until(lambda: desktop.lines()[0] == url)
    page.evaluate("() => { window.opened = []; window.open = (address) => opened.push(address) }")
    page.mouse.move(*place_of(desktop, url))
    expect(page.locator(".xterm-cursor-pointer")).to_be_visible()
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)

    def opened_by(**click):
        page.mouse.click(*place_of(desktop, url), **click)
        page.clock.run_for(1000)
        return page.evaluate("opened.splice(0)")

    assert opened_by() == [url]
    assert opened_by(button="right") == []
    assert opened_by(button="middle") == []
    assert opened_by(click_count=2) == []


@pytest.mark.parametrize("then", ["prompt", "reload", "exit"])
def test_text_can_be_selected_after_a_program_died_with_the_mouse(desktop, daemon, create, then):
    recorder = Recorder(daemon, MOUSE_ON)
    create("mouse", command=recorder.command, exitWithCommand=then == "exit")
    page = desktop.open("mouse", showing="recording").page
    expect(page.locator(".enable-mouse-events")).to_be_visible()
    recorder.kill()
    if then == "exit":
        expect(desktop.button("Restart")).to_be_visible()
    else:
        desktop.sees("$")
    if then == "reload":
        daemon.call("terminal.wait", terminal="mouse", for_="prompt")
        page.reload()
    page.mouse.dblclick(*place_of(desktop, "recording"))
    page.keyboard.press("Control+Shift+C")
    assert clipboard(desktop) == "recording"
