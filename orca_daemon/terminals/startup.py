"""Holding input back until the shell is ready, and typing its launch command exactly once.

An rc file may read or flush whatever is typed early, so the command waits for the first prompt. If no
prompt mark comes it is typed blind; should a prompt then appear and nothing run, it was lost, and is
typed again.
"""

import asyncio
import enum
import re
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import psutil

from orca_daemon.terminals.record import Launch

if TYPE_CHECKING:
    from orca_daemon.terminals.terminal import Terminal

FALLBACK_SECONDS = 5.0
_QUIET_PROMPT_SECONDS = 0.7  # after text that looks like a prompt
_MARK_GRACE_SECONDS = 1.0  # for a mark to follow the start of a line editor
_LOST_SECONDS = 1.5  # at a prompt, for text typed blind to show signs of running
_NO_MARKS_SECONDS = 30.0

_LINE_EDITOR = b"\x1b[?2004h"
_INVISIBLE = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|[]P_][^\a\x1b]*(?:\a|\x1b\\)|[ -/]*[0-~])|\r")


class _Phase(enum.Enum):
    WAITING = enum.auto()
    TYPED = enum.auto()  # at a prompt. Other input waits until the command has the terminal
    BLIND = enum.auto()  # typed with no prompt seen
    CHECKING = enum.auto()  # a prompt has come since
    DONE = enum.auto()


class Startup:
    def __init__(self, terminal: "Terminal", launch: Launch) -> None:
        self._terminal = terminal
        self._launch = launch
        self._phase = _Phase.WAITING
        self._began = time.monotonic()
        self._line_editor = False
        self._timer: asyncio.TimerHandle | None = None
        self._enter(_Phase.WAITING, FALLBACK_SECONDS, self._go_blind)

    @property
    def pending(self) -> bool:
        return self._phase not in (_Phase.BLIND, _Phase.DONE)

    @property
    def marks_missing(self) -> bool:
        """The first prompt mark is not coming, as when an rc file replaces the shell."""
        if self._phase is not _Phase.BLIND:
            return False
        return self._line_editor or self._replaced() or time.monotonic() - self._began > _NO_MARKS_SECONDS

    def on_output(self, data: bytes) -> None:
        if self._line_editor or self._phase not in (_Phase.WAITING, _Phase.BLIND):
            return
        self._line_editor = _LINE_EDITOR in data
        if self._phase is _Phase.BLIND:
            return
        marks = self._terminal.record.prompt_marks
        if self._line_editor:
            self._enter(_Phase.WAITING, _MARK_GRACE_SECONDS if marks else 0.1, self._go_blind)
        elif not (marks and self._launch.text) and (text := _INVISIBLE.sub(b"", data[-512:])):
            delay = self._began + FALLBACK_SECONDS - time.monotonic()
            if not text.endswith(b"\n"):
                delay = min(delay, _QUIET_PROMPT_SECONDS)
            self._enter(_Phase.WAITING, delay, self._go_blind)

    def on_mark(self, kind: str) -> None:
        started = kind == ("C" if self._terminal.record.command_marks else "A")
        if kind == "B" and self._phase is _Phase.WAITING:
            self._type_at_prompt()
        elif kind == "B" and self._phase is _Phase.BLIND:
            self._enter(_Phase.CHECKING if self._launch.text else _Phase.DONE, _LOST_SECONDS, self._retype)
        elif (self._phase is _Phase.BLIND and kind == "C") or (
            self._phase in (_Phase.TYPED, _Phase.CHECKING) and (started or kind == "D")
        ):
            self.stop()

    def stop(self) -> None:
        self._enter(_Phase.DONE)

    def _go_blind(self) -> None:
        self._type()
        self._enter(_Phase.BLIND if self._terminal.record.prompt_marks else _Phase.DONE)

    def _retype(self) -> None:
        if self._terminal.shell_in_foreground() and not self._replaced():
            self._type_at_prompt()
        else:
            self.stop()

    def _type_at_prompt(self) -> None:
        self._type()
        waits = self._launch.text and self._terminal.record.command_marks
        self._enter(_Phase.TYPED if waits else _Phase.DONE, FALLBACK_SECONDS, self.stop)

    def _type(self) -> None:
        terminal = self._terminal
        terminal.record.launch = None  # first, so that a daemon that follows a crash does not type it too
        terminal.saver.record_changed()
        if self._launch.text:
            line = self._launch.text.encode() + b"\r"
            terminal.input.add_urgent(line)
            terminal.on_written(line)

    def _replaced(self) -> bool:
        """Whether an rc file has used `exec`."""
        arguments = self._launch.arguments
        if sys.platform == "win32" or not arguments:
            return False
        try:
            return psutil.Process(self._terminal.record.pid).cmdline()[-len(arguments) :] != arguments
        except psutil.Error:
            return False

    def _enter(self, phase: _Phase, seconds: float = 0.0, then: Callable[[], None] | None = None) -> None:
        self._phase = phase
        if self._timer:
            self._timer.cancel()
        if then and self.pending:
            self._timer = asyncio.get_running_loop().call_later(max(seconds, 0), then)
        if phase is _Phase.DONE:
            self._terminal.startup = None
        self._terminal.input.set_held(self.pending)
        self._terminal.pulse.fire()
