"""The launch's state machine, on a clock that the test moves."""

import asyncio

import pytest

from orca_daemon.terminals.shell.launch import Launch, State
from tests.terminals.parts.fakes import Clock


class Shell:
    def __init__(self):
        self.typed, self.held, self.foreground, self.replaced = 0, False, True, False

    def type_launch(self):
        self.typed += 1

    def hold_input(self, held):
        self.held = held

    def in_foreground(self):
        return self.foreground

    def was_replaced(self):
        return self.replaced


@pytest.fixture
def play(monkeypatch):
    """Play marks (A to D), `editor`, `text`, `exec`, `job` and seconds at a new launch."""
    clock = Clock()
    monkeypatch.setattr(asyncio, "get_running_loop", lambda: clock)

    def play(script, *, has_command=True, prompt_marks=True, command_marks=True):
        shell = Shell()
        launch = Launch(
            shell, has_command=has_command, prompt_marks=prompt_marks, command_marks=command_marks
        )
        for step in script.split():
            if step in "ABCD":
                launch.on_mark(step)
            elif step in ("editor", "text"):
                launch.on_output(line_editor=step == "editor", mid_line=True)
            elif step in ("exec", "job"):
                shell.replaced, shell.foreground = step == "exec", step != "job"
            else:
                clock.advance(float(step))
        return launch, shell

    return play


@pytest.mark.parametrize(
    ("script", "state", "typed", "held"),
    [
        ("A 4.9", State.WAITING, 0, True),
        ("text 4.9", State.WAITING, 0, True),
        ("editor 0.9", State.EDITOR_UP, 0, True),
        ("editor A B", State.TYPED, 1, True),
        ("A B A B", State.TYPED, 1, True),
        ("A B C", State.DONE, 1, False),
        ("A B 5.1", State.DONE, 1, False),
        ("5.1", State.BLIND, 1, False),
        ("editor 1.1", State.UNMARKED, 1, False),
        ("5.1 D A B", State.CHECKING, 1, True),
        ("5.1 A B C 9", State.DONE, 1, False),
        ("5.1 A B 1.6", State.TYPED, 2, True),
        ("5.1 A B job 1.6", State.DONE, 1, False),
        ("5.1 A B exec 1.6", State.DONE, 1, False),
    ],
)
def test_a_command_in_a_shell_with_marks(play, script, state, typed, held):
    launch, shell = play(script)
    assert (launch.state, shell.typed, shell.held) == (state, typed, held)


@pytest.mark.parametrize(
    ("script", "kind"),
    [
        ("A B", {"has_command": False}),
        ("text 0.8 A B", {"has_command": False}),
        ("A B", {"command_marks": False}),
        ("5.1 A B A", {"command_marks": False}),
        ("text 0.8", {"prompt_marks": False, "command_marks": False}),
        ("editor 0.2", {"prompt_marks": False, "command_marks": False}),
    ],
)
def test_nothing_is_awaited_that_cannot_come(play, script, kind):
    launch, shell = play(script, **kind)
    assert (launch.state, shell.typed, shell.held) == (State.DONE, 1, False)


@pytest.mark.parametrize(
    ("script", "missing"), [("editor", False), ("5.1", False), ("5.1 editor", True), ("5.1 exec", True)]
)
def test_when_marks_are_given_up_on(play, script, missing):
    assert play(script)[0].marks_missing is missing
