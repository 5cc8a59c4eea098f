"""A whole terminal on a stand-in PTY, for what a real program cannot be made to do at the right moment."""

import asyncio
import gc
import weakref
from datetime import UTC, datetime
from unittest.mock import Mock

import pytest

from orca_daemon.concurrency import Share
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home
from orca_daemon.protocol.terminals import SendParams, WaitParams
from orca_daemon.pty.interface import Exit
from orca_daemon.state.settings import Limits
from orca_daemon.terminals.lifecycle import State
from orca_daemon.terminals.storage import restore
from orca_daemon.terminals.storage.archive import RingBudget
from orca_daemon.terminals.storage.record import VERSION, PendingLaunch, Record
from orca_daemon.terminals.storage.store import Store
from orca_daemon.terminals.terminal import Services, Terminal
from orca_daemon.terminals.waits import lines
from tests.terminals.parts.fakes import Pty


@pytest.fixture
def start(tmp_path):
    def start(launch=None):
        fields = dict.fromkeys(("title", "project", "mutation")) | dict.fromkeys(("shell", "dialect"), "bash")
        fields |= dict.fromkeys(("prompt_marks", "command_marks"), True) | {"local": False, "cwd": "/"}
        record = Record(
            VERSION,
            handle="term_1",
            epoch=1,
            cols=20,
            rows=5,
            created_at=datetime.now(UTC),
            launch=launch,
            **fields,
        )
        limits, pty = Limits(ring_bytes=2**20), Pty()
        store, profiles = Store(Home(tmp_path), keep_contents=True), Mock(current=[])
        services = Services(None, store, RingBudget(), profiles, lambda _: None)
        terminal = Terminal(restore.blank(record, limits, shared=False), pty, services, limits)
        terminal.start()
        return terminal, pty

    return start


async def waiting(terminal, pattern, share=None, *, may_pause=False, **params):
    """Start a text wait, and let it look at all that is there."""
    params = WaitParams(terminal="", for_="text", pattern=pattern, **{"timeout_ms": 30_000, **params})
    task = asyncio.create_task(terminal.waits.wait(params, share or Share(2**30), may_pause=may_pause))
    await settle(terminal)
    return task


async def settle(terminal):
    """Return once every search sleeps until the next output."""
    while True:
        await asyncio.sleep(0.001)
        searches = terminal.waits._text._tasks
        if len(terminal.output.changes._waiters) >= len(searches):
            return


async def test_a_close_that_fails_leaves_a_working_terminal(start):
    terminal, pty = start()

    async def fail():
        raise OrcaError("limit_exceeded", "no descriptor")

    pty.end = fail
    with pytest.raises(OrcaError, match="no descriptor"):
        await terminal.close()
    await terminal.controls.sender.send(SendParams(terminal="", text="still here"), None)
    assert (terminal.life.state, pty.written) == (State.RUNNING, b"still here")
    await terminal.hand_over()


async def test_a_closed_terminal_is_freed_without_the_cycle_collector(start):
    gc.disable()
    try:
        terminal, pty = start(PendingLaunch("true", []))
        pty.prints(b"\x1b]133;A\a$ \x1b]133;B\a")
        wait = await waiting(terminal, "never")
        ring = weakref.ref(terminal.output.ring)
        closing = terminal.close()
        pty.exits(Exit(None, "SIGHUP"))
        await closing
        assert ((await wait).reason, pty.released) == ("exited", True)
        del terminal, closing, wait
        await asyncio.sleep(0)
        assert ring() is None
    finally:
        gc.enable()


async def test_waits_share_the_terminals_own_screen_once_old_text_has_gone(start):
    terminal, pty = start()
    pty.prints(b"old DONE\r\n")
    waits = [await waiting(terminal, "DONE", since=terminal.output.ring.end) for _ in range(3)]
    assert terminal.output.on_parsed is None
    pty.prints(b"filler\r\n" * 10)
    await settle(terminal)
    assert len(terminal.waits._text._live._followers) == 3
    pty.prints(b"new DONE\r\n" + b"filler\r\n" * 10)
    assert [(await wait).line for wait in waits] == ["new DONE"] * 3
    assert terminal.output.on_parsed is None
    await terminal.hand_over()


async def test_a_wait_that_falls_behind_goes_back_to_the_ring(start, monkeypatch):
    monkeypatch.setattr(lines, "MAX_BACKLOG", 1000)
    terminal, pty = start()
    pty.prints(b"half of a ")
    wait = await waiting(terminal, "^half of a line$")
    for output in (b"line\r\n", *[b"filler\r\n" * 100] * 20):
        pty.prints(output)
    assert (await wait).satisfied
    await terminal.hand_over()


@pytest.mark.parametrize("may_pause", [True, False])
async def test_a_wait_that_the_ring_would_overtake_pauses_the_program_or_says_so(
    start, monkeypatch, may_pause
):
    monkeypatch.setattr(lines, "MAX_BACKLOG", 1000)
    terminal, pty = start()
    wait = await waiting(terminal, "needle", may_pause=may_pause)
    pty.prints(b"needle\r\n")
    while not pty.paused and terminal.output.ring.start < 100:
        pty.prints(b"\x1b]999;%b\a" % bytes(30_000).replace(b"\0", b"x") + b"filler\r\n" * 10)
    paused = pty.paused
    pty.exits(Exit(0, None))
    result = await wait
    assert (paused, result.satisfied, result.truncated is True) == (may_pause, may_pause, not may_pause)
    await terminal.hand_over()


async def test_waits_past_a_callers_memory_are_refused_and_give_it_back(start):
    (terminal, pty), share = start(), Share(200_000)
    for _ in range(2):
        waits = [await waiting(terminal, f"^{number}$", share) for number in range(5)]
        pty.prints(b"0\r\n1\r\n2\r\n3\r\n4\r\n")
        results = await asyncio.gather(*waits, return_exceptions=True)
        assert [getattr(result, "code", "found") for result in results] == ["found"] * 3 + [
            "limit_exceeded"
        ] * 2
        pty.prints(b"\x1b[2J")
    await terminal.hand_over()
