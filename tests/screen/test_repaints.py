"""Reading with a cursor from programs that draw over their own lines. tests/agents has the real ones."""

import random
from collections import Counter

import pytest

from orca_daemon.screen import Screen

pytestmark = pytest.mark.usefixtures("each_engine")

BOX = ["-----", "> type here", "-----"]
ANSWER = [line for n in range(12) for line in (f"if case {n}:", "  return", "")]


def new_screen(scrollback=200):
    return Screen(20, 12, scrollback)


def write(screen, text):
    screen.feed(text.replace("\n", "\r\n").encode())


def ended(lines):
    return "".join(f"{line}\n" for line in lines)


def erasing(screen, old, lines):
    """As Ink does: erase the last `old` lines, and print."""
    write(screen, "\x1b[2K\x1b[A" * old + "\x1b[2K\r" + ended(lines))


def overwriting(screen, old, lines):
    """In a frame, move from row to row. A line feed only makes a new one."""
    moved = "".join(f"{line}\x1b[K\r\x1b[B" for line in lines[:old])
    write(screen, f"\x1b[?2026h\x1b[{old}A{moved}{ended(lines[old:])}\x1b[?2026l")


def answer(screen, repaint):
    """Print the answer above a spinner and the box, and yield after each frame."""
    old = len(BOX)
    for n, line in enumerate(ANSWER):
        repaint(screen, old, [line, f"thinking {n}", *BOX])
        old = len(BOX) + 1
        yield
    repaint(screen, old, ["done", *BOX])
    yield


class Reader:
    def __init__(self, screen):
        self.screen, self.lines, self.truncated = screen, [], False
        self.cursor = screen.read(None, 0).next_cursor

    def poll(self, limit=None):
        read = self.screen.read(self.cursor, limit)
        self.lines += read.lines
        self.cursor = read.next_cursor
        self.truncated |= read.truncated
        return read


@pytest.fixture
def screen():
    screen = new_screen()
    write(screen, ended(["hello", *BOX]))
    return screen


@pytest.mark.parametrize("repaint", [erasing, overwriting])
@pytest.mark.parametrize("limit", [None, 1, 7])
def test_a_read_afterwards_gives_only_the_final_lines(screen, repaint, limit):
    reader = Reader(screen)
    list(answer(screen, repaint))
    while reader.poll(limit).limited:
        pass
    assert (reader.lines, reader.truncated) == ([*ANSWER, "done", *BOX], False)
    assert screen.read(0, None).lines == ["hello", *ANSWER, "done", *BOX]


@pytest.mark.parametrize("repaint", [erasing, overwriting])
def test_a_reader_that_follows_gets_each_final_line_once(screen, repaint):
    reader, rng = Reader(screen), random.Random(0)
    for _ in answer(screen, repaint):
        if rng.random() < 0.7:
            reader.poll()
    reader.poll()
    final = [line for line in reader.lines if not line.startswith("thinking")]
    assert (final, reader.truncated) == ([*ANSWER, "done"], False)


def test_random_repaints_lose_no_final_line():
    for seed in range(300):
        rng, screen, final = random.Random(seed), new_screen(), []
        reader, reach = Reader(screen), 0  # how many lines above the cursor are still on the screen
        for _ in range(25):
            old = rng.randint(0, reach)
            lines = rng.choices(
                ["", "same", "}", *(f"line {rng.random():.4}" for _ in range(3))], k=rng.randint(old, 9)
            )
            lines = [*lines, "end"]
            (rng.choice([erasing, overwriting]) if old else erasing)(screen, old, lines)
            final[len(final) - old :] = lines
            reach = min(len(final), 8)
            if rng.random() < 0.5:
                reader.poll()
        reader.poll()
        assert screen.read(0, None).lines == final, seed
        assert Counter(reader.lines) >= Counter(final), seed


def test_a_passage_that_a_follower_may_get_twice_is_flagged():
    """The program shows only the last lines while it works, and prints them all at the end."""
    screen, lines = new_screen(), [f"line {n}" for n in range(20)]
    follower, latecomer = Reader(screen), Reader(screen)
    for n in range(5, 21):
        erasing(screen, 5 * (n > 5), lines[n - 5 : n])
        follower.poll()
    assert (follower.lines, follower.truncated) == (lines, False)
    erasing(screen, 5, lines)
    assert follower.poll().truncated
    assert latecomer.poll()[::2] == (lines, False)


def test_a_passage_that_the_program_showed_twice_for_a_moment_is_flagged():
    screen = new_screen()
    reader = Reader(screen)
    write(screen, ended(["one", "two", "one", "two"]))
    reader.poll()
    erasing(screen, 2, ["three"])
    assert reader.poll()[::2] == (["three"], True)


def test_a_footer_that_an_earlier_run_left_behind_is_no_repeat():
    screen, footer = new_screen(), ["the folder", "the model"]
    write(screen, ended([*footer, "again", *footer]))
    reader = Reader(screen)
    erasing(screen, 2, ["answer", *footer])
    assert reader.poll()[::2] == (["answer"], False)


def test_frames_do_not_push_older_lines_out():
    screen = new_screen(scrollback=5)
    write(screen, ended(["kept", "0", "box"]))
    for n in range(1, 500):
        erasing(screen, 2, [n, "box"])
    assert screen.read(0, None)[::2] == (["kept", "499", "box"], False)


def test_lines_that_have_left_the_screen_are_never_withdrawn():
    screen = new_screen()
    write(screen, "status 0\n\x1b[2;4r\x1b[2H" + ended(range(9)))
    write(screen, "\x1b[?2026h\x1b[Hstatus 1\x1b[?2026l")
    assert screen.read(0, None).lines == ["status 0", *map(str, range(9)), "status 1"]


def test_a_cursor_outlives_a_checkpoint_in_the_middle_of_a_frame(screen):
    reader = Reader(screen)
    erasing(screen, 3, ["one", *BOX])
    write(screen, "\x1b[?2026h\x1b[3Atwo\x1b[K")
    reader.screen = Screen.restore(screen.checkpoint(), 200)
    reader.screen.finish()
    assert reader.poll().lines == ["one", "two"]


def test_a_read_in_the_middle_of_a_frame_keeps_the_order(screen):
    reader, late = Reader(screen), Reader(screen)
    frames = [ended(f"line {n}\x1b[K" for n in range(first, first + 5)) for first in (0, 5)]
    for character in "".join(f"\x1b[?2026h\x1b[3A{frame}{ended(BOX)}\x1b[?2026l" for frame in frames):
        write(screen, character)
        reader.poll()
        assert screen.read(0, None).lines[0] == "hello"
    late.poll()
    assert late.lines == reader.lines == [f"line {n}" for n in range(10)]
