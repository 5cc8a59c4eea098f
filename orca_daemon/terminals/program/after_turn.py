"""Fetching the answer of an agent that can run no hook: when it comes to rest, run its profile's `afterTurn`.

The command reads `pid`, `since` and `screen` as JSON, and prints `answer` and `session` as JSON, or nothing.
"""

import asyncio
import contextlib
import logging
import subprocess
import time
from collections.abc import Sequence

import msgspec

from orca_daemon.concurrency import Tasks
from orca_daemon.protocol.base import Name
from orca_daemon.protocol.programs import ReportParams
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.program.opinion import AT_REST
from orca_daemon.terminals.program.tracker import Stay, Tracker

_SECONDS = 10.0
_SCREEN_LINES = 200

_log = logging.getLogger(__name__)


class _Printed(msgspec.Struct):
    answer: str | None = None
    session: Name | None = None


class AfterTurn:
    def __init__(
        self, handle: str, argv: Sequence[str], tracker: Tracker, output: Output, tasks: Tasks
    ) -> None:
        self._handle = handle
        self._argv = argv
        self._tracker = tracker
        self._output = output
        self._tasks = tasks
        self._asked: tuple[float, int] | None = None  # the latest turn that the command was run for
        self._since = 0.0  # when it last gave an answer, in Unix time
        tracker.fetching = False

    def on_change(self) -> None:
        stay = self._tracker.stay
        # Not only at `done`: a turn can be so short that no rule sees it, and then it ends in `idle`.
        if self._tracker.fetching or not (stay and stay.profile and stay.standing.winner.state in AT_REST):
            return
        if stay.standing.reports.answer is None and self._asked != _turn_of(stay):
            self._asked, self._tracker.fetching = _turn_of(stay), True
            lines = self._output.screen.live.read(None, _SCREEN_LINES).lines
            self._tasks.start(self._fetch(stay, "\n".join(lines)))

    async def _fetch(self, stay: Stay, screen: str) -> None:
        began = time.time()
        try:
            printed = await self._run({"pid": stay.pid, "since": self._since, "screen": screen})
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            # Only the kind of error, since its text could quote the answer.
            _log.warning("The afterTurn command of %s failed: %s", self._handle, type(error).__name__)
            printed = _Printed()
        self._tracker.fetching = False
        is_present = self._tracker.stay is stay and self._asked == _turn_of(stay)
        if printed != _Printed() and is_present and not stay.standing.submitted_at:
            self._since = began
            self._tracker.report(ReportParams(self._handle, answer=printed.answer, session=printed.session))
        self.on_change()
        self._output.changes.announce()

    async def _run(self, turn: dict[str, object]) -> _Printed:
        process = await asyncio.create_subprocess_exec(
            *self._argv,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert process.stdin and process.stdout
        try:
            # Not `communicate`: under uvloop it raises if the command has ended without reading.
            with contextlib.suppress(RuntimeError):
                process.stdin.write(msgspec.json.encode(turn))
            process.stdin.close()
            async with asyncio.timeout(_SECONDS):
                printed = await process.stdout.read()
                await process.wait()
        finally:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            status = await process.wait()
        if status:
            raise subprocess.CalledProcessError(status, self._argv[0])
        return msgspec.json.decode(printed.strip() or b"{}", type=_Printed)


def _turn_of(stay: Stay) -> tuple[float, int]:
    return stay.began, stay.standing.entries
