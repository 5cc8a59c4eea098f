"""Moving about in a terminal: scrolling, searching, and going from command to command."""

import re

from playwright.sync_api import expect

from tests.support.pane import clipboard, in_view, place_of

LONG_LINES = "for n in $(seq 1000); do printf 'line-%04d %090d\\n' $n 0; done"


def top_line(app):
    return next((line.split()[0] for line in app.lines() if line.startswith("line-")), None)


def test_the_view_keeps_its_line_through_resizes_and_a_look_at_another_terminal(
    desktop, daemon, create, size_of
):
    create("log", command=LONG_LINES)
    create("other", command="echo other-$((1+1))")
    page = desktop.open("log", showing="line-1000").page
    page.keyboard.press("Control+Shift+F")
    page.keyboard.type("line-0500")
    desktop.sees("line-0500")
    page.keyboard.press("Escape")
    line = top_line(desktop)

    for width, wrapped in ((800, True), (1280, False)):
        page.set_viewport_size({"width": width, "height": 800})
        desktop.until(lambda: any(row.startswith("000") for row in desktop.lines()) == wrapped)  # noqa: B023
        desktop.until(lambda: top_line(desktop) == line)

    desktop.open("other", showing="other-2")
    daemon.call("terminal.run", terminal="log", command="seq 100")
    desktop.open("log", showing=line)
    desktop.until(lambda: top_line(desktop) == line)
    page.keyboard.press("Shift+PageDown")
    desktop.until(lambda: top_line(desktop) == f"line-{int(line[5:]) + size_of('log')[1] - 1:04}")
    desktop.enter("echo $((6*7))-done")
    desktop.sees("42-done")


def test_a_search_keeps_up_with_output_and_leaves_the_selection_alone(desktop, daemon, create):
    tick = r"printf '\r%s' $((n++)); [ -e go ] && rm go && printf '\rnee%s\n' dle; sleep .05"
    create("log", command=f"clear; printf 'pick%s\\n' me; while :; do {tick}; done")
    page = desktop.open("log", showing="pickme").page
    page.keyboard.press("Control+Shift+F")
    page.keyboard.type("needle")
    search = page.get_by_role("search", name="This terminal")
    expect(search).to_contain_text("No matches")
    (daemon.user_home / "go").touch()
    expect(search).to_contain_text("1 of 1")

    page.mouse.dblclick(*place_of(desktop, "pickme"))
    (daemon.user_home / "go").touch()
    expect(search).to_contain_text("1 of 2")
    page.keyboard.press("Control+Shift+C")
    assert clipboard(desktop) == "pickme"


def test_every_row_can_be_seen_above_an_exit_notice_and_in_a_short_window(desktop, size_of, create):
    create("job")
    page = desktop.open("job").page
    rows = size_of("job")[1]
    desktop.enter(rf"printf '\e[?1049h\e[Hfir%s\e[{rows}Hla%s\e[2H' st st; exit")
    expect(desktop.button("Restart")).to_be_visible()
    desktop.until(lambda: in_view(desktop, "first") and in_view(desktop, "last"))

    page.set_viewport_size({"width": 1280, "height": 300})
    desktop.until(lambda: in_view(desktop, "first") and not in_view(desktop, "last"))
    page.mouse.move(700, 150)
    page.mouse.wheel(0, 1000)
    desktop.until(lambda: in_view(desktop, "last"))
    page.mouse.wheel(0, -1000)
    desktop.until(lambda: in_view(desktop, "first"))


def test_an_ended_terminal_is_wrapped_anew_in_a_narrow_window(desktop, create):
    create("job", command=r"seq 50; printf '%0190d-e%s\e[5A' 0 nd", cols=200, rows=60, exitWithCommand=True)
    expect(desktop.row("job")).to_contain_text("Exited 0")
    desktop.open("job", showing="-end")
    desktop.until(lambda: in_view(desktop, "-end") and len(desktop.lines()) < 60)
    expect(desktop.screen).to_have_css("font-size", "14px")
    assert "".join(desktop.lines()).endswith(f"4950{'0' * 190}-end")


def test_a_match_that_only_the_log_has_is_shown_among_its_lines(desktop, daemon, create):
    create("log", command="seq 3; echo needle-$((1+1)); seq 10000", log=True)
    daemon.call("terminal.wait", terminal="log", for_="text", pattern="^10000")
    desktop.page.keyboard.press("Control+Shift+G")
    desktop.page.get_by_label("Text to find").fill("needle-2")
    desktop.dialog.locator("mark").click()
    excerpt = desktop.page.get_by_role("dialog", name="log", exact=True)
    expect(excerpt.locator("mark")).to_have_text("needle-2")
    assert "\n2\n3\nneedle-2\n1\n2\n" in excerpt.text_content()


def test_commands_show_their_status_and_can_be_gone_to_and_copied(desktop, daemon, create):
    create("work")
    (daemon.user_home / "job").write_text(
        'n=$(cat n 2>/dev/null || echo 1); echo $((n+1)) >n; seq "$n"000 "$n"099'
    )
    for command in ("sh job", "ls missing", "sh job", "seq 200"):
        daemon.call("terminal.send", terminal="work", text=command, enter=True)
        daemon.call("terminal.wait", terminal="work", for_="prompt")
    page = desktop.open("work", showing="200").page

    def goes_to(key, *first_lines):
        page.keyboard.press(key)
        desktop.until(lambda: all(map(str.startswith, desktop.lines(), first_lines)))

    goes_to("Control+Shift+K", "$ seq 200", "1")
    goes_to("Control+Shift+K", "$ sh job", "2000")
    page.keyboard.press("Control+Shift+H")
    rows = page.get_by_role("group", name="Commands").get_by_role("listitem")
    expect(rows).to_contain_text(["OKsh job", "Exit 2ls missing", "OKsh job", "OKseq 200"])
    expect(rows.nth(2).get_by_role("button").first).to_be_focused()
    goes_to("ArrowUp", "$ ls missing", "ls: ")
    goes_to("ArrowUp", "$ sh job", "1000")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert clipboard(desktop).split("\n") == [str(n) for n in range(1000, 1100)]

    page.keyboard.press("Escape")
    desktop.enter("clear; cat")
    desktop.until(lambda: not any(desktop.lines()))
    desktop.button("Commands").click()
    expect(rows.last).to_contain_text("Runningclear; cat")
    daemon.call("terminal.send", terminal="work", keys=["C-d"])
    expect(rows.last).to_contain_text("OKclear; cat")
    rows.nth(1).get_by_role("button").first.click()
    expect(desktop.dialog).to_contain_text(re.compile("ls: .*No such file"))
