"""The server's bounds, besides those in `protocol.wire`. docs/configuration.md lists them all.

A caller is a device with all its connections, or one connection of the owner.
"""

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.wire import MAX_MESSAGE_BYTES

MAX_NESTING = 32
MAX_CONNECTIONS = 1024  # with one token
MAX_VIEW_CONNECTIONS = 256  # with a `view` token; under TLS each can cost 120 KiB
MAX_IDLE_CONNECTIONS = 1024  # on one listener, with no call under way
MAX_IDLE_TLS_CONNECTIONS = 256
MAX_HEAD_BYTES = 32 * 1024  # a request's line and headers
MAX_PIPELINED_REQUESTS = 8  # on one connection, behind the one that is being answered
# A device's further connections get small buffers in the kernel, which also keeps ours for TLS small.
FULL_SIZE_CONNECTIONS = 16

MAX_PENDING_CALLS = 2048  # on one WebSocket; enough for a wait on every terminal
MAX_CALLER_PENDING_CALLS = 4096
MAX_PENDING_BYTES = 16 * 2**20  # the messages that hold a caller's pending calls

# A WebSocket message past the limit is still read up to this size, so that its call can be answered.
MAX_FRAME_BYTES = 4 * MAX_MESSAGE_BYTES
# Any connection may buffer this much input. To buffer more it needs one of its caller's large buffers.
SMALL_INPUT_BYTES = 2048
LARGE_BUFFERS = 2
MAX_WAITING_POSTS = 64  # for one of those buffers

# With this much output unsent, a caller's further calls and its streams wait until it reads.
MAX_UNSENT_BYTES = 16 * 2**20
# Calls with large replies stop sooner on one connection. That leaves room to read its Ctrl-C, and room for
# the new connection of a device whose old one went dead.
MAX_CONNECTION_UNSENT_BYTES = 4 * 2**20

# What one caller's subscriptions and text waits may reserve: with the `view` scope, and with any other.
VIEW_STREAM_BYTES = 96 * 2**20
STREAM_BYTES = 2**30

HEADER_SECONDS = 10.0
BODY_SECONDS = 30.0
IDLE_SECONDS = 60.0
PING_SECONDS = 15.0
MISSED_PINGS = 4
CLOSE_SECONDS = 1.0
NOTIFICATION_SECONDS = 10.0  # for a change sent as a notification, once its sender has left
CONNECT_SECONDS = 10.0  # from the relay to an environment
ANSWER_SECONDS = 60.0  # for a relayed POST, besides its own `timeoutMs`


def exceeded(limit: str, advice: str) -> OrcaError:
    return OrcaError("limit_exceeded", f"The limit is {limit}. {advice}")


def too_large() -> OrcaError:
    return OrcaError(
        "limit_exceeded",
        f"The message is too large: the limit is 4 MiB ({MAX_MESSAGE_BYTES} bytes). Send it in parts.",
    )


def too_many_pending() -> OrcaError:
    return exceeded(f"{MAX_PENDING_CALLS} pending calls on one connection", "Wait for some to finish.")
