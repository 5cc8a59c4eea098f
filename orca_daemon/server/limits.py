"""The server's bounds, besides those in `protocol.wire`. docs/configuration.md lists them all."""

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.wire import MAX_MESSAGE_BYTES

MAX_NESTING = 32
MAX_PENDING_CALLS = 2048  # on one WebSocket; enough for a wait on every terminal
MAX_CONNECTIONS = 1024  # with one token
MAX_IDLE_CONNECTIONS = 1024  # on one listener, with no call under way

# A WebSocket message past the limit is still read up to this size, so that its call can be answered.
MAX_FRAME_BYTES = 4 * MAX_MESSAGE_BYTES
# With this much unsent, a WebSocket's further calls wait until it has read its replies.
MAX_UNSENT_BYTES = 16 * 2**20

HEADER_SECONDS = 10.0
BODY_SECONDS = 30.0
IDLE_SECONDS = 60.0
PING_SECONDS = 15.0
MISSED_PINGS = 4
CLOSE_SECONDS = 1.0
NOTIFICATION_SECONDS = 10.0  # for a change sent as a notification, once its sender has left
CONNECT_SECONDS = 10.0  # from the relay to an environment
ANSWER_SECONDS = 60.0  # for a relayed POST, besides its own `timeoutMs`


def too_large() -> OrcaError:
    return OrcaError(
        "limit_exceeded",
        f"The message is too large: the limit is 4 MiB ({MAX_MESSAGE_BYTES} bytes). Send it in parts.",
    )


def too_many_pending() -> OrcaError:
    return OrcaError(
        "limit_exceeded",
        f"The limit is {MAX_PENDING_CALLS} pending calls on one connection. Wait for some to finish.",
    )
