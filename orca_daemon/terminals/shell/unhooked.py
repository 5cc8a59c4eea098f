"""Shells that we did not start: where one runs, and what to tell a caller if it has no hook."""

import socket

import psutil

from orca_daemon.agents import identify
from orca_daemon.launch.shells import dialects, rc
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.processes import command_line
from orca_daemon.pty.interface import Pty
from orca_daemon.terminals.shell.greeting import Greeting, Unhooked

_BUSY = "The shell is busy with another command. Wait for the prompt, or send an interrupt."
_LEAD_ELSEWHERE = ("ssh", "autossh", "sshpass", "docker", "podman", "kubectl", "wsl")
_LEAD_TO_A_SHELL = (*_LEAD_ELSEWHERE, "sudo", "su", "doas")
_FAR_CAUSES = {
    "shell": "only bash, zsh, fish, nu and PowerShell have one. Make one of those the login shell there",
    "size": "the command and its variables left no room for it on the command line. Shorten them",
    "file": "`mktemp -d` failed there. Give TMPDIR a folder that can be written",
}


def _foreground(pty: Pty) -> tuple[str, bool]:
    """The name of the program that has the terminal, and whether it is an interactive shell."""
    try:
        process = psutil.Process(pty.foreground_pid() or pty.pid)
        if dialects.program_name(process.name()) == "pwsh":  # it has no job control
            process = [process, *process.children()][-1]
        argv = command_line(process) or [process.name()]
    except psutil.Error:
        return "", False
    return dialects.program_name(argv[0]).lstrip("-"), identify([argv], ()).is_shell


def is_on_this_machine(greeting: Greeting, pty: Pty) -> bool:
    """The name alone is not enough, since many machines are `localhost`."""
    ours, its = (name.partition(".")[0].casefold() for name in (socket.gethostname(), greeting.host))
    return pty.foreground_pid() == greeting.pid or (
        ours == its and _foreground(pty)[0] not in _LEAD_ELSEWHERE
    )


def no_hook(pty: Pty) -> OrcaError:
    name = _foreground(pty)[0]
    if remedy := rc.remedy(name):
        advice = f"This {name} was not started by the daemon, and has no hook. {remedy}, and start it again."
    else:
        advice = (
            "What reads this terminal has no hook. A bash, zsh, fish, nu or PowerShell gets one from the "
            "lines that `orca shell hook SHELL` prints for its rc file."
        )
    return OrcaError("unsupported", f"{advice} Until then use send, and wait for text.", reason="no_hook")


def far_cause(said: Unhooked) -> str:
    return f"The login shell on the far side ({said.shell}) has no hook, because {_FAR_CAUSES[said.why]}."


def busy(pty: Pty, *, may_be_new: bool, known: str | None = None, editor: bool = False) -> OrcaError:
    """`may_be_new` says that a shell in the foreground is not the one that greeted last, whose dialect is
    `known`. `editor` says that the output shows signs of a line editor.
    """
    name, is_shell = _foreground(pty)
    remedy = rc.remedy(name) if is_shell else None
    if remedy and (may_be_new or known not in (None, name)):
        return no_hook(pty)
    if remedy and editor:
        return OrcaError(
            "terminal_busy", f"{_BUSY} If it has become a new {name}, that needs the hook. {remedy}."
        )
    if name in _LEAD_TO_A_SHELL:
        return OrcaError(
            "terminal_busy",
            f"{_BUSY} If {name} has started a shell, put the lines that `orca shell hook SHELL` prints in "
            "that shell's rc file, and start it again.",
        )
    return OrcaError("terminal_busy", _BUSY)
