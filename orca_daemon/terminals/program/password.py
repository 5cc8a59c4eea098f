"""Recognising a password prompt, in any language: the tty does not echo while a line is read."""

from orca_daemon.pty.interface import Pty
from orca_daemon.screen import Screen
from orca_daemon.terminals.program.opinion import Opinion
from orca_daemon.terminals.untrusted import one_line

_ASKS = (":", "：", "?", "？", "؟", ">")


def password_prompt(pty: Pty, screen: Screen) -> Opinion | None:
    """Progress displays turn the echo off too, so there must also be a sign that the program reads."""
    discipline = pty.line_discipline()
    if not discipline or discipline.echo or not discipline.canonical:
        return None
    line = dict(screen.visible_lines()).get(screen.cursor_line, "")
    # The kernel does not tell of a program that waits in `select`, nor at all outside Linux.
    if pty.awaits_line() or (screen.cursor[0] and line.endswith(_ASKS)):
        return Opinion("tty", "echo is off while a line is read", "blocked", "auth", one_line(line))
    return None
