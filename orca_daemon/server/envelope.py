"""JSON-RPC 2.0 messages: from text to checked requests, and from replies to bytes. No I/O.

jsonrpcserver would refuse a whole batch for one bad member, and its validator is slow, so members are
checked here, one by one. `id` and `params` stay raw: the first is echoed exactly, and the second is decoded
once, straight into its method's struct.
"""

import functools
import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import msgspec
import re2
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
    size: int = 0  # of the text, which the requests' raw parts keep in memory

    def refuse(self, request: Request, error: OrcaError) -> None:
        self.requests.remove(request)
        if request.id:
            self.refusals.append(error_reply(request.id, error))

    def reply(self, replies: Sequence[bytes | None] = ()) -> bytes | None:
        """Join the replies to `requests` with the refusals. None if there is nothing to say."""
        parts = [*filter(None, replies), *self.refusals]
        if not parts:
            return None
        if self.batch:  # the brackets go on before the join, which saves a copy of the whole
            parts[0] = b"[" + parts[0]
            parts[-1] += b"]"
        return b",".join(parts)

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
# Not `list[Raw]`, which could make two million objects of one message. A struct skips its extra members.
_BATCH_FIELDS = [(f"member{number}", Raw, Raw()) for number in range(MAX_BATCH_CALLS + 1)]
_decode_batch = msgspec.json.Decoder(msgspec.defstruct("Batch", _BATCH_FIELDS, array_like=True)).decode
_decode_any = msgspec.json.Decoder(Raw).decode
_HIGH, _LOW = rb"[dD][89abAB]..", rb"[dD][c-fC-F].."
_HALF_SURROGATE = re.compile(rb"\\u(?:%b(?!\\u%b)|(?<!\\u%b\\u)%b)" % (_HIGH, _LOW, _HIGH, _LOW))
_HALVES_MENDED = 1024


def parse(data: bytes) -> Message:
    """Raises UnicodeDecodeError if `data` is not UTF-8. Any other fault becomes a refusal."""
    try:
        if len(data) > MAX_MESSAGE_BYTES:
            raise limits.too_large()
        if not data.isascii():
            data.decode()
        _check_nesting(data)
        whole = _decode_any(data)
        batch = _first_byte(whole) == b"["
        members = list(filter(None, msgspec.structs.astuple(_decode_batch(whole)))) if batch else [whole]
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
    message = Message(batch, [], [], len(data))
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


@functools.cache
def _shallow_json() -> Any:
    """Match any text, JSON or not, whose brackets outside strings nest no deeper than the limit."""
    flat = rb'[^"\[\]{}]|"(?:[^"\\]|\\.)*(?:"|\\?$)'
    value = flat
    for _ in range(limits.MAX_NESTING):
        value = rb"%b|[\[{](?:%b)*(?:[\]}]|$)" % (flat, value)
    options = re2.Options()
    options.encoding, options.dot_nl = re2.Options.Encoding.LATIN1, True
    return re2.compile(rb"(?:%b|[\]}])*" % value, options)


def _check_nesting(data: bytes) -> None:
    """RE2 takes milliseconds over 4 MiB, where a loop in Python would stall every terminal."""
    if data.count(b"[") + data.count(b"{") > limits.MAX_NESTING and not _shallow_json().fullmatch(data):
        raise OrcaError(
            "limit_exceeded", f"JSON nesting is too deep: the limit is {limits.MAX_NESTING} levels."
        )


class _Addressed(msgspec.Struct):
    id: int | float | str | None = None


def _salvage_id(data: bytes) -> Raw:
    """Find the id of a refused request, so that its caller is not left waiting on a WebSocket."""
    if len(data) <= MAX_MESSAGE_BYTES and _HALF_SURROGATE.search(data):
        # JavaScript makes half a surrogate pair of a cut emoji, and msgspec cannot even skip over that.
        data = _HALF_SURROGATE.sub(b"?", data.replace(b"\\\\", b"\\u005c"), _HALVES_MENDED)
    try:
        return Raw(encode(msgspec.json.decode(data, type=_Addressed).id))
    except (msgspec.DecodeError, ValueError, RecursionError):
        return NULL
