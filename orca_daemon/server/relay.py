"""`/environments/NAME/rpc`: another machine's `/rpc`, reached through this daemon.

Calls keep their ids and batches stay whole, so the far host's order of replies and notifications is kept.
"""

import asyncio
import contextlib

import aiohttp
import msgspec
from aiohttp import WSCloseCode, WSMsgType
from msgspec import Raw

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.environments import SavedEnvironment, find_environment
from orca_daemon.protocol.local.home import Home
from orca_daemon.protocol.shells import selected_shell
from orca_daemon.protocol.terminals import DEFAULT_TIMEOUT_MS, Milliseconds
from orca_daemon.protocol.versions import SHELL_SELECTION
from orca_daemon.protocol.wire import CLOSE_RESTARTING, CLOSE_REVOKED
from orca_daemon.server import limits
from orca_daemon.server.callers import Caller, Credential
from orca_daemon.server.calls import ALWAYS_TAKEN
from orca_daemon.server.channel import Channel
from orca_daemon.server.envelope import Message, Request, encode
from orca_daemon.server.upstream import Upstream


class _Create(msgspec.Struct):
    """All that the relay reads of a create. The rest is the far host's to judge, as it may be newer."""

    shell: str | None = None


class _Timed(msgspec.Struct, rename="camel"):
    timeout_ms: Milliseconds = DEFAULT_TIMEOUT_MS


class _Reply(msgspec.Struct):
    id: Raw = Raw()


_decode_replies = msgspec.json.Decoder(_Reply | list[_Reply]).decode


async def find(home: Home, credential: Credential, name: str) -> SavedEnvironment:
    if credential.scope != "owner":
        raise OrcaError(
            "forbidden", f"The relay needs the owner scope, and this token has {credential.scope}."
        )
    return await asyncio.to_thread(find_environment, home, name)


def _check_shells(message: Message) -> list[Request]:
    """Refuse the creates whose `shell` is not on the allowlist, and return the others that have one."""
    selecting = []
    for request in [request for request in message.requests if request.method == "terminal.create"]:
        try:
            if bytes(request.params).startswith(b"{"):
                shell = msgspec.json.decode(request.params, type=_Create).shell
                if shell is not None:
                    selected_shell(shell)
                    selecting.append(request)
        except msgspec.DecodeError:
            message.refuse(request, OrcaError("invalid_argument", "shell must be a string."))
        except OrcaError as error:
            message.refuse(request, error)
    return selecting


def _check_capability(message: Message, selecting: list[Request], capabilities: list[str]) -> None:
    if SHELL_SELECTION not in capabilities:
        too_old = (
            "That host is too old to select a shell, so nothing was created. Upgrade it, or leave out shell."
        )
        for request in selecting:
            message.refuse(request, OrcaError("incompatible_runtime", too_old))


def _outgoing(message: Message) -> bytes:
    return encode(message.requests if message.batch else message.requests[0])


def _merge(message: Message, reply: bytes) -> bytes | None:
    """Add the relay's own refusals, which only a batch can have, to the far host's reply."""
    if not message.refusals:
        return reply or None
    return message.reply([reply.strip().removeprefix(b"[").removesuffix(b"]")])


def _waiting_seconds(request: Request) -> float:
    if request.method in ("terminal.wait", "terminal.run"):
        with contextlib.suppress(msgspec.DecodeError):  # the far host refuses that at once
            return msgspec.json.decode(request.params, type=_Timed).timeout_ms / 1000
    return 0


async def post(environment: SavedEnvironment, message: Message) -> bytes | None:
    async with contextlib.aclosing(Upstream(environment)) as upstream:
        try:
            if selecting := _check_shells(message):
                _check_capability(message, selecting, await upstream.capabilities())
            if not message.requests:
                return message.reply()
            seconds = limits.ANSWER_SECONDS + max(map(_waiting_seconds, message.requests))
            return _merge(message, await upstream.post(_outgoing(message), seconds))
        except OrcaError as error:
            return message.fail(error)


async def connect(environment: SavedEnvironment, caller: Caller, channel: Channel) -> None:
    async with contextlib.aclosing(Upstream(environment)) as upstream:
        link = _Link(channel, *await upstream.connect())
        async with channel.opened():
            channel.tasks.start(link.pass_down(caller, upstream.dropped()))
            await link.pass_up()
        await link.socket.close()


def _key(members: list[Request] | list[_Reply]) -> frozenset[object]:
    """A message and its reply have the same ids, though perhaps in another order or spelling."""
    return frozenset(_id_value(bytes(member.id)) for member in members if member.id)


def _id_value(id: bytes) -> object:
    return float(id) if id[0] in b"-0123456789" else msgspec.json.decode(id)


class _Link:
    """Each direction reads its next frame only once the last is written, which carries back-pressure."""

    def __init__(
        self, channel: Channel, socket: aiohttp.ClientWebSocketResponse, capabilities: list[str]
    ) -> None:
        self.socket = socket
        self._channel = channel
        self._capabilities = capabilities
        self._unanswered: dict[frozenset[object], list[Message]] = {}
        self._pending = 0

    async def pass_up(self) -> None:
        while (data := await self._channel.take()) is not None:
            frame = data if isinstance(data, bytes) else self._check(data)
            if frame:
                # If this fails, `pass_down` sees the same drop and reports it.
                with contextlib.suppress(ConnectionError):
                    await self.socket.send_frame(
                        frame, WSMsgType.BINARY if isinstance(data, bytes) else WSMsgType.TEXT
                    )

    def _check(self, message: Message) -> bytes | None:
        _check_capability(message, _check_shells(message), self._capabilities)
        counted = [request for request in message.requests if request.method != ALWAYS_TAKEN]
        for request in counted[max(limits.MAX_PENDING_CALLS - self._pending, 0) :]:
            message.refuse(request, limits.too_many_pending())
        if key := _key(message.requests):
            self._unanswered.setdefault(key, []).append(message)
            self._pending += len(message.requests)
        else:
            self._channel.write_text(message.reply())
        return _outgoing(message) if message.requests else None

    async def pass_down(self, caller: Caller, dropped: OrcaError) -> None:
        close_code: int = WSCloseCode.BAD_GATEWAY
        # Silence, or something other than JSON-RPC, ends the link as a drop does.
        with contextlib.suppress(OSError, msgspec.DecodeError, TypeError, RecursionError):
            while (frame := await self.socket.receive()).type in (WSMsgType.BINARY, WSMsgType.TEXT):
                if frame.type is WSMsgType.BINARY:
                    self._channel.write_binary(frame.data)
                else:
                    self._channel.write_text(self._settle(frame.data.encode()))
                await self._channel.drained()
            # The socket's own `close_code` says "dropped" if the far host has gone before we could reply.
            if frame.type is WSMsgType.CLOSE and frame.data in (CLOSE_RESTARTING, CLOSE_REVOKED):
                close_code = frame.data
        for messages in self._unanswered.values():
            for message in messages:
                self._channel.write_text(message.fail(dropped))
        caller.cut(close_code)

    def _settle(self, text: bytes) -> bytes | None:
        replies = _decode_replies(text)
        key = _key(replies if isinstance(replies, list) else [replies])
        if key not in self._unanswered:
            return text
        message = self._unanswered[key].pop(0)
        if not self._unanswered[key]:
            del self._unanswered[key]
        self._pending -= len(message.requests)
        return _merge(message, text)
