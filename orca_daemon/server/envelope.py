"""JSON-RPC 2.0 messages: from text to checked requests, and from replies to bytes. No I/O.

jsonrpcserver would refuse a whole batch for one bad member, and its validator is slow, so members are
checked here, one by one. `id` and `params` stay raw: the first is echoed exactly, and the second is decoded
once, straight into its method's struct.
"""

import json
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import msgspec
from jsonrpcserver.codes import ERROR_INVALID_REQUEST, ERROR_PARSE_ERROR
from msgspec import Raw

from orca_daemon.protocol.errors import CODES, OrcaError
from orca_daemon.protocol.wire import MAX_BATCH_CALLS, MAX_MESSAGE_BYTES
from orca_daemon.server import limits

NULL = Raw(b"null")
encode = msgspec.json.Encoder().encode


class Request(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    jsonrpc: Literal["2.0"]
    method: str
    params: Raw = Raw()  # empty when absent
    id: Raw = Raw()  # empty for a notification


class Message(NamedTuple):
    batch: bool
    requests: list[Request]
    refusals: list[bytes]  # the replies to members that go no further

    def refuse(self, request: Request, error: OrcaError) -> None:
        self.requests.remove(request)
        if request.id:
            self.refusals.append(error_reply(request.id, error))

    def reply(self, replies: Sequence[bytes | None] = ()) -> bytes | None:
        """Join the replies to `requests` with the refusals. None if there is nothing to say."""
        parts = [*filter(None, replies), *self.refusals]
        if not parts:
            return None
        return b"[%b]" % b",".join(parts) if self.batch else parts[0]

    def fail(self, error: OrcaError) -> bytes | None:
        return self.reply([error_reply(request.id, error) for request in self.requests if request.id])


def error_object(error: OrcaError, number: int | None = None) -> dict[str, Any]:
    return {
        "code": number or CODES[error.code][0],
        "message": error.message.encode(errors="replace").decode(),  # a path may hold undecodable bytes
        "data": {"code": error.code, **error.data},
    }


def error_reply(id: Raw, error: OrcaError, number: int | None = None) -> bytes:
    return encode({"jsonrpc": "2.0", "error": error_object(error, number), "id": id})


def notification(method: str, params: msgspec.Struct) -> bytes:
    return encode({"jsonrpc": "2.0", "method": method, "params": params})


_decode_request = msgspec.json.Decoder(Request).decode
_decode_batch = msgspec.json.Decoder(list[Raw]).decode
_decode_any = msgspec.json.Decoder(Raw).decode
_TO_BRACKETS = bytes.maketrans(b"{}", b"[]"), bytes(set(range(256)) - set(b'"[]{}'))


def parse(text: str) -> Message:
    data = text.encode()
    try:
        if len(data) > MAX_MESSAGE_BYTES:
            raise limits.too_large()
        _check_nesting(data)
        whole = _decode_any(data)
        batch = _first_byte(whole) == b"["
        members = _decode_batch(whole) if batch else [whole]
        if len(members) > MAX_BATCH_CALLS:
            raise OrcaError("limit_exceeded", f"The limit is {MAX_BATCH_CALLS} calls in a batch. Split it.")
    except OrcaError as error:
        return Message(False, [], [error_reply(_salvage_id(data), error)])
    except msgspec.DecodeError as error:
        if (id := _salvage_id(data)) == NULL:
            return Message(False, [], [unparsable(error)])
        cut = OrcaError("invalid_argument", "A string holds half a surrogate pair. Send whole characters.")
        return Message(False, [], [error_reply(id, cut)])
    if not members:
        return Message(False, [], [invalid_request("a batch needs at least one call")])
    message = Message(batch, [], [])
    for member in members:
        try:
            message.requests.append(_request(member))
        except msgspec.DecodeError as error:
            message.refusals.append(invalid_request(error, _salvage_id(bytes(member))))
    return message


def unparsable(cause: object) -> bytes:
    return error_reply(NULL, OrcaError("invalid_argument", f"Parse error: {cause}."), ERROR_PARSE_ERROR)


def invalid_request(cause: object, id: Raw = NULL) -> bytes:
    error = OrcaError("invalid_argument", f"Invalid Request: {str(cause)[:200]}.")
    return error_reply(id, error, ERROR_INVALID_REQUEST)


def _first_byte(value: Raw) -> bytes:
    return bytes(memoryview(value)[:1])


def _request(member: Raw) -> Request:
    request = _decode_request(member)
    if _first_byte(request.params) not in b"{[":
        raise msgspec.ValidationError("`params` must be an object")
    if _first_byte(request.id) not in b'"n-0123456789':
        raise msgspec.ValidationError("`id` must be a string, a number or null")
    return request


def _check_nesting(data: bytes) -> None:
    """Measure with `bytes` methods alone, since a Python loop over 4 MiB would stall every terminal."""
    if data.count(b"[") + data.count(b"{") <= limits.MAX_NESTING:
        return
    marks = data.replace(b"\\\\", b"").replace(b'\\"', b"").translate(*_TO_BRACKETS).replace(b'""', b"")
    shape = b"".join(marks.split(b'"')[::2]) + b"]" * (limits.MAX_NESTING + 1)
    for _ in range(limits.MAX_NESTING):
        shape = shape.replace(b"[]", b"")  # peels off the innermost level
    if b"[" in shape:
        raise OrcaError(
            "limit_exceeded", f"JSON nesting is too deep: the limit is {limits.MAX_NESTING} levels."
        )


class _Addressed(msgspec.Struct):
    id: int | float | str | None = None


def _salvage_id(data: bytes) -> Raw:
    """Find the id of a refused request, so that its caller is not left waiting on a WebSocket."""
    try:
        try:
            return Raw(encode(msgspec.json.decode(data, type=_Addressed).id))
        except msgspec.DecodeError:
            # Half a surrogate pair is what JavaScript makes of a cut emoji, and only `json` reads it.
            if len(data) > MAX_MESSAGE_BYTES or b"\\ud" not in data.lower():
                raise
            return Raw(encode(msgspec.convert(json.loads(data), _Addressed).id))
    except (msgspec.DecodeError, ValueError, RecursionError):
        return NULL
