"""What a snapshot repeats for a real window, though the screen does not emulate it."""

import pytest

from orca_daemon.screen import OutputFilter, Screen
from orca_daemon.screen.engine.window_settings import MAX_SETTINGS

pytestmark = pytest.mark.usefixtures("each_engine")


def osc(*bodies):
    return "".join(f"\x1b]{body}\x1b\\" for body in bodies)


def repeated(text):
    """The snapshot after a checkpoint, less what a blank screen's has."""
    screen = Screen(20, 1)
    screen.feed(text.encode())
    snapshot = Screen.restore(screen.checkpoint(), 10).copy().snapshot()
    assert not OutputFilter().feed(snapshot.encode()).queries
    return snapshot.replace("\x1b[?25h\x1b[1;1H", "")


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("\x1b[?5;1007h\x1b[?1007l\x1b[?3;69h", "\x1b[?5h\x1b[?1007l"),
        ("\x1b[>1;2m\x1b[>2;1m\x1b[>2m", "\x1b[>1;2m"),
        (osc("4;1;red;2;blue", "104;2", "17;#123;?;tan", "5;0;?"), osc("4;1;red", "17;#123", "19;tan")),
        (osc("11;navy", "11;#000000"), osc("11;rgb:0000/0000/0000")),
        (osc("21;cursor=red;foreground=?;background=tan", "21;background"), osc("21;cursor=red")),
        (
            osc("22;wait", "22;>move,help,grab", "22;<", "22;=text", "22;?x"),
            osc("22;wait", "22;>move", "22;>text"),
        ),
        (osc("9;4;1;10", "9;4;2;20", "9;a notification", "52;c;eA==", "1337;File=:eA=="), osc("9;4;2;20")),
        (osc("9;4;1;10", "9;4;0", "22;wait", "22;"), ""),
        (
            osc(*(f"7501;state=idle:id={name}" for name in ("a", "a/b", "ab")), "7501;id=a:state=clear"),
            osc("7501;state=idle:id=ab"),
        ),
        (osc("7501;state=working", "133;A"), ""),
        (osc("7501;state=done", "9;4;3", "22;wait", "7;file://h/a") + "\x1b[?5h\x1bc", osc("7;file://h/a")),
        ("\x1b[22t" + osc("2;a") + "\x1b[22t" + osc("2;b"), f"\x1b[22;2t{osc('2;a')}\x1b[22;2t{osc('2;b')}"),
    ],
)
def test_the_latest_of_each_setting_is_repeated(output, expected):
    assert repeated(output) == expected


def test_there_is_a_bound():
    many = "".join(f"\x1b[?{number}h" for number in range(3000, 9000))
    assert repeated(many + osc("22;" + "x" * 5000)).count("\x1b") == MAX_SETTINGS
