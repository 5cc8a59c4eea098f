"""The calls of one WebSocket or POST: the order in which they start, and when they are answered.

Calls start in the order sent, each in a task of its own. The exception is a call with a large reply, which
waits until its caller's other such calls are done and their replies are on their way. Meanwhile input, and
calls that only look, pass it. Other changes wait, so that a `close` cannot overtake a `read`.
"""

import asyncio
import functools
from collections.abc import Callable
from dataclasses import dataclass, field

from orca_daemon.concurrency import Changes, Tasks
from orca_daemon.protocol.catalog import METHODS
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.server import limits
from orca_daemon.server.allowance import Allowance
from orca_daemon.server.call import Call
from orca_daemon.server.callers import Callers
from orca_daemon.server.dispatch import answer
from orca_daemon.server.envelope import Message, Request, error_reply
from orca_daemon.server.outlet import Outlet
from orca_daemon.server.pace import charged

# `shell.list` is here because it takes a thread for a while.
_LARGE = {
    "terminal.read",
    "terminal.search",
    "terminal.commands",
    "terminal.snapshot",
    "terminal.dialog",
    "terminal.subscribe",
    "terminal.list",
    "events.subscribe",
    "project.list",
    "rpc.discover",
    "shell.list",
}
_CHANGES = {name for name, method in METHODS.items() if method.scope != "view"}
_CHANGES_BUT_INPUT = _CHANGES - {"terminal.send", "terminal.signal"}
ALWAYS_TAKEN = "terminal.ack"  # it never waits, and losing one would stall a stream


@dataclass(slots=True, eq=False)
class _Answer:
    """A message's reply in the making."""

    message: Message
    call: Call
    missing: int
    replies: list[bytes | None] = field(default_factory=list)  # in the order of the requests
    held_bytes: int = 0


class Calls:
    def __init__(
        self,
        allowance: Allowance,
        new_call: Callable[[], Call],
        send: Callable[[bytes | None, Call], None],
        outlet: Outlet | None = None,
    ) -> None:
        self.unstarted = 0  # calls whose task has not run yet
        self._allowance = allowance
        self._outlet = outlet
        self._new_call = new_call
        self._send = send
        self._tasks = Tasks()
        self._pending: dict[asyncio.Task[None], Request] = {}
        self._unanswered: set[_Answer] = set()
        self._large_reply = asyncio.Lock()  # keeps this connection's large calls in order
        self._large_waiting = 0
        self._progress = Changes()

    async def start(self, message: Message) -> None:
        """Start each of the message's calls, or refuse it. `started` tells when their handlers have begun."""
        allowance = self._allowance
        count = len(message.requests)
        if self._large_waiting:
            # Calls that are pending only because we put them off are no reason to refuse others.
            await self._progress.until(
                lambda: not self._large_waiting or len(self._pending) + count <= limits.MAX_PENDING_CALLS
            )
        if not count:
            self._send(message.reply(), self._new_call())
            return
        reply = _Answer(message, self._new_call(), count, [None] * count)
        too_much = allowance.pending_bytes >= limits.MAX_PENDING_BYTES
        self._unanswered.add(reply)
        allowance.pending_bytes += message.size
        self._hold(reply, sum(map(len, message.refusals)))
        for index, request in enumerate(message.requests):
            if index:
                await allowance.pace.step()
            if self._large_waiting and request.method in _CHANGES_BUT_INPUT:
                await self._progress.until(lambda: not self._large_waiting)
            if request.method != ALWAYS_TAKEN and (refusal := self._refusal(too_much)):
                self._finish(reply, index, error_reply(request.id, refusal) if request.id else None)
                continue
            self.unstarted += 1
            self._large_waiting += request.method in _LARGE
            allowance.pending_calls += 1
            self._pending[self._tasks.start(self._run(reply, index))] = request

    async def started(self) -> None:
        """Wait until every handler that is not put off has run to its first suspension.

        By then its input has its place in the terminal's queue, so input that comes later stays behind it.
        """
        await self._progress.until(lambda: not self.unstarted)

    def close(self, owner: Callers, *, spare_changes: bool = False) -> None:
        """Cancel the calls, and leave it to `owner` to wait for their tasks.

        The sender of a notification has no reply to stay for, so `spare_changes` gives those that change
        something some time to finish.
        """
        for task, request in self._pending.items():
            if not (spare_changes and not request.id and request.method in _CHANGES):
                task.cancel()
        if self._tasks or self._unanswered:
            owner.adopt(self._tasks, self._give_up)

    def _give_up(self) -> None:
        """Take the calls that were cancelled off the caller's account."""
        self._allowance.pending_calls -= len(self._pending)
        self._pending.clear()
        for reply in list(self._unanswered):
            self._release(reply)

    def _refusal(self, too_much: bool) -> OrcaError | None:
        if len(self._pending) >= limits.MAX_PENDING_CALLS:
            return limits.too_many_pending()
        if self._allowance.pending_calls >= limits.MAX_CALLER_PENDING_CALLS:
            limit = f"{limits.MAX_CALLER_PENDING_CALLS} pending calls for one device"
        elif too_much:
            limit = f"{limits.MAX_PENDING_BYTES // 2**20} MiB of messages with pending calls for one caller"
        else:
            return None
        return limits.exceeded(limit, "Wait for some to finish.")

    async def _run(self, reply: _Answer, index: int) -> None:
        request, allowance = reply.message.requests[index], self._allowance
        self.unstarted -= 1
        self._progress.announce()
        if request.method not in _LARGE:
            self._complete(reply, index, await charged(allowance.share, answer(reply.call, request)))
            return
        async with self._large_reply:
            # Before the caller's lock is taken, so that a stalled connection does not hold up its others.
            while self._outlet and self._outlet.size >= limits.MAX_CONNECTION_UNSENT_BYTES:
                await self._outlet.changes.wait()
            async with allowance.large_reply:
                await allowance.room()
                await allowance.share.run(self._leave_large_queue)
                if reply.message.batch and allowance.batch_bytes >= limits.MAX_UNSENT_BYTES:
                    result = error_reply(request.id, _batch_too_large()) if request.id else None
                else:
                    result = await charged(allowance.share, answer(reply.call, request))
                allowance.share.charge(functools.partial(self._complete, reply, index, result))

    def _leave_large_queue(self) -> None:
        self._large_waiting -= 1
        self._progress.announce()

    def _complete(self, reply: _Answer, index: int, result: bytes | None) -> None:
        task = asyncio.current_task()
        assert task
        del self._pending[task]
        self._allowance.pending_calls -= 1
        self._finish(reply, index, result)

    def _finish(self, reply: _Answer, index: int, result: bytes | None) -> None:
        reply.replies[index] = result
        reply.missing -= 1
        if reply.missing:
            self._hold(reply, len(result or b""))
            return
        text = reply.message.reply(reply.replies)
        reply.replies.clear()
        self._release(reply)
        self._send(text, reply.call)

    def _hold(self, reply: _Answer, size: int) -> None:
        if size:
            reply.held_bytes += size
            self._allowance.count_output(in_batches=size)

    def _release(self, reply: _Answer) -> None:
        self._unanswered.remove(reply)
        self._allowance.pending_bytes -= reply.message.size
        self._hold(reply, -reply.held_bytes)


def _batch_too_large() -> OrcaError:
    return limits.exceeded(
        f"{limits.MAX_UNSENT_BYTES // 2**20} MiB of results that wait for the rest of their batch",
        "Send this call by itself, or in a smaller batch.",
    )
