"""From attaching to detaching: which terminal or list the window shows, and where each key goes.

Keys and commands pass through one queue, and each is finished before the next is taken. So what is typed
before a switch goes to the old terminal and what is typed after it to the new one, however slow the link.
"""

import asyncio
import os
import time
from collections.abc import Coroutine
from typing import Any, NamedTuple

import msgspec

from orca_cli import console
from orca_cli.attach import keys, others, picker
from orca_cli.attach.attachment import Attachment
from orca_cli.attach.bindings import FOCUS_REPORTS, HELP, MOUSE_REPORT, Bindings, Command
from orca_cli.attach.options import Options
from orca_cli.attach.remarks import Remarks
from orca_cli.console import window as windows
from orca_cli.console.input_parts import Part
from orca_cli.console.keyboard import Keyboard
from orca_cli.console.ledger import MOUSE_MODES
from orca_client import AsyncClient, AsyncEvents, Ended, Exited, LinkChanged, OrcaError
from orca_daemon.concurrency import Tasks

_QUEUED = 256  # reads of the keyboard
_CTRL_C = b"\x03"
_LAST_WAIT_SECONDS = 3.0  # for an answer from the daemon, once the detach key has been pressed
_STALE_SECONDS = 1.0  # for how long after a switch input may still be encoded for the previous program
_AGE_SECONDS = 1.0


class Outcome(NamedTuple):
    handle: str | None  # None if the caller left the picker without ever choosing
    end: Exited | Ended | None  # None if the caller detached
    undelivered_bytes: int


async def attach(client: AsyncClient, handle: str | None, options: Options, *, is_local: bool) -> Outcome:
    """With no handle, begin with the picker."""
    # The feeds end with the client. Closing one by itself can mean waiting for a daemon that is stuck.
    async with client:
        events = client.events_subscribe()
        if options.switch_key or not handle:
            await events.__aenter__()
        with windows.with_keyboard() as (window, keyboard):
            return await Session(client, events, window, options, is_local).run(keyboard, handle)


class Session:
    def __init__(
        self,
        client: AsyncClient,
        events: AsyncEvents,
        window: windows.Window,
        options: Options,
        is_local: bool,
    ) -> None:
        self._client, self._events, self._window, self._options = client, events, window, options
        self._is_local = is_local
        self._home = os.path.expanduser("~").rstrip(os.sep) if is_local else None
        self._tasks = Tasks()
        self._remarks = Remarks(window)
        self._over: asyncio.Future[Exited | Ended | None] = asyncio.get_running_loop().create_future()
        self._queue: asyncio.Queue[list[Part] | Command] = asyncio.Queue(_QUEUED)
        self._wants_out = asyncio.Event()
        self._attachment: Attachment | None = None
        self._showing: asyncio.Task[None] | None = None
        self._end: Exited | Ended | None = None  # of the attached terminal, while the picker hides it
        self._picker: picker.Picker | None = None
        self._picker_screen = b""
        self._ticking: asyncio.Task[None] | None = None
        self._stale_until = 0.0
        self._keys_were_encoded = False
        self._undelivered = 0

    async def run(self, keyboard: Keyboard, handle: str | None) -> Outcome:
        loop, resized = asyncio.get_running_loop(), asyncio.Event()
        with console.resizes(lambda: loop.call_soon_threadsafe(resized.set)):
            try:
                for job in self._read(keyboard), self._steer(handle), self._follow_size(resized):
                    self._start(job)
                if self._options.switch_key or not handle:
                    self._start(self._follow_others())
                end = await self._over
            finally:
                self._remarks.close()
                await self._tasks.close()
        return Outcome(self._shown or handle, end, self._undelivered)

    def _start(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """A job that fails ends the session with its error."""

        async def guarded() -> None:
            try:
                await job
            except Exception as error:
                if not self._over.done():
                    self._over.set_exception(error)

        task = self._tasks.start(guarded())
        task.add_done_callback(lambda _: job.close())  # it may be cancelled before it has begun
        return task

    def _finish(self, end: Exited | Ended | None) -> None:
        if not self._over.done():
            self._over.set_result(end)

    @property
    def _shown(self) -> str | None:
        return self._attachment.handle if self._attachment else None

    def _terminals(self) -> list[others.Terminal]:
        """Oldest first, and never the one that this command runs in."""
        return [
            msgspec.to_builtins(terminal)
            for terminal in sorted(self._events.terminals.values(), key=lambda one: one.created_at)
            if not console.is_own(terminal.handle, terminal.pid, self._is_local)
        ]

    # The jobs

    async def _read(self, keyboard: Keyboard) -> None:
        options = self._options
        bindings = Bindings([options.detach_key, *[_CTRL_C] * options.read_only], options.switch_key or None)
        async for parts in keyboard.typed():
            for item in bindings.feed(parts):
                if item is Command.DETACH:
                    self._wants_out.set()
                await self._queue.put(item)
            self._remarks.hint(f"[{HELP}]" * bindings.waiting)
        self._wants_out.set()
        await self._queue.put(Command.DETACH)

    async def _follow_size(self, resized: asyncio.Event) -> None:
        while await resized.wait():
            resized.clear()
            self._picker_screen = b""
            self._draw_picker()
            if self._attachment:
                await self._attachment.take_size()

    async def _follow_others(self) -> None:
        self._look_at_others()
        async for change in self._events:
            if isinstance(change, LinkChanged) and self._picker:
                self._picker.foot = self._picker_foot() if change.connected else "Reconnecting."
            self._look_at_others()

    def _look_at_others(self) -> None:
        if self._options.switch_key:
            self._remarks.follow(self._terminals(), self._shown)
        self._draw_picker()

    async def _steer(self, handle: str | None) -> None:
        if handle:
            await self._patiently(self._switch(handle))
        else:
            await self._open_picker()
        while (item := await self._queue.get()) is not Command.DETACH:
            try:
                if isinstance(item, Command):
                    await self._obey(item)
                elif self._picker:
                    await self._pick(self._picker, item)
                else:
                    await self._type(item)
            except OrcaError as error:
                self._refuse(error.message)
        if self._attachment:
            await self._patiently(self._attachment.await_delivery())
        self._finish(None)

    async def _show(self, attachment: Attachment) -> None:
        self._end = await attachment.show()
        attachment.drawn.set()
        if not self._picker:
            self._finish(self._end)

    # Keys

    async def _type(self, parts: list[Part]) -> None:
        data = b"".join(map(self._for_program, parts))
        try:
            if self._attachment:
                await self._attachment.type(data)
        except OrcaError:
            self._undelivered += len(data)
            self._window.interject(b"\a")

    def _for_program(self, part: Part) -> bytes:
        """Just after a switch, the window may still be sending what only the previous program asked for."""
        ledger = self._window.ledger
        if not (part.pasted or part.sent) and time.monotonic() < self._stale_until:
            if MOUSE_REPORT.fullmatch(part.data):
                return part.data * any(map(ledger.modes.get, MOUSE_MODES))
            if part.data in FOCUS_REPORTS:
                return part.data * ledger.modes.get(b"?1004", False)
            if self._keys_were_encoded and not ledger.keyboard_may_be_on:
                return keys.decode(part.data).plain
        return part.data[part.sent :]

    def _refuse(self, reason: str) -> None:
        """What was typed ahead was meant for a terminal that we have not reached, so no terminal gets it."""
        for _ in range(self._queue.qsize()):
            if (item := self._queue.get_nowait()) is Command.DETACH:
                self._queue.put_nowait(item)
            elif isinstance(item, list):
                self._undelivered += sum(len(part.data) for part in item)
        self._remarks.refuse(reason)
        if self._picker:
            self._picker.foot = reason
            self._draw_picker()

    async def _obey(self, command: Command) -> None:
        if command is Command.PICKER:
            await self._open_picker()
        elif terminal := others.destination(command, self._terminals(), self._shown):
            await self._patiently(self._switch(terminal["handle"]))
            self._remarks.brief(others.name_of(terminal))
        else:
            self._refuse(f"no other terminal {'needs attention' if command is Command.ATTENTION else 'runs'}")

    # Switching

    async def _patiently(self, work: Coroutine[Any, Any, None]) -> None:
        """Wait for the daemon, but do not let one that is stuck keep the caller from detaching."""
        working, leaving = self._tasks.start(work), self._tasks.start(self._wants_out.wait())
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        leaving.cancel()
        if not (await asyncio.wait([working], timeout=_LAST_WAIT_SECONDS))[0]:
            self._finish(None)
        await working

    async def _switch(self, handle: str) -> None:
        attachment = Attachment(self._client, handle, self._window, self._options)
        await attachment.open()
        self._close_picker()
        self._note_encoding()
        previous, self._attachment, self._end = self._attachment, attachment, None
        if previous and self._showing:
            self._showing.cancel()
            await previous.close()
        self._showing = self._start(self._show(attachment))
        await attachment.drawn.wait()
        self._stale_until = time.monotonic() + _STALE_SECONDS * bool(previous)
        if self._options.switch_key and not self._options.read_only:
            self._tasks.start(self._client.terminal_seen(handle))
        self._look_at_others()

    def _note_encoding(self) -> None:
        self._keys_were_encoded |= self._window.ledger.keyboard_may_be_on

    # The picker

    def _picker_foot(self) -> str:
        switching = f" Once attached, {keys.label(self._options.switch_key or b' ')} then {HELP}."
        return "Enter attaches, Esc goes back." + switching * bool(self._options.switch_key)

    async def _open_picker(self) -> None:
        if self._picker:
            return
        self._picker = picker.Picker(
            self._terminals, may_create=not self._options.read_only, home=self._home, foot=self._picker_foot()
        )
        if self._attachment:
            await self._attachment.hide()
        self._note_encoding()
        self._window.undo()
        self._window.show(picker.OPEN)
        self._ticking = self._start(self._tick())
        self._draw_picker()

    async def _tick(self) -> None:
        """The list says for how long each terminal has been in its state."""
        while True:
            await asyncio.sleep(_AGE_SECONDS)
            self._draw_picker()

    def _draw_picker(self) -> None:
        if self._picker and (screen := self._picker.render(*console.size())) != self._picker_screen:
            self._picker_screen = screen
            self._window.show(screen)

    def _close_picker(self) -> None:
        self._picker, self._picker_screen = None, b""
        if self._ticking:
            self._ticking.cancel()

    async def _pick(self, choosing: picker.Picker, parts: list[Part]) -> None:
        choice, rest = choosing.take(parts)
        self._draw_picker()
        if choice is not None:
            await self._patiently(self._go(choice))
            await self._type(rest)

    async def _go(self, choice: picker.Choice) -> None:
        if isinstance(choice, picker.Create):
            cols, rows = console.size()
            created = await self._client.terminal_create(title=choice.title or None, cols=cols, rows=rows)
            await self._switch(created.terminal.handle)
        elif isinstance(choice, picker.Open) and choice.handle != self._shown:
            await self._switch(choice.handle)
        elif self._attachment:
            await self._attachment.reveal()
            self._close_picker()
            if self._end:
                self._finish(self._end)
        else:
            self._finish(None)
