import pytest

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.terminals.input.keys import Modes, clean_paste, encode_key, encode_paste, parse_key
from orca_daemon.terminals.input.kitty import as_plain_keys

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
        ("C-2", PLAIN, "\0"),
        ("C-6", PLAIN, "\x1e"),
        ("C-8", PLAIN, "\x7f"),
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


@pytest.mark.parametrize(
    ("name", "flags", "sent"),
    [
        ("F3", 1, "^13~"),
        ("S-F3", 1, "^13;2~"),
        ("F1", 1, "^P"),
        ("Up", 1, "^A"),
        ("C-Up", 1, "^1;5A"),
        ("S-Tab", 1, "^9;2u"),
        ("Ctrl+C", 1, "^99;5u"),
        ("C-S-a", 1, "^97;6u"),
        ("M-A", 1, "^97;4u"),
        ("S-a", 1, "A"),
        ("Up", 3, "^A^1;1:3A"),
        ("Delete", 3, "^3~^3;1:3~"),
        ("Escape", 3, "^27u^27;1:3u"),
        ("Enter", 3, "\r"),
        ("a", 3, "a"),
        ("C-+", 5, "^61:43;6u"),
        ("S-Enter", 5, "^13;2u"),
        ("a", 8, "^97u"),
        ("A", 8, "^97;2u"),
        ("Enter", 8, "^13u"),
        ("Tab", 8, "^9u"),
        ("Backspace", 8, "^127u"),
        ("Space", 24, "^32;;32u"),
        ("é", 24, "^233;;233u"),
        ("C-a", 24, "^97;5u"),
        ("Enter", 31, "^13u^13;1:3u"),
        ("A", 31, "^97:65;2;65u^97:65;2:3u"),
        ("C-c", 4 | 16, "\x03"),
    ],
)
def test_keys_follow_kittys_flags_whatever_the_cursor_mode(name, flags, sent):
    modes = Modes(application_cursor=True, keyboard_flags=flags)
    assert encode_key(parse_key(name), modes) == sent.replace("^", "\x1b[")


@pytest.mark.parametrize("flags", range(32))
def test_editing_keys_are_recognised_under_any_flags(flags):
    keys = map(parse_key, ["a", "B", "?", "Space", "Backspace", "C-u", "C-c", "Escape", "Enter"])
    sent = "".join(encode_key(key, Modes(keyboard_flags=flags)) for key in keys)
    assert as_plain_keys(sent.encode()) == b"aB? \x7f\x15\x03\x1b\r"


def test_a_lock_key_hides_no_interrupt_and_a_new_line_is_no_enter():
    assert as_plain_keys(b"\x1b[99;133u\x1b[13;2u\x1b[200~") == b"\x03\x1b[13;2u\x1b[200~"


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
