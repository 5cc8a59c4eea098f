"""Creating, typing, subscribing, resizing, exiting, closing and restarting, in any order, against a model.

Steps do not wait for their output, so they race with each other as a real caller's do. `check` waits, and
compares the daemon with the model. For a long search: `ORCA_TEST_EXAMPLES=1000 pytest tests/model`.
"""

import asyncio
import dataclasses
import functools
import os
import signal
import sys

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from tests.support.forked_daemon import ForkedDaemon
from tests.terminals.helpers import Stream, eventually, gone, lines, show

EXAMPLES = int(os.environ.get("ORCA_TEST_EXAMPLES", 12))

# It repeats each line that is typed, except for two commands. SIGUSR1 ends it too.
PROGRAM = r"""
import os, signal, sys, tty
tty.setraw(0)
signal.signal(signal.SIGUSR1, lambda *_: os._exit(7))
os.write(1, b"\r\nREADY\r\n")
for line in sys.stdin.buffer:
    if line.startswith(b"exit"):
        sys.exit(int(line[4:]))
    os.write(1, (b"%dx%d" % os.get_terminal_size(0) if line == b"size\n" else line[:-1]) + b"\r\n")
"""

sizes = st.tuples(st.integers(10, 130), st.integers(2, 50))
texts = st.lists(st.sampled_from(["a", "word", "é", "日本", "-" * 70]), min_size=1, max_size=4).map("".join)
stops = st.sampled_from([signal.SIGTERM, signal.SIGKILL])


@dataclasses.dataclass
class Model:
    handle: str
    pid: int
    size: tuple
    epoch: int
    origin: int  # the offset after READY
    lines: list = dataclasses.field(default_factory=list, repr=False)
    earlier: list = dataclasses.field(default_factory=list, repr=False)  # the lines of its earlier programs
    exit_code: int | None = None
    closed: bool = False

    @property
    def output(self):
        return "".join(f"{line}\r\n" for line in self.lines).encode()

    @property
    def refusal(self):
        """The error that input and resizing must get, if any."""
        return "terminal_not_found" if self.closed else None if self.exit_code is None else "terminal_exited"


@dataclasses.dataclass
class Subscriber:
    terminal: Model
    stream: Stream
    resets: int  # how many it should get

    @property
    def size(self):
        sized = [params for _, params in self.stream.notes if "cols" in params]
        return sized and (sized[-1]["cols"], sized[-1]["rows"])


def on_loop(step):
    """Hypothesis calls plain functions."""

    @functools.wraps(step)
    def run(self, *arguments, **named):
        return self.runner.run(step(self, *arguments, **named))

    return run


class Machine(RuleBasedStateMachine):
    terminals = Bundle("terminals")  # closed ones stay in it

    def __init__(self, daemon, runner):
        super().__init__()
        self.daemon, self.runner = daemon, runner
        self.rpc = self.runner.run(daemon.connect())
        self.listed, self.subscribers = [], []

    @initialize(target=terminals, size=sizes)
    def create_the_first(self, size):
        return self.create(size)

    @rule(target=terminals, size=sizes)
    @on_loop
    async def create(self, size):
        argv = [sys.executable, "-I", "-S", "-c", PROGRAM]
        handle = await self.rpc.create(argv=argv, exitWithCommand=True, cols=size[0], rows=size[1])
        stream = await Stream.open(self.rpc, handle, offset=0)
        await stream.until(b"\r\nREADY\r\n")
        await self.rpc.call("terminal.unsubscribe", subscription=stream.id)
        pid = (await show(self.rpc, handle))["pid"]
        self.listed.append(Model(handle, pid, size, stream.epoch, stream.offset))
        return self.listed[-1]

    @rule(terminal=terminals, text=texts, times=st.sampled_from([1, 1, 60]))
    @on_loop
    async def send(self, terminal, text, times):
        if await self._call(terminal, "terminal.send", text=f"{text}\n" * times):
            terminal.lines += [text] * times

    @rule(terminal=terminals, size=sizes)
    @on_loop
    async def resize(self, terminal, size):
        if await self._call(terminal, "terminal.resize", cols=size[0], rows=size[1]):
            terminal.size = size

    @rule(terminal=terminals, from_start=st.booleans(), encoding=st.sampled_from(["binary", "json"]))
    @on_loop
    async def subscribe(self, terminal, from_start, encoding):
        if terminal.closed:
            await self._call(terminal, "terminal.subscribe")
            return
        place = {"offset": terminal.origin, "epoch": terminal.epoch} if from_start else {}
        stream = await Stream.open(self.rpc, terminal.handle, encoding=encoding, **place)
        assert (await stream.step())[0] == ("terminal.resized" if from_start else "terminal.reset")
        self.subscribers.append(Subscriber(terminal, stream, resets=0 if from_start else 1))

    @rule(terminal=terminals, code=st.sampled_from([0, 3, 255]))
    @on_loop
    async def exit(self, terminal, code):
        if await self._call(terminal, "terminal.send", text=f"exit {code}\n"):
            terminal.exit_code = code
            assert (await self.rpc.wait(terminal.handle, "exit"))["exitCode"] == code

    @rule(terminal=terminals)
    @on_loop
    async def close(self, terminal):
        if terminal.closed:
            await self._call(terminal, "terminal.close")
        else:
            await self._close(terminal)

    @rule(terminal=terminals)
    @on_loop
    async def run_again(self, terminal):
        if terminal.closed:
            await self._call(terminal, "terminal.restart")
            return
        await self._check(terminal)
        result = await self.rpc.call("terminal.restart", terminal=terminal.handle, force=not terminal.refusal)
        for subscriber in self._subscribers_of(terminal):
            self.subscribers.remove(subscriber)
            while not subscriber.stream.count("terminal.exited"):
                await subscriber.stream.step()
            self._check_received(subscriber)
        stream = await Stream.open(self.rpc, terminal.handle, offset=result["offset"], epoch=terminal.epoch)
        await stream.until(b"\r\nREADY\r\n")
        await self.rpc.call("terminal.unsubscribe", subscription=stream.id)
        terminal.pid, terminal.origin, terminal.exit_code = result["terminal"]["pid"], stream.offset, None
        terminal.earlier, terminal.lines = [*terminal.earlier, terminal.lines], []

    @rule(how=stops)
    @on_loop
    async def restart(self, how):
        await self._stop(how)
        await self._resume()

    @rule(terminal=terminals, how=stops)
    @on_loop
    async def exit_while_no_daemon_runs(self, terminal, how):
        await self._check(terminal)
        await self._stop(how)
        if not terminal.refusal:
            os.kill(terminal.pid, signal.SIGUSR1)
            terminal.exit_code = 7
            await eventually(lambda: gone(terminal.pid))
        await self._resume()

    @rule(terminal=terminals)
    @on_loop
    async def check(self, terminal):
        await self._check(terminal)

    @invariant()
    @on_loop
    async def the_list_is_right(self):
        keys = ("handle", "pid", "cols", "rows", "status", "exitCode")
        listed = (await self.rpc.call("terminal.list"))["terminals"]
        assert [tuple(terminal[key] for key in keys) for terminal in listed] == [
            (t.handle, t.pid, *t.size, "exited" if t.refusal else "running", t.exit_code) for t in self.listed
        ]

    @on_loop
    async def teardown(self):
        try:
            for terminal in self.listed:
                await self._check(terminal)
        finally:
            for terminal in (await self.rpc.call("terminal.list"))["terminals"]:
                await self.rpc.call("terminal.close", terminal=terminal["handle"])
            await self.daemon.disconnect()

    async def _call(self, terminal, method, **params):
        """Make a call that only a running terminal takes, and say whether it was taken."""
        if terminal.refusal:
            refusal = await self.rpc.refused(method, terminal=terminal.handle, **params)
            assert refusal.code == terminal.refusal
            return False
        await self.rpc.call(method, terminal=terminal.handle, **params)
        return True

    async def _check(self, terminal):
        if terminal.closed:
            return
        if await self._call(terminal, "terminal.send", text="size\n"):
            terminal.lines.append("{}x{}".format(*terminal.size))
        stream = await Stream.open(self.rpc, terminal.handle, offset=terminal.origin, epoch=terminal.epoch)
        await self._catch_up(Subscriber(terminal, stream, resets=0))
        await self.rpc.call("terminal.unsubscribe", subscription=stream.id)
        read = await lines(self.rpc, terminal.handle)
        for printed in terminal.earlier:
            read = read[read.index("READY") + 1 :]
            assert read[: len(printed)] == printed
        assert read[read.index("READY") + 1 :] == terminal.lines
        for subscriber in self._subscribers_of(terminal):
            await self._catch_up(subscriber)

    async def _catch_up(self, subscriber):
        terminal, stream = subscriber.terminal, subscriber.stream
        end = terminal.origin + len(terminal.output)
        while stream.offset < end or (terminal.refusal and not stream.count("terminal.exited")):
            method, params = await stream.step()
            assert method in ("terminal.output", "terminal.resized") or (
                (method, params.get("exitCode"), stream.offset)
                == ("terminal.exited", terminal.exit_code, end)
            )
        self._check_received(subscriber)
        assert (stream.offset, subscriber.size) == (end, terminal.size)

    def _check_received(self, subscriber):
        terminal, stream = subscriber.terminal, subscriber.stream
        stop = stream.offset - terminal.origin
        assert stream.data == terminal.output[stop - len(stream.data) : stop]
        assert (stream.epoch, stream.count("terminal.reset")) == (terminal.epoch, subscriber.resets)

    def _subscribers_of(self, terminal):
        return [subscriber for subscriber in self.subscribers if subscriber.terminal is terminal]

    async def _close(self, terminal):
        await self.rpc.call("terminal.close", terminal=terminal.handle)
        terminal.closed = True
        self.listed.remove(terminal)
        for subscriber in self._subscribers_of(terminal):
            self.subscribers.remove(subscriber)
            while not (
                subscriber.stream.count("terminal.exited") or subscriber.stream.count("terminal.ended")
            ):
                await subscriber.stream.step()
            self._check_received(subscriber)
        await eventually(lambda: gone(terminal.pid))

    async def _stop(self, how):
        if how == signal.SIGKILL:  # which may lose input and output that is under way
            for terminal in self.listed:
                await self._check(terminal)
        await asyncio.to_thread(self.daemon.stop, how)
        await self.daemon.disconnect()

    async def _resume(self):
        """Each subscriber carries on from the last byte that it took."""
        self.rpc = await self.daemon.resume().connect()
        for subscriber in self.subscribers:
            self._check_received(subscriber)
            place = {"offset": subscriber.stream.offset, "epoch": subscriber.stream.epoch}
            subscriber.stream = await Stream.open(self.rpc, subscriber.terminal.handle, **place)
            subscriber.resets = 0


@pytest.mark.timeout(180 + 10 * EXAMPLES)
def test_the_daemon_agrees_with_the_model_whatever_the_order(tmp_path):
    daemon = ForkedDaemon(tmp_path).start()
    runner = asyncio.Runner()
    try:
        run_state_machine_as_test(
            lambda: Machine(daemon, runner),
            settings=settings(
                max_examples=EXAMPLES,
                stateful_step_count=30,
                derandomize=True,
                deadline=None,
                phases=[Phase.generate],  # shrinking would run hundreds of examples more
                suppress_health_check=list(HealthCheck),
            ),
        )
    finally:
        runner.close()
        daemon.close()
