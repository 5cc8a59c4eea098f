"""`read`, line cursors, and the lines that a listener hears."""

import random

import pytest

from orca_daemon.screen import Screen
from orca_daemon.screen.engine.transcript import MAX_LINE_LENGTH

pytestmark = pytest.mark.usefixtures("each_engine")


def shown(text, cols=10, rows=4, scrollback=100):
    screen = Screen(cols, rows, scrollback)
    write(screen, text)
    return screen


def write(screen, text):
    screen.feed(text.replace("\n", "\r\n").encode())


def polled(*steps, **size):
    """Every line that a reader gets by polling after each step."""
    screen, cursor, lines = shown("", **size), 0, []
    for step in steps:
        write(screen, step) if isinstance(step, str) else screen.resize(*step)
        read = screen.read(cursor, None)
        assert not read.truncated
        lines += read.lines
        cursor = read.next_cursor
    return lines


def test_a_plain_read_joins_wraps_and_ends_at_the_last_text():
    screen = shown("one\n\nwraps at  ten and 漢字漢字漢字\nabcdefghi漢\n$ ")
    lines = ["one", "", "wraps at  ten and 漢字漢字漢字", "abcdefghi漢", "$"]
    assert screen.read(None, None) == (lines, 4, False, False)
    assert screen.read(None, 2) == (lines[-2:], 4, False, True)
    assert screen.read(None, 5) == (lines, 4, False, False)
    assert screen.read(None, 0) == ([], 4, False, True)
    assert shown("").read(None, None) == ([], 0, False, False)


def test_a_plain_read_on_the_alternate_screen_is_the_history_and_that_screen():
    assert shown("1\n2\n3\n\x1b[?1049h\x1b[Hvim", rows=2).read(None, None).lines == ["1", "2", "vim"]


def test_a_cursor_pages_forwards_and_reports_what_is_gone():
    screen = shown("".join(f"{n}\n" for n in range(20)) + "partial", rows=2, scrollback=3)
    assert screen.read(0, 2) == (["15", "16"], 17, True, True)
    assert screen.read(17, 3) == (["17", "18", "19"], 20, False, False)
    assert screen.read(20, None) == screen.read(99, None) == ([], 20, False, False)
    assert screen.read(None, None).truncated
    screen.finish()
    screen.finish()
    assert screen.read(20, None) == (["partial"], 21, False, False)


@pytest.mark.parametrize("clear", ["\x1b[H\x1b[2J", "\x1b[H\x1b[2J\x1b[3J", "\x1b[H\x1b[J", "\x1bc"])
def test_a_clear_neither_hides_unread_lines_nor_swallows_equal_ones(clear):
    assert polled(f"a\nb\n{clear}a\nb\n", f"$ {clear}", "c\n") == ["a", "b", "a", "b", "c"]


def test_the_alternate_screen_is_not_counted():
    screen = shown("a\n\x1b[?1049h" + "vim\n" * 9)
    assert screen.read(0, None) == (["a"], 1, True, False), (
        "while it is shown, a read is not the whole output"
    )
    screen.resize(7, 3)
    write(screen, "\x1b[?1049lb\n")
    assert screen.read(1, None) == (["b"], 2, False, False)


@pytest.mark.parametrize("above", ["", "0\n"])
def test_a_redrawn_prompt_is_not_repeated(above):
    prompt = "~/src\n$ "
    lines = polled(above + prompt, f"\r\x1b[A\x1b[J{prompt}", (6, 4), f"\r\x1b[A\x1b[J{prompt}", "ls\n")
    assert lines == [*above.split(), "~/src", "$ ls"]


def test_progress_drawn_in_place_counts_once_and_ends_up_to_date():
    frames = ["a 0%\nb 0%\n", *(f"\x1b[2A\x1b[2Ka {n}%\n\x1b[2Kb {n}%\n" for n in (50, 100)), "done\n"]
    assert polled(*frames) == ["a 0%", "b 0%", "done"]
    assert polled("".join(frames)) == ["a 100%", "b 100%", "done"]


def test_output_that_replaces_an_erased_block_is_not_skipped():
    erase = "\x1b[2K\x1b[A\x1b[2K\x1b[A\x1b[2K\x1b[G"
    lines = polled("wait\n> box\n", f"{erase}wait\n> box\n", f"{erase}answer\nmore\n")
    assert lines == ["wait", "> box", "answer", "more"]


def test_a_blank_line_that_replaces_an_erased_row_is_not_skipped():
    assert polled("a\nb\nc\n", "\x1b[3A\x1b[Jx\n\ny\n") == ["a", "b", "c", "x", "", "y"]


def test_a_commands_output_is_whole_where_a_completion_menu_was():
    menu = "$ ls\none\n\ntwo\n\x1b[4A$ ls"
    assert polled(menu, "\n\x1b[J\x1b]133;C\aone\n\nend\n", rows=9)[4:] == ["one", "", "end"]


def test_text_on_rows_reserved_by_blank_lines_is_not_skipped():
    assert polled("\n\n\x1b[2A", "a\nb\n") == ["", "", "a", "b"]


def test_lines_left_by_cursor_addressing_come_in_order():
    assert polled("a\x1b[2Hb\x1b[4Hc\n") == ["a", "b", "c"]


def test_a_line_longer_than_the_screen_is_one_line():
    long = "".join(map(str, range(300)))
    assert polled(long[:405], (10, 7), long[405:] + "\n", (33, 2), "next\n") == [long, "next"]


def test_polling_through_random_clears_and_resizes_gives_each_line_once():
    for seed in range(300):
        rng = random.Random(seed)
        steps, expected = [], []
        for n in range(40):
            expected.append(rng.choice(["", "same", f"{n}" + rng.choice("x漢") * rng.randint(0, 40)]))
            steps.append(expected[-1] + "\n")
            size = (rng.randint(2, 30), rng.randint(1, 8))
            steps.append(rng.choice(["", "", size, "\x1b[H\x1b[2J", "\x1b[3J", "\x1b[?1049hx\ny\x1b[?1049l"]))
        assert polled(*steps, scrollback=2000) == expected, seed


def listening(**size):
    screen, heard = shown("old\n", **size), []
    screen.on_line = lambda number, text: heard.append((number, text))
    return screen, heard


def test_a_line_keeps_its_number_from_typing_to_reflow():
    screen, heard = listening()
    write(screen, "$ a long command")
    number = screen.cursor_line
    write(screen, "\nout\n")
    assert heard == [(number, "$ a long command"), (number + 1, "out")]
    screen.resize(30, 4)
    assert screen.visible_lines() == [(number - 1, "old"), *heard, (screen.cursor_line, "")]


@pytest.mark.parametrize(
    "loss", ["\x1b[2J", "\r\x1b[K", "\x1b[H\x1b[J", "\x1b[9S", "\x1b[9T", "\x1b[M", "\x1bc", "\x1b[4H\n\n"]
)
def test_a_listener_hears_an_unended_line_once_before_it_is_lost(loss):
    screen, heard = listening()
    write(screen, f"brief{loss}{loss}")
    assert [text for _, text in heard if text] == ["brief"]


def test_a_listener_hears_the_alternate_screen():
    screen, heard = listening()
    write(screen, "\x1b[?1049hended\nleft\x1b[?1049l")
    assert [text for _, text in heard] == ["ended", "left"]


def test_an_endless_line_is_heard_in_bounded_pieces():
    screen, heard = listening(cols=1000)
    write(screen, "x" * MAX_LINE_LENGTH + "needle" + "x" * MAX_LINE_LENGTH * 2)
    assert any("needle" in text for _, text in heard)
    assert max(len(text) for _, text in heard) <= MAX_LINE_LENGTH + 1000
