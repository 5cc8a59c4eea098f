"""The prompt's two state machines, on a screen with no PTY behind it."""

import json

import pytest

from orca_daemon.screen import OutputFilter, Screen
from orca_daemon.terminals.shell import stored
from orca_daemon.terminals.shell.command import Command
from orca_daemon.terminals.shell.prompt import Prompt, Span
from orca_daemon.terminals.shell.states import Line, Phase


def mark(text):
    return f"\x1b]133;{text}\a"


PROMPT = f"{mark('A')}$ {mark('B')}"


class Session:
    def __init__(self, output=PROMPT):
        self.prompt, self.screen, self.output = Prompt(command_marks=True), Screen(40, 5), b""
        self.command = Command("", b"aid=1")
        self.prints(output)

    def prints(self, text):
        base, scanned, done = len(self.output), OutputFilter().feed(text.encode()), 0
        self.output += scanned.data
        for found in scanned.marks:
            self.screen.feed(scanned.data[done : found.end])
            done, found = found.end, found._replace(start=base + found.start, end=base + found.end)
            self.prompt.on_mark(found, self.screen, lambda start, end: self.output[start:end])
            if not self.command.ended:
                self.command.on_mark(found, self.output[found.start : found.end])
        self.screen.feed(scanned.data[done:])
        return self

    def types(self, text, shown=True):
        self.prompt.on_input(text.encode(), len(self.output), lambda: shown)
        return self

    @property
    def state(self):
        return self.prompt.phase, self.prompt.line


def test_a_command_goes_through_every_phase():
    session = Session("")
    steps = [
        (session.prints, "", Phase.STARTING, Line.EMPTY),
        (session.prints, mark("A"), Phase.PROMPTING, Line.EMPTY),
        (session.prints, "$ " + mark("B"), Phase.READY, Line.EMPTY),
        (session.types, "false", Phase.READY, Line.TOUCHED),
        (session.types, "\r", Phase.SUBMITTED, Line.EMPTY),
        (session.prints, "false\r\n" + mark("C"), Phase.RUNNING, Line.EMPTY),
        (session.prints, mark("D;1"), Phase.FINISHED, Line.EMPTY),
        (session.prints, PROMPT, Phase.READY, Line.EMPTY),
    ]
    assert [step(text).state for step, text, *_ in steps] == [tuple(step[2:]) for step in steps]
    assert (session.prompt.status, session.prompt.command_lines) == (1, ["$ false"])


def test_a_prompt_that_is_drawn_again_does_not_free_a_submitted_shell():
    session = Session().types("sleep 1\r").prints("\r" + mark("A"))
    assert session.prompt.phase is Phase.SUBMITTED_REDRAWING
    assert session.prints("> " + mark("B")).prompt.phase is Phase.SUBMITTED


def test_a_new_prompt_frees_a_shell_that_rejected_the_line():
    assert Session().types("if then\r").prints("if then\r\nsyntax error\r\n" + PROMPT).prompt.ready


@pytest.mark.parametrize(
    ("keys", "phase", "line", "draft"),
    [
        (["\r"], Phase.READY, Line.EMPTY, ""),
        (["ab", "c", "\x7f"], Phase.READY, Line.TOUCHED, "ab"),
        (["abc", "\x15"], Phase.READY, Line.TOUCHED, ""),
        (["abc", "\x03"], Phase.READY, Line.EMPTY, ""),
        (["one\rtwo\r"], Phase.SUBMITTED, Line.TYPED_AHEAD, ""),
        (["one\rtw"], Phase.SUBMITTED, Line.TOUCHED, "tw"),
        (["\x1b[200~one\rtwo\r\x1b[201~"], Phase.READY, Line.TOUCHED, "one\rtwo"),
    ],
)
def test_what_keys_leave_on_the_line(keys, phase, line, draft):
    session = Session()
    for text in keys:
        session.types(text)
    assert (*session.state, session.prompt.draft) == (phase, line, draft)


def test_a_prompt_after_input_typed_ahead_needs_time_to_settle():
    quiet = Session().types("a\r").prints(f"a\r\n{mark('C')}{mark('D;0')}{PROMPT}")
    ahead = Session().types("a\rb\r").prints(f"a\r\n{mark('C')}{mark('D;0')}{PROMPT}")
    assert quiet.prompt.settled_at == 0 < ahead.prompt.settled_at


def test_a_password_is_not_remembered_as_a_typed_line():
    session = Session().types("login\r").prints("login\r\n" + mark("C")).types("hunter2\r", shown=False)
    assert [typed.text for typed in session.prompt.typed] == ["login"]
    assert b"hunter2" not in stored.encode(session.prompt)


@pytest.mark.parametrize(("echo", "empty"), [("", True), ("x", False), ("x\b \b", True), ("x\b", False)])
def test_the_screen_tells_whether_keys_left_text(echo, empty):
    session = Session().prints(echo)
    assert session.prompt.shows_empty_line(session.screen) is empty


def test_a_run_ends_only_at_its_own_mark():
    session = Session().prints(f"{mark('C')}{mark('C;aid=1')}")
    start = len(session.output)
    assert not session.prints(f"out{mark('D;9')}").command.ended
    end = len(session.output)
    assert session.prints(mark("D;3;aid=1")).command.output == Span(start, end, 3)


def test_a_run_whose_tag_never_came_has_no_status():
    assert Session().prints(f"{mark('C')}{mark('D;0')}").command.output.status is None


@pytest.mark.parametrize("phase", Phase)
@pytest.mark.parametrize("line", Line)
def test_every_state_is_stored_whole(phase, line):
    prompt = Session().types("ls\r").prints(f"ls\r\n{mark('C')}{mark('D;2')}{PROMPT}").types("x").prompt
    prompt.phase, prompt.line = phase, line
    data = stored.encode(prompt)
    assert stored.decode(data, json.loads(data)["lastMark"], True) == prompt


def test_a_stored_prompt_that_missed_a_mark_gives_no_status():
    prompt = Session().prints(f"{mark('C')}{mark('D;0')}{PROMPT}{mark('C')}").prompt
    restored = stored.decode(stored.encode(prompt), "B", True)
    assert (restored.phase, restored.status) == (Phase.READY, None)
