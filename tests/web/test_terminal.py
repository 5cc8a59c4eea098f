"""Working in one terminal on the desktop."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.pane import python
from tests.support.programs import need


def test_typing_shows_the_result_and_the_terminal_takes_the_windows_size(desktop, create, size_of):
    create("work", cols=50, rows=10)
    desktop.open("work").enter("echo $((6*7)) é漢")
    desktop.sees("42 é漢")
    cols, rows = size_of("work")
    assert cols > 100
    assert rows == len(desktop.lines())

    desktop.page.set_viewport_size({"width": 900, "height": 500})
    desktop.until(lambda: size_of("work")[0] < cols and size_of("work")[1] == len(desktop.lines()) < rows)


def test_vim_survives_a_reload(desktop, daemon, create):
    create("edit")
    desktop.open("edit").enter("echo before-$((1+1))")
    desktop.enter(f"{need('vim')} -u NONE -N note.txt")
    desktop.sees("[New]")
    desktop.page.keyboard.type("ifirst line\nsecond line")
    desktop.sees("second line")

    desktop.reload()
    desktop.sees("second line")
    assert desktop.lines() == daemon.call("terminal.read", terminal="edit", screen=True)["lines"]
    desktop.page.keyboard.press("ArrowUp")
    desktop.page.keyboard.type("!")
    desktop.page.keyboard.press("Escape")
    desktop.enter(":wq")
    desktop.sees("before-2")
    assert (daemon.user_home / "note.txt").read_text() == "first line!\nsecond line\n"


# From the key press to the prompt being drawn, by the page's own clock.
TIME_THE_INTERRUPT = """() => {
    const rows = document.querySelector('.xterm-rows');
    let pressed;
    addEventListener('keydown', (event) => { pressed = event.timeStamp }, true);
    window.interruptMs = new Promise((resolve) => new MutationObserver(() => {
        if (rows.textContent.includes('ready-2>')) resolve(performance.now() - pressed);
    }).observe(rows, {childList: true, subtree: true}));
}"""


@pytest.mark.parametrize("device", ["desktop", "phone"])
def test_ctrl_c_stops_a_flood_without_playing_its_backlog(request, device, daemon, create):
    create("flood", command="PS1='ready-$((1+1))> '; yes")
    app = (
        request.getfixturevalue("desktop") if device == "desktop" else request.getfixturevalue("pair_phone")()
    )
    app.open("flood", showing="y").page.locator(".stage").click()
    app.page.evaluate(TIME_THE_INTERRUPT)

    def offset():
        return daemon.call("terminal.send", terminal="flood", text="")["offset"]

    most_of_a_ring = offset() + 7_000_000
    app.until(lambda: offset() > most_of_a_ring)
    app.page.keyboard.press("Control+c")
    app.sees("ready-2>")
    elapsed = app.page.evaluate("interruptMs")
    print(f"the prompt was back after {elapsed:.0f} ms")
    assert elapsed < 3000  # the aim is a second; the rest is room for a busy machine


def test_the_backlog_of_a_flood_that_is_over_is_skipped(desktop, daemon, create):
    received = []
    desktop.page.on("websocket", lambda socket: socket.on("framereceived", lambda f: received.append(len(f))))
    desktop.page.reload()
    create("flood", command="echo waiting-$((1+1)); read; yes | head -n 2000000; echo over-$((1+1))")
    desktop.open("flood", showing="waiting-2")
    # The page stands still during these synchronous requests, as a sleeping laptop's would.
    calls = [
        ("terminal.send", {"enter": True}),
        ("terminal.wait", {"for": "text", "pattern": "^over-2"}),
        ("terminal.wait", {"for": "idle", "idleMs": 3000}),
    ]
    desktop.page.evaluate(
        """([token, calls]) => calls.forEach(([method, params]) => {
            const request = new XMLHttpRequest();
            request.open('POST', 'rpc', false);
            request.setRequestHeader('Authorization', `Bearer ${token}`);
            request.setRequestHeader('Content-Type', 'application/json');
            params.terminal = 'flood';
            request.send(JSON.stringify({jsonrpc: '2.0', id: 1, method, params}));
        })""",
        [daemon.token, calls],
    )
    desktop.sees("over-2")
    assert sum(received) < 1_000_000  # of 6 MB, all still in the ring


def test_ctrl_c_gets_past_a_paste_that_nothing_reads(desktop, create):
    create("stuck", command="echo waiting-$((1+1)); sleep 999")
    desktop.open("stuck", showing="waiting-2")
    desktop.page.evaluate("navigator.clipboard.writeText('#\\n'.repeat(1e5))")
    desktop.page.keyboard.press("Control+Shift+V")
    desktop.sees("#")
    desktop.page.keyboard.press("Control+c")
    expect(desktop.page.get_by_text("The interrupt dropped")).to_be_visible()


def test_the_browser_types_no_answers(desktop, create):
    # With focus reports on, xterm.js would also report at once.
    source = r"""
import os, tty
tty.setraw(0)
os.write(1, b"\x1b[?1004h\x1b[6n\x1b]11;?\x07\x1b]52;c;?\x07\x1bP$qm\x1b\\\x1b[casked\r\n")
got = b""
while not got.endswith(b"!"):
    got += os.read(0, 999)
print("counts", *map(got.count, (b"R", b"[I", b"]52", b"[?")))
"""
    create("ask", command=f"echo waiting; read; {python(source)}")
    desktop.open("ask", showing="waiting").enter("")
    expect(desktop.screen.locator("> div", has_text=re.compile(r"^asked\s*$"))).to_be_visible()
    desktop.page.keyboard.type("!")
    desktop.sees("counts 1 0 0 1")  # the daemon's cursor report and attributes; no focus, no clipboard


def test_a_query_that_got_past_the_daemon_would_still_not_be_answered(desktop, create):
    queries = "\x1b[c\x1b[>c\x1b[5n\x1b[6n\x1b[?6n\x1b[4$p\x1b[?1$p\x1bP$qm\x1b\\"
    queries += "\x1b]11;?\a\x1b]4;1;?\a\x1b[18t"
    typed = []

    def relay(browser_side):
        def to_browser(message):
            if isinstance(message, str) and '"terminal.reset"' in message:
                reset = json.loads(message)
                reset["params"]["ansi"] += f"{queries}asked\r\n"
                message = json.dumps(reset)
            browser_side.send(message)

        def to_daemon(message):
            if (call := json.loads(message))["method"] == "terminal.send":
                typed.append(call["params"]["text"])
            daemon_side.send(message)

        daemon_side = browser_side.connect_to_server()
        daemon_side.on_message(to_browser)
        browser_side.on_message(to_daemon)

    create("ask")
    desktop.page.route_web_socket("**/rpc", relay)
    desktop.page.reload()
    desktop.open("ask", showing="asked").page.keyboard.type("!")
    assert desktop.until(lambda: typed) == ["!"]


def test_true_colour_is_drawn_under_the_strict_policy(desktop, create):
    create("paint", command=r"printf '\e[38;2;1;2;90;48;2;250;240;230m%s\e[m\n' paint{ed,}")
    painted = desktop.open("paint", showing="painted").screen.get_by_text("painted", exact=True)
    expect(painted).to_have_css("color", "rgb(1, 2, 90)")
    expect(painted).to_have_css("background-color", "rgb(250, 240, 230)")


def test_copy_and_paste(desktop, create):
    create("clip", command="printf 'pick%s\\n' me")
    desktop.open("clip", showing="pickme")
    word = desktop.until(desktop.screen.get_by_text("pickme").bounding_box)  # None during a redraw
    desktop.page.mouse.dblclick(word["x"] + 10, word["y"] + 5)
    desktop.page.keyboard.press("Control+Shift+C")
    expect(desktop.page.get_by_text("Copied")).to_be_visible()
    assert desktop.page.evaluate("navigator.clipboard.readText()") == "pickme"

    desktop.until(lambda: "$" in desktop.lines())  # only at its prompt does the shell ask for brackets
    desktop.page.evaluate("navigator.clipboard.writeText('echo a$((1+1))\\necho b$((2+2))')")
    desktop.page.keyboard.press("Control+Shift+V")
    desktop.sees("echo b$((2+2))")
    assert "a2" not in desktop.lines()  # bracketed, so the first line has not run
    desktop.enter("")
    desktop.sees("b4")
    assert desktop.lines().count("a2") == 1


def test_inverse_text_has_the_backgrounds_colour_in_the_light_theme(desktop, create):
    desktop.page.emulate_media(color_scheme="light")
    create("paint", command=r"printf '\e[7m%s\e[m\n' inver{se,}")
    inverse = desktop.open("paint", showing="inverse").screen.get_by_text("inverse", exact=True)
    expect(inverse).to_have_css("color", "rgb(255, 255, 255)")


def test_a_recent_emoji_takes_two_cells_here_and_in_the_daemon(desktop, daemon, create):
    create("emoji", command=r"clear; printf '\U0001FAE0abc\e[3G%s\n' X")
    desktop.open("emoji", showing="Xbc")
    assert desktop.lines()[0] == daemon.call("terminal.read", terminal="emoji")["lines"][0] == "\U0001fae0Xbc"


def test_search_reaches_the_scrollback(desktop, create):
    create("log", command="printf 'nee%s\\n' dle dle; seq 300")
    desktop.open("log", showing="299").page.keyboard.press("Control+Shift+F")
    desktop.page.keyboard.type("NEEDLE")
    search = desktop.page.get_by_role("search", name="This terminal")
    expect(search).to_contain_text("2 of 2")
    desktop.sees("needle")
    desktop.page.keyboard.press("Enter")
    expect(search).to_contain_text("1 of 2")
    desktop.button("Match case").click()
    expect(search).to_contain_text("No matches")
    desktop.page.keyboard.press("Escape")
    desktop.enter("echo $((1000+1))")
    desktop.sees("1001")


def test_links_open_only_on_a_click_and_a_hidden_address_is_shown_first(desktop, daemon, create):
    url = f"{daemon.url}/health"
    create("links", command=rf"clear; printf '%s\n\e]8;;%s\e\\label\e]8;;\e\\\n' {url} {url}?hidden")
    desktop.open("links", showing="label")
    page = desktop.page

    def click(text):
        box = desktop.until(desktop.screen.get_by_text(text, exact=True).bounding_box)
        page.mouse.move(box["x"] + 12, box["y"] + 6)
        expect(page.locator(".xterm-cursor-pointer")).to_be_visible()
        page.mouse.click(box["x"] + 12, box["y"] + 6)

    desktop.until(lambda: desktop.lines()[:3] == [url, "label", "$"])
    click("label")
    expect(desktop.dialog).to_contain_text(f"{url}?hidden")
    desktop.button("Cancel").click()
    assert len(page.context.pages) == 1
    with page.context.expect_page() as opened:
        click(url)
    expect(opened.value).to_have_url(url)
    assert opened.value.evaluate("opener") is None


def test_an_exit_shows_its_status_and_leaves_the_output(desktop, create):
    create("job")
    desktop.open("job").enter("echo last-$((1+1)); exit 7")
    expect(desktop.row("job")).to_contain_text("Exited 7")
    expect(desktop.page.get_by_text("The program exited with status 7.")).to_be_visible()
    desktop.reload()
    desktop.sees("last-2")
    desktop.button("Close").click()
    expect(desktop.row("job")).to_have_count(0)
