"""Subscriptions and the notifications that they carry."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from orca_daemon.protocol.base import Cols, Count, Params, Result, Rows, doc
from orca_daemon.protocol.terminals import Terminal, TerminalParams


class Viewport(Params):
    """The size that a subscriber wants while it is the one typing."""

    cols: Cols
    rows: Rows


class SubscribeParams(TerminalParams):
    offset: Annotated[Count | None, doc("Carry on from here. Without it the stream starts with a reset.")] = (
        None
    )
    epoch: Annotated[Count | None, doc("The epoch that `offset` belongs to.")] = None
    scrollback: Annotated[Count | None, doc("Lines of scrollback in a reset. Default: all.")] = None
    encoding: Annotated[Literal["json", "binary"], doc("`binary` sends output as binary frames.")] = "json"
    lossless: Annotated[bool, doc("Pause the program rather than fall behind. Needs `control`.")] = False
    window: Annotated[Annotated[int, Meta(ge=1)] | None, doc("The most unacknowledged bytes.")] = None
    viewport: Viewport | None = None


class SubscribeResult(Result):
    subscription: int
    offset: Annotated[int, doc("Where the stream starts.")]
    epoch: int


class SubscriptionParams(Params):
    subscription: Count


class AckParams(SubscriptionParams):
    offset: Annotated[Count, doc("The offset after the last byte handled.")]


class ViewportParams(SubscriptionParams):
    cols: Cols
    rows: Rows


class Reset(Result):
    """Reset your emulator, set its size and write `ansi`. Output continues at `offset`."""

    subscription: int
    offset: int
    epoch: int
    cols: int
    rows: int
    ansi: str


class Output(Result):
    """Bytes starting at `offset`, with no gap or overlap."""

    subscription: int
    offset: int
    data: bytes


class Resized(Result):
    """The size from `offset` on, at its true place in the stream."""

    subscription: int
    offset: int
    cols: int
    rows: int


class Exited(Result):
    """The program has ended or was lost. It follows the last byte and ends the stream."""

    subscription: int
    exit_code: int | None
    signal: str | None
    restarted: Annotated[bool | UnsetType, doc("Another program has started. Subscribe to follow it.")] = (
        UNSET
    )


class Ended(Result):
    """The stream is over for another reason than an exit."""

    subscription: int
    reason: Annotated[str, doc("`closed`, `evicted` or `error`.")]


class InputRejected(Result):
    """A binary input frame was not taken."""

    subscription: int
    code: Annotated[str, doc("An error code.")]


class Changed(Result):
    """A terminal appeared, changed or went. Changes in quick succession arrive as one."""

    kind: Annotated[str, doc("`created`, `updated` or `removed`.")]
    terminal: Terminal


class HostChanged(Result):
    """Something other than a terminal may have changed, so fetch it again."""

    topic: Annotated[str, doc("`projects` or `settings`, and for the owner `devices` or `environments`.")]
