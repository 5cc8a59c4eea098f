"""JSON-RPC messages and what their failures mean, for every transport. No I/O."""

from __future__ import annotations

import json

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.wire import MAX_MESSAGE_BYTES

TYPE_CHECKING = False  # importing `typing` is a measurable part of a one-shot CLI call
if TYPE_CHECKING:
    from typing import Any

# For answers that lack `error.data.code`, such as a proxy's or an older host's.
_BY_RPC_CODE = {-32601: "incompatible_runtime", -32602: "invalid_argument", -32600: "invalid_argument"}
_BY_HTTP_STATUS = {
    401: ("unauthorized", "The token is wrong or was revoked. Check it, or pair again."),
    403: ("forbidden", "The host does not accept that name for itself. See its server.allowedHosts."),
    413: ("limit_exceeded", "The request is too large."),
    429: ("limit_exceeded", "Try again later."),
    503: ("runtime_unavailable", "The daemon is not taking calls now."),
}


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


def error_from(error: dict[str, Any]) -> OrcaError:
    data = dict(error["data"]) if isinstance(error.get("data"), dict) else {}
    code = data.pop("code", None) or _BY_RPC_CODE.get(error.get("code", 0), "internal_error")
    return OrcaError(str(code), str(error.get("message", code)), **data)


def http_error(url: str, status: int) -> OrcaError:
    """Explain an HTTP answer that carries no JSON-RPC error."""
    code, advice = _BY_HTTP_STATUS.get(status) or (
        "runtime_unavailable" if 300 <= status < 500 else "outcome_unknown",
        "That is not an answer of orca-daemon. Check the address, and any proxy on the way.",
    )
    return OrcaError(code, f"{url} answered with HTTP {status}. {advice}")


def outcome_unknown(cause: object) -> OrcaError:
    return OrcaError(
        "outcome_unknown",
        f"The connection ended before the answer came ({cause}). The request may have taken effect: "
        "check before you repeat it.",
    )
