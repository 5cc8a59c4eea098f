"""The rules for keys, the order of terminals and the picker, with no PTY."""

import itertools

import pytest

from orca_cli.attach import others
from orca_cli.attach.bindings import Bindings, Command
from orca_cli.attach.picker import Cancel, Create, Open, Picker
from orca_cli.console.input_parts import InputParts, Part
from orca_daemon.screen import Screen

DETACH, SWITCH = b"\x1d", b"\x1e"


def outcome(*reads, flush=False):
    """Commands, and between them the bytes that the program gets. With `flush`, a pause follows each read."""
    parts, bindings, items = InputParts(), Bindings([DETACH], SWITCH), []
    for data in reads:
        for item in bindings.feed(parts.feed(data) + (parts.flush() if flush else [])):
            items.append(item if isinstance(item, Command) else b"".join(p.data[p.sent :] for p in item))
    groups = itertools.groupby(items, lambda item: isinstance(item, bytes))
    return [one for is_bytes, group in groups for one in ([b"".join(group)] if is_bytes else group)]


@pytest.mark.parametrize(
    "key",
    [
        DETACH,
        b"\x1b[93;5u",
        b"\x1b[93;133:1u",
        b"\x1b[1098::93;5u",
        b"\x1b[27;5;93~",
        b"\x1b[221;27;29;1;8;1_",
    ],
)
def test_the_detach_key_is_found_in_every_keyboard_mode_however_it_is_split(key):
    typed = b"a" + key + b"b"
    for cut in range(len(typed)):
        assert outcome(typed[:cut], typed[cut:]) == [b"a", Command.DETACH, b"b"]


@pytest.mark.parametrize(
    "typed",
    [
        b"\x1en",
        b"\x1eN",
        b"\x1b[54;5un",
        b"\x1b[54:94;6u\x1b[54:94;6:2u\x1b[54:94;6:3u\x1b[110;;110u\x1b[110;1:3u",
        b"\x1b[54;70u\x1b[110;65u",
        b"\x1b[27;6;94~n",
        b"\x1b[27;5;54~n",
        b"\x1b[54;7;30;1;8;1_\x1b[54;7;30;0;8;1_\x1b[78;49;110;1;0;1_\x1b[78;49;110;0;0;1_",
    ],
)
def test_a_switch_is_found_in_every_keyboard_mode_and_leaves_nothing_over(typed):
    typed = b"old" + typed + b"new"
    for reads in [typed], [bytes([byte]) for byte in typed]:
        assert outcome(*reads) == [b"old", Command.NEXT, b"new"]


def test_the_switch_key_waits_through_what_is_no_key():
    between = b"\x1b[57442;1:3u\x1b[<35;1;1M\x1b[O"
    assert outcome(b"\x1b[54;5u" + between + b"a") == [between, Command.ATTENTION]


def test_every_other_key_reaches_the_program():
    plain = bytes(byte for byte in range(256) if bytes([byte]) not in (DETACH, SWITCH))
    similar = (
        b"\x1b[93;6u\x1b[93;7u\x1b[93u\x1b[54u\x1b[54;2u\x1b[93;5:3u\x1b[27;7;94~\x1b[9999999;5u\x1b]\x1bP"
    )
    assert outcome(plain + similar, flush=True) == [plain + similar]
    assert outcome(SWITCH, SWITCH, b"n") == [SWITCH + b"n"]
    assert outcome(SWITCH, b"x", SWITCH, b"\x1b[A", SWITCH + "é".encode()) == [
        "\x1ex\x1e\x1b[A\x1eé".encode()
    ]
    assert outcome(SWITCH, b"\x1b", b"n", b"\x1b", SWITCH, b"l", flush=True) == [b"n\x1b", Command.PICKER]


@pytest.mark.parametrize("flush", [False, True])
def test_our_keys_are_text_inside_a_paste_however_that_is_split(flush):
    paste = b"\x1b[200~" + DETACH + SWITCH + b"n\x1b[93;5u\x1b[201~"
    for first, second in itertools.combinations(range(len(paste) + 1), 2):
        reads = paste[:first], paste[first:second], paste[second:]
        assert outcome(*reads, DETACH, flush=flush) == [paste, Command.DETACH]


def terminal(title, state=None, status="running", since="2020-01-01T00:00:00Z"):
    program = state and {"name": "claude", "state": state, "reason": None, "message": None, "since": since}
    activity = "attention" if state in ("blocked", "done") else "idle"
    return {
        "handle": f"term_{title}",
        "title": title,
        "status": status,
        "activity": activity,
        "program": program,
        "shell": "bash",
        "cwd": "/srv",
        "project": None,
        "createdAt": since,
        **dict.fromkeys(["exitedAt", "lastOutputAt", "signal", "exitCode"]),
    }


def test_next_goes_round_those_that_run_and_attention_goes_by_urgency():
    listed = [terminal("a"), terminal("b", "done"), terminal("c", status="exited"), terminal("d", "blocked")]
    listed[2]["failed"] = True  # going there would end the attach

    def after(command, title):
        return (others.destination(command, listed, title and f"term_{title}") or {}).get("title")

    assert [after(Command.NEXT, title) for title in ["a", "b", "c", "d", None]] == list("bddaa")
    assert [after(Command.PREVIOUS, title) for title in "abd"] == list("dab")
    assert [after(Command.ATTENTION, title) for title in "adb"] == list("dbd")
    del listed[:3]
    assert after(Command.NEXT, "d") is after(Command.ATTENTION, "d") is None


def pick(listed, typed, may_create=True):
    picker = Picker(lambda: listed, may_create=may_create, home=None, foot="")
    parts = InputParts()
    choice, rest = picker.take(parts.feed(typed) + parts.flush())
    return choice, b"".join(part.data for part in rest)


def test_what_the_picker_takes_for_a_choice():
    listed = [terminal("api"), terminal("api-tests", "blocked"), terminal("wéb")]
    assert pick(listed, b"\rls\r") == (Open("term_api-tests"), b"ls\r")
    crashed = terminal("crashed", status="exited") | {"failed": True}
    assert pick([crashed, listed[0]], b"\r")[0] == Open("term_api")
    assert pick(listed, b"API\r")[0] == Open("term_api")
    assert pick(listed, b"claude block\r")[0] == Open("term_api-tests")
    assert pick(listed, "éé\x7f\r".encode())[0] == Open("term_wéb")
    assert pick(listed, b"\x1b[B\x1b[1;1:1B\x1b[1;1:3B\x1bOA\x1b[13u")[0] == Open("term_api")
    assert pick(listed, b"junk\x15new one\r")[0] == Create("new one")
    assert pick(listed, b"ap\x1b[6~\r")[0] == Create("ap")
    assert pick(listed, b"\x1b[200~api\r\x03\x1b[201~") == pick(listed, b"new\r", False) == (None, b"")
    assert pick(listed, b"a\x1b")[0] == Cancel()


def test_the_selection_stays_on_its_terminal_and_the_list_fits_any_window():
    listed = [terminal(f"漢{n}\x1b[2J") for n in range(40)]
    picker = Picker(lambda: listed, may_create=True, home=None, foot="x" * 200)
    picker.take([Part(b"\x1b[6~")] * 3)
    for columns, rows in (80, 24), (20, 5), (9, 2), (5, 1):
        screen = Screen(columns, rows)
        screen.feed(picker.render(columns, rows))
        assert screen.history_rows == 0
        assert rows < 5 or any(line.startswith(">") and "漢30" in line for line in screen.visible())
    listed.insert(0, terminal("urgent", "blocked"))
    assert picker.take([Part(b"\r")])[0] == Open("term_漢30\x1b[2J")
