"""What a failed call means, as an `OrcaError`, for every transport.

Two codes tell a caller whether it may try again: after `runtime_unavailable` the request was not sent, and
after `outcome_unknown` it may have taken effect.
"""

from __future__ import annotations

from orca_daemon.protocol.errors import OrcaError

TYPE_CHECKING = False  # importing `typing` is a measurable part of a one-shot CLI call
if TYPE_CHECKING:
    from typing import Any

CERTIFICATE_CHANGED = "certificate_changed"

# For answers that lack `error.data.code`, such as a proxy's or an older daemon's.
_BY_RPC_CODE = {-32601: "incompatible_runtime", -32602: "invalid_argument", -32600: "invalid_argument"}
_BY_HTTP_STATUS = {
    401: ("unauthorized", "The token is wrong or was revoked. Check it, or pair again."),
    403: ("forbidden", "The host does not accept that name for itself. See its server.allowedHosts."),
    413: ("limit_exceeded", "The request is too large."),
    429: ("limit_exceeded", "Try again later."),
    503: ("runtime_unavailable", "The daemon is not taking calls now."),
}


def rpc_error(error: dict[str, Any]) -> OrcaError:
    """Convert the `error` member of a JSON-RPC reply."""
    data = dict(error["data"]) if isinstance(error.get("data"), dict) else {}
    code = data.pop("code", None) or _BY_RPC_CODE.get(error.get("code", 0), "internal_error")
    return OrcaError(str(code), str(error.get("message", code)), **data)


def http_error(address: str, status: int) -> OrcaError:
    """Explain an HTTP answer to a request, when it carries no JSON-RPC error."""
    # A redirect or a 4xx turns the request away, but a proxy's 5xx may come after the daemon has acted.
    code, advice = _BY_HTTP_STATUS.get(status) or (
        "runtime_unavailable" if 300 <= status < 500 else "outcome_unknown",
        "That is not an answer of orca-daemon. Check the address, and any proxy on the way.",
    )
    return OrcaError(code, f"{address} answered with HTTP {status}. {advice}")


def upgrade_refused(address: str, status: int) -> OrcaError:
    """Explain an HTTP answer to a WebSocket handshake. No request has left, so no outcome is unknown."""
    refusal = http_error(address, status)
    return _unreachable(address, f"HTTP {status}") if refusal.code == "outcome_unknown" else refusal


def not_connected(address: str, error: Exception) -> OrcaError:
    """Explain an exception from connecting or from the TLS handshake."""
    cause = error.__cause__ if isinstance(error.__cause__, OSError) else error  # aiohttp wraps it
    if getattr(cause, "reason", None) == CERTIFICATE_CHANGED:
        return OrcaError(
            "runtime_unavailable",
            f"The certificate of {address} does not have the pinned fingerprint, so nothing was sent. "
            "If the host really has a new certificate, remove the environment and pair again.",
            reason=CERTIFICATE_CHANGED,
        )
    return _unreachable(address, getattr(cause, "strerror", None) or str(cause) or "timed out")


def _unreachable(address: str, cause: str) -> OrcaError:
    return OrcaError(
        "runtime_unavailable", f"Could not reach the daemon at {address}: {cause}. Check that it runs."
    )


def outcome_unknown(cause: object) -> OrcaError:
    return OrcaError(
        "outcome_unknown",
        f"The connection ended before the answer came ({cause}). The request may have taken effect: "
        "check before you repeat it.",
    )
