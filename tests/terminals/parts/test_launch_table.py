"""The launch's state machine, on a clock that the test moves."""

import asyncio

import pytest

from orca_daemon.terminals.shell.launch import Launch, State
from orca_daemon.terminals.shell.sight import Sight
from tests.terminals.parts.fakes import Clock


class Shell:
    def __init__(self):
        self.typed, self.held, self.foreground, self.replaced, self.unread = 0, False, True, False, False
        self.sight, self.cleared = Sight.SILENCE, False

    def look(self, *, marked):
        return Sight.PROMPT if marked and self.sight in (Sight.SILENCE, Sight.LINE_EDITOR) else self.sight

    def type_launch(self):
        self.typed += 1

    def entered(self, state, *, hold_input, seen_for):
        self.held, self.shown_at = hold_input, asyncio.get_running_loop().time() - seen_for

    def has_cleared(self):
        return self.cleared

    def has_unread_input(self):
        return self.unread

    def in_foreground(self):
        return self.foreground

    def was_replaced(self):
        return self.replaced


SIGHTS = {
    "editor": Sight.LINE_EDITOR,
    "text": Sight.UNFINISHED_LINE,
    "busy": Sight.BUSY,
    "asks": Sight.QUESTION,
    "tmux": Sight.PROGRAM,
    "shell": Sight.SILENCE,
}


@pytest.fixture
def play(monkeypatch):
    """Play at a new launch: marks that come in one read (`AB`), sights, what the shell does, and seconds."""
    clock = Clock()
    monkeypatch.setattr(asyncio, "get_running_loop", lambda: clock)

    def play(script, *, has_command=True, clears=False, prompt_marks=True, command_marks=True):
        shell = Shell()
        launch = Launch(
            shell,
            has_command=has_command,
            clears=clears,
            prompt_marks=prompt_marks,
            command_marks=command_marks,
        )
        launch.start()
        for step in script.split():
            if step.isupper():
                for mark in step:
                    launch.on_mark(mark)
                launch.on_output(line_editor=False)
            elif step in SIGHTS:
                shell.sight = SIGHTS[step]
                launch.on_output(line_editor=step == "editor")
            elif step.startswith("mute-"):
                shell.sight = SIGHTS[step.removeprefix("mute-")]
            elif step in ("output", "clear"):
                shell.cleared = step == "clear"
                launch.on_output(line_editor=False)
            elif step in ("exec", "job"):
                shell.replaced, shell.foreground = step == "exec", step != "job"
            elif step == "unread":
                shell.unread = True
            elif step == "enter":
                launch.on_answer()
            else:
                clock.advance(float(step))
        return launch, shell

    return play


@pytest.mark.parametrize(
    ("script", "state", "typed", "held"),
    [
        ("A 4.9", State.WAITING, 0, True),
        ("text 4.9", State.WAITING, 0, True),
        ("editor 0.9", State.WAITING, 0, True),
        ("editor AB", State.TYPED, 1, True),
        ("AB C", State.DONE, 1, False),
        ("AB 5.1", State.DONE, 1, False),
        ("5.1", State.BLIND, 1, False),
        ("editor 1.2", State.UNMARKED, 1, False),
        ("5.1 DAB", State.CHECKING, 1, True),
        ("5.1 AB C 9", State.DONE, 1, False),
        ("5.1 AB 1.6", State.TYPED, 2, True),
        ("5.1 AB job 1.6", State.DONE, 1, False),
        ("5.1 AB exec 1.6", State.DONE, 1, False),
        # A prompt that is marked twice
        ("AB DAB", State.PROMPTED_AGAIN, 1, True),
        ("AB DAB C", State.DONE, 1, False),
        ("AB DAB 1.6", State.DONE, 1, False),
        ("AB unread DAB 9", State.PROMPTED_AGAIN, 1, True),
        ("ABCDAB", State.TYPED, 1, True),
        ("busy AB 9", State.WAITING, 0, True),
        # Slow files
        ("busy 29", State.WAITING, 0, True),
        ("busy 31", State.STUCK, 0, False),
        ("busy 99 shell AB", State.TYPED, 1, True),
        # A question
        ("asks 999", State.ASKING, 0, False),
        ("asks 1 busy enter", State.WAITING, 0, True),
        ("asks 1 busy 1", State.WAITING, 0, True),
        ("asks 999 shell AB", State.TYPED, 1, True),
        # Another program
        ("tmux 0.5 busy 1", State.WAITING, 0, True),
        ("busy 9 tmux 1.1", State.HANDED_OVER, 0, False),
        ("tmux AB 9", State.HANDED_OVER, 0, False),
        ("tmux 9 shell AB", State.TYPED, 1, True),
        ("tmux 62", State.ABANDONED, 0, False),
        ("tmux 62 shell AB", State.DONE, 0, False),
    ],
)
def test_a_command_in_a_shell_with_marks(play, script, state, typed, held):
    launch, shell = play(script)
    assert (launch.state, shell.typed, shell.held) == (state, typed, held)


@pytest.mark.parametrize(
    ("script", "kind"),
    [
        ("AB", {"has_command": False}),
        ("text 0.9 AB", {"has_command": False}),
        ("busy 5.1 AB", {"has_command": False}),
        ("AB", {"command_marks": False}),
        ("5.1 AB A", {"command_marks": False}),
        ("text 0.9", {"prompt_marks": False, "command_marks": False}),
        ("editor 0.3", {"prompt_marks": False, "command_marks": False}),
    ],
)
def test_nothing_is_awaited_that_cannot_come(play, script, kind):
    launch, shell = play(script, **kind)
    assert (launch.state, shell.typed, shell.held) == (State.DONE, 1, False)


@pytest.mark.parametrize(
    ("script", "kind"),
    [
        ("AB C output 1.4", {}),
        ("AB DAB C", {}),
        ("5.1 AB C", {}),
        ("AB output", {"command_marks": False}),
        ("editor 0.3 output", {"prompt_marks": False, "command_marks": False}),
    ],
)
@pytest.mark.parametrize("ending", ["clear", "D", "1.6"])
def test_input_waits_until_the_launch_has_cleared_the_screen(play, script, kind, ending):
    launch, shell = play(script, clears=True, **kind)
    assert (launch.state, shell.typed, shell.held) == (State.CLEARING, 1, True)
    launch, shell = play(f"{script} {ending}", clears=True, **kind)
    assert (launch.state, shell.typed, shell.held) == (State.DONE, 1, False)


@pytest.mark.parametrize(
    ("script", "missing"), [("editor", False), ("5.1", False), ("5.1 editor", True), ("5.1 exec", True)]
)
def test_when_marks_are_given_up_on(play, script, missing):
    assert play(script)[0].marks_missing is missing


@pytest.mark.parametrize("script", ["asks 9", "tmux 70", "busy 40"])
def test_a_launch_that_is_held_up_does_not_poll(play, script):
    play(script)
    assert not [timer for timer in asyncio.get_running_loop().timers if not timer.cancelled]


@pytest.mark.parametrize(
    ("script", "earliest", "latest"),
    [
        ("mute-busy 3 mute-tmux 2", 3, 3.25),
        ("busy 3 mute-tmux 0.3 output 2", 3, 3.25),
        ("mute-busy 3 mute-asks 2", 3, 3.25),
        ("busy 0.03 mute-asks 0.1 output 2", 0.13, 0.13),
        ("mute-busy 1 output 2 mute-asks 2", 1, 1),
    ],
)
def test_input_from_before_a_program_or_a_question_showed_is_not_theirs(play, script, earliest, latest):
    began = asyncio.get_running_loop().time()
    _, shell = play(script)
    assert earliest <= round(shell.shown_at - began, 3) <= latest
