"""What a terminal is up to: working or idle, its title, its foreground job and its folder."""

import asyncio
import contextlib
import os
import re
import sys
import time
from collections.abc import Callable

import psutil

from orca_daemon.protocol.terminals import Program
from orca_daemon.pty.interface import Pty
from orca_daemon.screen import Screen
from orca_daemon.terminals.shell.prompt import Prompt
from orca_daemon.terminals.storage.record import Record

IDLE_SECONDS = 2.0
_FIRST_LOOK_SECONDS = 0.15
_LOOK_SECONDS = 0.5

# Agents show a spinner glyph or a word. A word that is part of a path or a file name does not count.
_WORKING_TITLE = re.compile(
    r"^\s*[\u2801-\u28ff◐◓◑◒✦]|(?<![\w./\\~-])(?:working|thinking|running)(?![\w/\\-]|\.\w)", re.IGNORECASE
)


def next_look(now: float) -> float:
    """A round time, so that looks at several terminals share one wake-up, which costs more than a look."""
    return round(now + _LOOK_SECONDS, 1)


class Activity:
    """No event says that the foreground job or the folder has changed, so a timer asks the system. It runs
    only for a moment after input or output.
    """

    def __init__(
        self,
        record: Record,
        pty: Pty | None,
        prompt: Prompt,
        on_change: Callable[[], None],
        on_record_change: Callable[[], None],
    ) -> None:
        self.program_title: str | None = None
        self.foreground_pid: int | None = None
        self.last_event = time.monotonic()  # of the latest input or output
        self.says_working = False
        self._record = record
        self._pty = pty
        self._prompt = prompt
        self._on_change = on_change
        self._on_record_change = on_record_change
        self._recent_output = False
        self._reported_cwd: str | None = None
        self._process: psutil.Process | None = None  # kept between looks, since making one reads a file
        self._process_cwd: str | None = None
        self._timer: asyncio.TimerHandle | None = None

    def state(self, program: Program | None) -> str:
        state = program and program.state
        if self._record.attention or state in ("blocked", "done", "error"):
            return "attention"
        # At a prompt the title does not count, because an agent that was killed leaves its title behind.
        working = self._recent_output or state == "working" or (self.says_working and not self._prompt.ready)
        return "working" if self._pty and working else "idle"

    def on_output(self) -> None:
        self._record.last_output = time.time()
        self._note_event()
        if not self._recent_output:
            self._recent_output = True
            self._on_change()

    def on_input(self) -> None:
        self._note_event()

    def read_status(self, screen: Screen) -> None:
        """Take what the program has said of itself: its title, progress and folder."""
        before = self.program_title, self.says_working
        if screen.title != self.program_title or screen.progress_active != self.says_working:
            self.program_title = screen.title
            self.says_working = screen.progress_active or bool(_WORKING_TITLE.search(screen.title or ""))
        stored = False
        if screen.cwd != self._reported_cwd:
            self._reported_cwd = screen.cwd
            stored = self._set_cwd(screen.cwd)
        if stored or before != (self.program_title, self.says_working):
            self._announce(stored=stored)

    def refresh(self) -> None:
        """Ask the system for the foreground job and the folder."""
        if not self._pty:
            return
        before, self.foreground_pid = self.foreground_pid, self._pty.foreground_pid()
        moved = False
        # Not before the first output: on Windows, asking about a process that is still loading blocks.
        if self._record.local and (self._record.last_output or sys.platform != "win32"):
            # The shell's own report and the process's folder each miss some moves (a command that is still
            # running; PowerShell's), so the one that changed last wins.
            with contextlib.suppress(psutil.Error, OSError):
                process = self._process or psutil.Process(self._pty.pid)
                self._process, cwd = process if self._timer else None, process.cwd()
                if cwd != self._process_cwd:
                    first, self._process_cwd = self._process_cwd is None, cwd
                    if not (first and self._reported_cwd) and cwd != os.path.realpath(self._record.cwd):
                        moved = self._set_cwd(cwd)
        if moved or before != self.foreground_pid:
            self._announce(stored=moved)

    def stop(self) -> None:
        self._pty = self._process = self.foreground_pid = None
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _announce(self, *, stored: bool) -> None:
        if stored:
            self._on_record_change()
        self._on_change()

    def _set_cwd(self, cwd: str | None) -> bool:
        # JSON cannot carry a name that is not UTF-8.
        cwd = cwd and cwd.encode(errors="replace").decode()
        if sys.platform == "win32" and self._record.local and cwd:
            cwd = os.path.normpath(re.sub(r"^/([a-zA-Z])(/|$)", r"\1:/", cwd))  # Git Bash says /c/Users
        if not cwd or cwd == self._record.cwd:
            return False
        self._record.cwd = cwd
        return True

    def _note_event(self) -> None:
        self.last_event = time.monotonic()
        if not self._timer and self._pty:
            self._timer = asyncio.get_running_loop().call_later(_FIRST_LOOK_SECONDS, self._look)

    def _look(self) -> None:
        self.refresh()
        if (now := time.monotonic()) - self.last_event < IDLE_SECONDS:
            self._timer = asyncio.get_running_loop().call_later(next_look(now) - now, self._look)
        else:
            self._timer = self._process = None
            self._recent_output = False
            self._on_change()
