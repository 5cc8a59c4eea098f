"""Who would read what is typed into a shell that is starting: the shell, a question, or another program."""

import contextlib
import enum
import os
import re
import sys
from typing import NamedTuple

import psutil

from orca_daemon.agents import identify
from orca_daemon.pty.interface import Pty
from orca_daemon.screen import Screen
from orca_daemon.terminals import job as jobs

_PLAIN_SHELLS = ("ash", "csh", "dash", "ksh", "mksh", "sh")  # their prompt may be a mere read of a line
_ASKS = re.compile(
    r"[?？]\s*([(\[][^)\]]*[)\]])?:?$|[(\[]y(es)?/no?\b|pass(word|phrase)\b.*:$|press\b.*\b(key|enter|return)"
    r"|one of the keys",
    re.IGNORECASE,
)


class Sight(enum.Enum):
    BUSY = enum.auto()  # the start-up files are at work, and nobody reads
    PROMPT = enum.auto()  # a shell has marked its prompt, and reads
    LINE_EDITOR = enum.auto()  # a shell's, with no mark
    UNFINISHED_LINE = enum.auto()  # a shell may be reading, after text that may be its prompt
    SILENCE = enum.auto()  # the same, with no such text
    QUESTION = enum.auto()
    PROGRAM = enum.auto()  # it takes keys, as tmux or ssh does


class Front(NamedTuple):
    """The process that has the terminal."""

    name: str
    pid: int
    is_shell: bool  # an interactive one


class Signs(NamedTuple):
    front: Front | None  # None where the system does not tell, as behind ssh
    marked: bool = False  # the last mark was the end of a prompt
    marks_due: bool = False  # the shell has our hook, so a prompt of its own would be marked
    raw: bool = False  # the tty passes on single keys
    reads: bool | None = None  # None if it waits for something that may be input, or that is not known
    bracketed_paste: bool = False
    alternate: bool = False
    mid_line: bool = False
    text: str = ""  # the last line that is not blank, at or above the cursor


def judge(signs: Signs) -> Sight:
    front, text = signs.front, signs.text
    unclear = Sight.UNFINISHED_LINE if signs.mid_line else Sight.SILENCE
    if front is None:
        return Sight.PROMPT if signs.marked else Sight.LINE_EDITOR if signs.bracketed_paste else unclear
    asks = signs.reads is not False and bool(_ASKS.search(text))
    if not front.is_shell:
        if signs.alternate or (signs.raw and signs.reads is not False):
            return Sight.QUESTION if asks and not signs.alternate else Sight.PROGRAM
        return Sight.QUESTION if signs.reads or asks else Sight.BUSY
    plain = front.name in _PLAIN_SHELLS
    if signs.marked and (signs.raw or signs.reads):
        return Sight.PROMPT
    if signs.reads is False:
        return Sight.BUSY
    if signs.bracketed_paste:  # `read` can start the line editor too. fish cannot lose our hook
        is_read = signs.marks_due and (asks or front.name == "fish")
        return Sight.QUESTION if is_read else Sight.LINE_EDITOR
    no_prompt = not plain and (not signs.raw or (signs.marks_due and signs.reads))
    if not signs.marked and (asks or (signs.reads and text and no_prompt)):
        return Sight.QUESTION
    return unclear


def read_signs(pty: Pty, screen: Screen, *, local: bool, marked: bool, marks_due: bool) -> Signs:
    discipline = pty.line_discipline()
    front = _front(pty, screen) if local and discipline else None
    reads = None
    if front:
        reads = True if pty.awaits_line() else None if _may_read(front.pid) else False
    above = screen.visible()[: screen.cursor[1] + 1]
    return Signs(
        front,
        marked=marked,
        marks_due=marks_due and front is not None and front.pid == pty.pid,
        raw=bool(discipline and not discipline.canonical),
        reads=reads,
        bracketed_paste=screen.bracketed_paste,
        alternate=screen.alternate,
        mid_line=screen.cursor[0] > 0,
        text=next((row.strip() for row in reversed(above) if row.strip()), ""),
    )


def _front(pty: Pty, screen: Screen) -> Front | None:
    """bash has no job control in its start-up files, so there its own job includes what it waits for."""
    members = jobs.members(pty.foreground_pid() or pty.pid)
    if not members:
        return None
    fronts = [_describe(member) for member in members]
    leader = fronts[0]
    if not leader.is_shell:
        return next((front for front in reversed(fronts) if _may_read(front.pid)), leader)
    if _may_read(leader.pid) and (sys.platform == "linux" or not screen.alternate):
        return leader  # so any others are in the background
    programs = [front for front in fronts if not front.is_shell]
    return next((front for front in programs if _may_read(front.pid)), programs[0] if programs else leader)


def _describe(member: jobs.Member) -> Front:
    identity = identify([member.argv], ())
    name = identity.name.encode(errors="replace").decode().removesuffix(":")  # tmux renames itself
    return Front(name, member.pid, identity.is_shell)


def _may_read(pid: int) -> bool:
    """False if the process runs, or waits for something other than input. Only Linux tells."""
    if sys.platform != "linux":
        return True
    with contextlib.suppress(OSError, psutil.Error):
        return jobs.may_sleep_in(pid, (*jobs.POLLS, "tty_read", "wait_woken"))
    return os.path.exists(f"/proc/{pid}")
