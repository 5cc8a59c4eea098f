"""The compiled engine against the Python one, which defines it."""

import itertools
import random

import msgspec
import pytest

from orca_daemon.screen import Screen, engines
from orca_daemon.screen.checkpoint.state import capture
from tests.screen.fragments import FRAGMENTS
from tests.screen.vocabulary import CLUSTERS, WORDS, sequences

pytestmark = pytest.mark.usefixtures("compiled")

# What the vocabulary avoids, because xterm.js goes its own way there.
UNJUDGED = [
    *["\x1b[?7l", "\x1b[?7h", "\x1b[1J", "\x1b[H\x1b[J", "\x1b[2K\x1b[A", "\x1b]133;C\a", "\x1b#8", "\u0301"],
    *[
        "\x1b[L",
        "\x1b[2M",
        "\x1b[S",
        "\x1b[2T",
        "\x1b[3b",
        "\x1b[2@",
        "\x1b[2P",
        "\x1b7",
        "\x1b8",
        "\x1b[44m",
    ],
    *["\x1b[99999999999C", "\x1b[38;5;4294967297m", f"\x1b[{'1;' * 31}31;32m", "\x1b[58;2;1;2m", "\x1b[4:3m"],
    *["\x1b[48m", "\x1b[38;7;1m", "\x1b[?25;7l", "\x1b]8;;http://c\a", "\x1b]8;;\a", "e" + "\u0301" * 40],
    *["\x1b[?2026h", "\x1b[?2026l", "\x1b[2A\r\x1b[J", "\x1b[A\r", "\r\n"] * 4,
    *WORDS,
    *CLUSTERS,
]
BROKEN = [*FRAGMENTS, b"\xe0\x80", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xf0\x9f", b"\xc0\xaf", b"\0"]


class Pair:
    """One screen on each engine, and what each has told its listener."""

    def __init__(self, cols, rows, scrollback, listening):
        self.scrollback, self.listening = scrollback, listening
        self.heard = [], []
        self._use([Screen(cols, rows, scrollback, engine) for engine in ("python", "compiled")])

    def _use(self, screens):
        self.screens = screens
        for screen, heard in zip(screens, self.heard, strict=True):
            if self.listening:
                screen.on_line = lambda *line, heard=heard: heard.append(line)

    def do(self, action, *arguments):
        for screen in self.screens:
            action(screen, *arguments)

    def swap_checkpoints(self):
        python, compiled = (screen.checkpoint() for screen in self.screens)
        self._use(
            [
                Screen.restore(compiled, self.scrollback, "python"),
                Screen.restore(python, self.scrollback, "compiled"),
            ]
        )

    def copy(self):
        self._use([screen.copy() for screen in self.screens])

    def check(self, note):
        python, compiled = self.screens
        assert self.heard[1] == self.heard[0], note
        assert compiled.take_notices() == python.take_notices(), note
        assert compiled.snapshot() == python.snapshot(), note
        assert compiled.read(None, None) == python.read(None, None), note
        expected = whole_state(python)
        for name, value in whole_state(compiled).items():
            assert value == expected[name], (note, name)


def whole_state(screen):
    state = msgspec.structs.asdict(capture(screen._parser, screen.cols))
    for page in "main", "alternate":
        state |= {f"{page}.{name}": value for name, value in msgspec.structs.asdict(state.pop(page)).items()}
    return state | {"allowance": screen._emulator.allowance, "head size": screen._emulator.page.head_size}


def random_output(rng, cols, rows):
    pieces = [piece.encode() for piece in sequences(rng, cols, rows, rng.randint(1, 60))]
    for extras in [piece.encode() for piece in UNJUDGED], BROKEN:
        for piece in rng.choices(extras, k=rng.choice([0, 3, 30])):
            pieces.insert(rng.randint(0, len(pieces)), piece)
    return b"".join(pieces)


def compare(seed):
    rng = random.Random(seed)

    def size():
        return rng.choice([rng.randint(1, 14), rng.randint(1, 40)]), rng.randint(1, 7)

    pair = Pair(*size(), scrollback=rng.choice([0, 3, 100]), listening=rng.random() < 0.5)
    for _ in range(8):
        data = random_output(rng, pair.screens[0].cols, pair.screens[0].rows)
        while data:
            cut = rng.choice([1, 3, 20, 200, 2000])
            pair.do(Screen.feed, data[:cut])
            data = data[cut:]
        pair.check(seed)
        if rng.random() < 0.4:
            pair.do(Screen.resize, *size())
        if rng.random() < 0.3:
            rng.choice([pair.swap_checkpoints, pair.copy])()
    pair.do(Screen.finish)
    pair.check(seed)


def test_random_output_resizes_and_checkpoints_leave_the_same_state():
    for seed in range(400):
        compare(seed)


def test_every_private_mode_after_the_modes_that_it_could_undo():
    pair = Pair(10, 4, scrollback=3, listening=False)
    for number in [*range(70), *range(995, 1065), *range(2000, 2035)]:
        for switch in "hl":
            pair.do(Screen.feed, f"\x1b[?1002h\x1b[?1006h\x1b(0\x1b[2;3H\x1b[?{number}{switch}q".encode())
            pair.check((number, switch))


def test_notes_and_keyboard_settings_however_they_are_spelled():
    pair = Pair(10, 4, scrollback=3, listening=False)
    numbers = b"", b"0", b"1", b"002", b"7", b"8", b"9", b"7501", b"000007501"
    texts = b"", b"4;1", b";file://h/a", b"file://h/\xc3\xa9", b"a\x7f\xef\xbb\xbf\xff\xe2\x9cb", b"x" * 5000
    ends = b"\a", b"\x1b\\", b"\x1b[m", b"\x18", b"\xc2\x9c"
    notes = [b"\x1b]%b;%b%b" % parts for parts in itertools.product(numbers, texts, ends)]
    parameters = b"", b"1", b"4;2", b"5;3", b"4;?", b"4:1", b"1 ", b"9" * 20
    settings = [b"\x1b[%c%b%c" % parts for parts in itertools.product(b"<=>", parameters, b"mu")]
    for sequence in *notes, *settings:
        pair.do(Screen.feed, b"\x1b[>3ua" + sequence + b"b")
        pair.check(sequence)


def test_the_widest_screen_and_the_longest_line():
    pair = Pair(1000, 3, scrollback=2000, listening=True)
    marked = ("e" + "\u0301" * 3) * 1000
    striped = "".join(f"\x1b[38;2;1;2;{n % 256};4:3m😀" for n in range(1200))
    for text in marked, striped, "\x1b[m" + "x" * 1_100_000, "\r\n" * 3:
        pair.do(Screen.feed, text.encode())
    pair.check("wide")
    pair.do(Screen.resize, 333, 5)
    pair.check("narrowed")


def test_everyday_output_never_leaves_compiled_code():
    handed_over = []
    emulator = Screen(20, 5, engine="python")._emulator
    machine = engines.ENGINES["compiled"].fast_path(emulator, lambda _, piece: handed_over.append(piece))
    data = (
        "\x1b[?2026h\x1b[?25l\x1b[2;4r\x1b[H\x1b[2J\x1b(B\x1b[0;1;38;2;1;2;3;48;5;7mtext─漢⚠\ufe0f\t\b\r\n"
        "\x1b7\x1b[2K\x1b[1A\x1b[G\x1b[3dx\x1b[4b\x1b[3X\x1b[@\x1b[P\x1b[L\x1b[M\x1b[S\x1b[T\x1bM\x1b8\x1b[J"
    ).encode()
    assert (machine(data), handed_over) == (len(data), [])


def test_a_listener_that_raises_leaves_a_screen_that_works():
    screen = Screen(10, 2, engine="compiled")
    screen.on_line = lambda number, text: 1 / 0
    with pytest.raises(ZeroDivisionError):
        screen.feed(b"lost\x1b[2H" + b"x" * 11)
    screen.on_line = None
    screen.feed(b"\x1b[2J\x1b[Halive")
    assert screen.visible() == ["alive", ""]
