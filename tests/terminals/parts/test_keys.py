import pytest

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.terminals.input.keys import Modes, clean_paste, encode_key, encode_paste, parse_key

PLAIN, APPLICATION = Modes(), Modes(application_cursor=True)
KITTY, OTHER_KEYS = Modes(keyboard_flags=1), Modes(modify_other_keys=2)


@pytest.mark.parametrize(
    ("name", "modes", "sent"),
    [
        ("Enter", PLAIN, "\r"),
        ("escape", PLAIN, "\x1b"),
        ("Backspace", PLAIN, "\x7f"),
        ("Up", PLAIN, "\x1b[A"),
        ("Up", APPLICATION, "\x1bOA"),
        ("C-Left", APPLICATION, "\x1b[1;5D"),
        ("F1", PLAIN, "\x1bOP"),
        ("F5", PLAIN, "\x1b[15~"),
        ("S-F12", PLAIN, "\x1b[24;2~"),
        ("PageDown", PLAIN, "\x1b[6~"),
        ("S-Tab", PLAIN, "\x1b[Z"),
        ("C-c", PLAIN, "\x03"),
        ("Ctrl+C", PLAIN, "\x03"),
        ("C-Space", PLAIN, "\0"),
        ("M-x", PLAIN, "\x1bx"),
        ("C-M-a", PLAIN, "\x1b\x01"),
        ("M--", PLAIN, "\x1b-"),
        ("é", PLAIN, "é"),
        ("Escape", KITTY, "\x1b[27u"),
        ("C-c", KITTY, "\x1b[99;5u"),
        ("S-Enter", KITTY, "\x1b[13;2u"),
        ("Enter", KITTY, "\r"),
        ("a", KITTY, "a"),
        ("C-a", OTHER_KEYS, "\x1b[27;5;97~"),
    ],
)
def test_keys_follow_the_modes(name, modes, sent):
    assert encode_key(parse_key(name), modes) == sent


@pytest.mark.parametrize("name", ["", "C-", "Entr", "F13", "X-a"])
def test_an_unknown_key_is_refused(name):
    with pytest.raises(OrcaError, match="is not a key"):
        parse_key(name)


@pytest.mark.parametrize("attack", ["\x1b[201~", "\x1b[20\x1b[201~1~", "\x9b201~", "\x1b\x03[201~"])
def test_a_paste_cannot_end_itself(attack):
    sent = encode_paste(clean_paste(f"a{attack}b\n"), Modes(bracketed_paste=True))
    assert sent.startswith("\x1b[200~a")
    assert sent.endswith("b\r\x1b[201~")
    assert sent.count("\x1b") == 2
    assert "\x9b" not in sent
