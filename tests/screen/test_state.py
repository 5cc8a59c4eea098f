"""Status, modes and the answers to queries."""

import pyte
import pytest

from orca_daemon.protocol.versions import VERSION
from orca_daemon.screen import OutputFilter, Screen
from orca_daemon.screen.engine.emulator import Emulator

pytestmark = pytest.mark.usefixtures("each_engine")


def shown(text):
    screen = Screen(20, 5)
    screen.feed(text.encode())
    return screen


def replies(text):
    screen, scanned = Screen(20, 5), OutputFilter().feed(text.encode())
    fed, answers = 0, b""
    for position, query in scanned.queries:
        screen.feed(scanned.data[fed:position])
        fed = position
        answers += screen.answer(query)
    return answers.decode()


def test_the_emulator_is_a_pyte_screen():
    assert isinstance(Emulator(2, 2, 0), pyte.Screen)


@pytest.mark.parametrize(
    ("output", "name", "value"),
    [
        ("\x1b]0;✳ a;b\a", "title", "✳ a;b"),
        ("\x1b]2;one\x1b\\\x1b[22;0t\x1b]2;two\a\x1b[23;0t", "title", "one"),
        ("\x1b]2;one\a\x1b]1;icon\a\x1b]133;A\a\x1b]2;cancelled\x18", "title", "one"),
        ("\x1b]2;one\a\x1b]2;\a", "title", None),
        ("\x1b]7;file://host/a%20b/c#?é\a", "cwd", "/a b/c#?é"),
        ("\x1b]7;file:///C:/Users\a", "cwd", "C:/Users"),
        ("\x1b]7;file:///a\a\x1b]7;nonsense\a\x1b]7;file:///%00\a", "cwd", "/a"),
        ("\x1b]9;4;1;50\a", "progress_active", True),
        ("\x1b]9;4;3\a", "progress_active", True),
        ("\x1b]9;4;3\a\x1b]9;4;0;\a", "progress_active", False),
        ("\x1b[?47h", "alternate", True),
        ("\x1b[?1;2004h", "application_cursor", True),
        ("\x1b=", "application_keypad", True),
        ("\x1b[?1;2004h", "bracketed_paste", True),
        ("\x1b[2004h\x1b[64128h", "bracketed_paste", False),
        ("\x1b[?2026h", "synchronized_output", True),
        ("\x1b[>1u\x1b[>3u\x1b[<u\x1b[=4;2u", "keyboard_flags", 5),
        ("\x1b[?1049h\x1b[>1u\x1b[?1049l", "keyboard_flags", 0),
        ("\x1b[>1u\x1b[?1049h\x1b[>1u\x1b]133;D;137\a\x1b[?1049l", "keyboard_flags", 0),
        ("\x1b[>4;2m\x1b]133;D;137\a", "modify_other_keys", 0),
        ("\x1b[>4;2m", "modify_other_keys", 2),
        ("\x1b[>4;2m\x1b[>4m", "modify_other_keys", 0),
        ("x" * 20, "cursor", (19, 0)),
    ],
)
def test_state_is_tracked_and_checkpointed(output, name, value):
    screen = shown(output)
    assert getattr(screen, name) == getattr(Screen.restore(screen.checkpoint(), 10), name) == value


def test_a_snapshot_carries_what_xterm_does_not_keep():
    copy = shown(shown("\x1b[>1u\x1b[>4;2m\x1b]11;#123456\a").snapshot())
    assert (copy.keyboard_flags, copy.modify_other_keys) == (1, 2)
    assert copy.answer(b"\x1b]11;?\a") == b"\x1b]11;rgb:1212/3434/5656\a"


@pytest.mark.parametrize(("output", "rung"), [("\a", True), ("\x1b]0;t\a", False), ("\x1bP\a\x1b\\", False)])
def test_the_bell(output, rung):
    screen = shown(output)
    assert (screen.take_attention(), screen.take_attention()) == (rung, False)


@pytest.mark.parametrize(
    ("output", "texts"),
    [
        ("\x1b]9;4 tests passed\a", ["4 tests passed"]),
        ("\x1b]777;notify;build;done; 2 warnings\a", ["build: done; 2 warnings"]),
        ("\x1b]99;;hello\x1b\\", ["hello"]),
        ("\x1b]99;i=1:d=0;build\a\x1b]99;i=1:p=body:e=1;ZG9uZQ\a", ["build: done"]),
        ("\x1b]99;i=1:p=close;\a", []),
        ("\x1b]9;4;1;5\a", []),
        ("\x1b]9;9;C:\\\a", []),
    ],
)
def test_notifications(output, texts):
    screen = shown(output)
    assert screen.take_notices() == [("notification", text) for text in texts]
    assert screen.take_notices() == []


def test_resetting_input_modes_leaves_the_picture():
    screen = shown("\x1b[?1049hvim\x1b[?1;1002;1004;1006;2004h\x1b=\x1b[>1u\x1b[>4;2m")
    screen.reset_input_modes()
    assert screen.snapshot() == shown("\x1b[?1049hvim\x1b[m").snapshot()


def test_the_fingerprint_follows_what_is_seen():
    same = ["a \x1b[31mb", "a \x1b[31mb\x1b[m  \x1b[3H", "\x1b[44mzzzzz\x1b[m\r\x1b[Ka\x1b[C\x1b[31mb"]
    different = ["a b", "a \x1b[31mc", "a \x1b[31mb\u0301", "\na \x1b[31mb", "a \x1b[31mb\x1b[44m\x1b[K"]
    assert len({shown(text).fingerprint() for text in same}) == 1
    assert len({shown(text).fingerprint() for text in same + different}) == 1 + len(different)


@pytest.mark.parametrize("kind", "PX^_")
def test_string_bodies_are_swallowed(kind):
    assert shown(f"a\x1b{kind}zé\nbody\a\x1b\\b").visible() == ["ab", "", "", "", ""]


def test_answers_equal_those_of_xterm(xterm):
    asked = "".join(
        f"\x1b[?{mode}$p" for mode in (1, 6, 7, 25, 47, 1000, 1002, 1004, 1006, 2004, 2026, 2027, 2031)
    )
    output = (
        f"\x1b[c\x1b[>c\x1b[1c\x1b[=c\x1b[5nab\x1b[6n\r\n漢\x1b[?6n\x1b[4$p\x1b[?996n{asked}"
        f"\x1b[4h\x1b[4$p\x1b[?1;1000;1002;1006;1049;2004;2026h\x1b[?25l{asked}"
    )
    assert replies(output) == "".join(xterm.run(20, 5, output)["replies"])


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("\x1b[>q", f"\x1bP>|orca-daemon({VERSION})\x1b\\"),
        ("\x1b[?u\x1b[>255u\x1b[?u\x1b[?1049h\x1b[?u", "\x1b[?0u\x1b[?31u\x1b[?0u"),
        ("\x1b[18t\x1b[14t\x1b[16t", "\x1b[8;5;20t\x1b[4;90;180t\x1b[6;18;9t"),
        ("\x1b[2;4r\x1b[?6h\x1b[2;3H\x1b[6n", "\x1b[2;3R"),
        ("x" * 20 + "\x1b[6n", "\x1b[1;20R"),
        ("\x1b]10;?;?\x1b\\", "\x1b]10;rgb:ffff/ffff/ffff\x1b\\\x1b]11;rgb:0000/0000/0000\x1b\\"),
        ("\x1b]4;196;?\a", "\x1b]4;196;rgb:ffff/0000/0000\a"),
        ("\x1b]4;1;rgb:f/80/0000;1;?\a", "\x1b]4;1;rgb:ffff/8080/0000\a"),
        ("\x1b]11;#fff\a\x1b]111\a\x1b]11;?\a", "\x1b]11;rgb:0000/0000/0000\a"),
        ("\x1b]2;rm -rf\a\x1b[21t\x1b]52;c;?\a\x1bP$qm\x1b\\\x1b]4;999;?\a", ""),
    ],
)
def test_answers(output, expected):
    assert replies(output) == expected
