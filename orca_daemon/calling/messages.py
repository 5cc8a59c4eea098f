"""Encoding a JSON-RPC request, for every transport."""

from __future__ import annotations

import json

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.wire import MAX_MESSAGE_BYTES

TYPE_CHECKING = False  # importing `typing` is a measurable part of a one-shot CLI call
if TYPE_CHECKING:
    from typing import Any


def encode_request(method: str, params: dict[str, Any], number: int | None) -> bytes:
    """Encode a call, or without `number` a notification."""
    request = {"jsonrpc": "2.0", "method": method, "params": params}
    try:
        data = json.dumps(
            request if number is None else {**request, "id": number}, ensure_ascii=False
        ).encode()
    except (TypeError, ValueError) as error:
        raise OrcaError("invalid_argument", f"A parameter of {method} is not UTF-8 JSON: {error}.") from None
    # Over a WebSocket the daemon could refuse it only by closing, which would fail every other call too.
    if len(data) > MAX_MESSAGE_BYTES:
        raise OrcaError(
            "limit_exceeded",
            f"The request has {len(data):,} bytes and the message limit is {MAX_MESSAGE_BYTES:,}. "
            "Send it in parts.",
        )
    return data
