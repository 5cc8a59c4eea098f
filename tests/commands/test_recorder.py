"""The rules that turn marks into commands, on a stand-in PTY."""

from urllib.parse import quote

import pytest

from orca_daemon.pty.interface import Exit
from orca_daemon.terminals.shell.prompt import Prompt
from orca_daemon.terminals.shell.recorder import Recorder
from orca_daemon.terminals.shell.states import Phase
from tests.terminals.parts.test_terminal import start  # noqa: F401


def mark(body):
    return f"\x1b]133;{body}\a"


def prompt(status=0, shell="bash;key;1", text="$ "):
    greeting = mark(f"?;prompt;{shell};box") if shell else ""
    return f"{mark(f'D;{status}')}{greeting}{mark('A')}{text}{mark('B')}"


def typed(line, key="cmdline_url", sent=None):
    return f"{line}\r\n" + mark(f"C;{key}={quote(sent or line)}" if key else "C")


ZSH, INNER = "zsh;key;1", "bash;key;2"
CASES = {
    "an empty line": (prompt() + "\r\n" + prompt(), []),
    "a repeat that bash's history drops": (prompt() + typed("ls", "last_url") + prompt(2), [("ls", 2)]),
    "a hidden line after the same one": (prompt() + typed(" ls", "last_url", "ls") + prompt(), []),
    "a line that HISTIGNORE drops": (prompt() + typed("cd", "last_url", "ls") + prompt(), [("cd", 0)]),
    "a wide and wrapped prompt": (
        prompt(text="界" * 12 + "> ") + typed("ls -l", None),
        [("ls -l", "running")],
    ),
    "a hidden line under it": (prompt(text="界" * 12 + "> ") + typed(" ls", None), []),
    "a prompt that has scrolled away": (prompt() + typed(" a" + "\r\nb" * 9, None), [(None, "running")]),
    "no text from a hook that always has it": (prompt(shell=ZSH) + typed("ls", None) + prompt(shell=ZSH), []),
    "a hook of the first release": (prompt(shell=None) + typed("ls", None) + prompt(1, None), [("ls", 1)]),
    "fish's own mark for a hidden line": (prompt(shell="fish;key;1") + typed(" ls"), []),
    "the user's integration marks too": (
        prompt(shell=ZSH) + typed("ls", None) + mark("C;cmdline_url=ls") + mark("D;3") + prompt(3, ZSH),
        [("ls", 3)],
    ),
    "a program that prints prompts": (prompt() + typed("repl") + prompt(9, None), [("repl", "running")]),
    "and then ends": (prompt() + typed("repl") + prompt(9, None) + prompt(1), [("repl", 1)]),
    "a connection that drops": (
        prompt() + typed("ssh") + prompt(0, INNER) + typed("top") + prompt(0, INNER) + "\r\n" + prompt(255),
        [("ssh", 255), ("top", 0)],
    ),
    "and drops in mid-command": (
        prompt() + typed("ssh") + prompt(0, INNER) + typed("top") + prompt(255),
        [("ssh", 255), ("top", None)],
    ),
}


def listed(terminal):
    commands = [entry.describe() for entry in terminal.commands.entries]
    return [(each.command, "running" if each.running else each.exit_code) for each in commands]


@pytest.mark.parametrize("case", CASES)
async def test_marks(start, case):  # noqa: F811
    (terminal, pty), (output, expected) = start(), CASES[case]
    pty.prints(output.encode())
    assert listed(terminal) == expected


async def test_only_the_outermost_command_has_the_terminals_status(start):  # noqa: F811
    terminal, pty = start()
    pty.prints((prompt() + typed("exec ssh") + prompt(0, INNER) + typed("top")).encode())
    pty.exits(Exit(7, None))
    assert listed(terminal) == [("exec ssh", 7), ("top", None)]
    await terminal.hand_over()


async def test_an_end_that_a_killed_daemon_had_only_put_in_the_ring(start):  # noqa: F811
    terminal, pty = start()
    pty.prints((prompt(shell=None) + typed("make")).encode())
    terminal.output.ring.append(f"built\r\n{prompt(4, None)}".encode(), b"")
    parts = terminal.commands, terminal.memory, terminal.output, Prompt(True, Phase.READY)
    Recorder(*parts, terminal.record.epoch, lambda: "/", lambda: None).start()
    [entry] = terminal.commands.entries
    assert listed(terminal) == [("make", 4)]
    assert terminal.output.ring.read(entry.offset, entry.ending.offset) == b"built\r\n"


@pytest.mark.parametrize("cut", [-2500, -700, -1])
async def test_a_long_mark_that_spans_two_reads_keeps_its_command(start, cut):  # noqa: F811
    (terminal, pty), line = start(), "echo " + "x" * 3000
    output = (prompt(shell="fish;key;1") + typed(line)).encode()
    pty.prints(output[:cut])
    pty.prints(output[cut:])
    assert listed(terminal) == [(line, "running")]
