"""`orca terminal tail`."""

import contextlib
import os

import msgspec

from orca_cli import console, output
from orca_cli.context import Context
from orca_cli.flags import TERMINAL, Flag, verb
from orca_daemon.protocol.errors import OrcaError


@verb(
    "Copy a terminal's raw output to standard output, from its first byte until it exits.",
    TERMINAL,
    Flag("offset", "N", "Start here, such as where `send --json` says. Default: 0.", int),
    Flag("epoch", "N", "The epoch that --offset belongs to.", int),
    Flag("scrollback", "LINES", "Start instead with the screen and this much scrollback.", int),
    Flag("lossless", None, "Pause the program rather than fall behind."),
    examples=["orca terminal tail build", "orca terminal tail build --lossless > build.log"],
)
def terminal_tail(context: Context) -> None:
    from orca_client import Client, Ended, LinkChanged, Output, Reset

    params = context.params
    terminal = context.call("terminal.show", {"terminal": params.pop("terminal")})["terminal"]
    if os.isatty(1):
        console.refuse_loop(terminal, context.daemon_is_local)
    if "scrollback" not in params:
        params.setdefault("offset", 0)
    # The blocking client keeps its heartbeat while a slow reader holds up our writes.
    with (
        Client(environment=context.environment, autostart=False) as client,
        client.terminal_subscribe(terminal["handle"], **params) as stream,
        contextlib.nullcontext() if context.as_json else console.borrowed(),
    ):
        expecting_reset = "offset" not in params
        for event in stream:
            if isinstance(event, Ended) and event.reason == "error":
                raise OrcaError("internal_error", "The host ended the stream with an error. See its log.")
            if context.as_json:
                name = type(event).__name__
                fields = {k: v for k, v in msgspec.to_builtins(event).items() if k != "subscription"}
                context.show({"type": name[0].lower() + name[1:], **fields})
                continue
            match event:
                case Output():
                    output.write(event.data)
                case Reset():
                    if not expecting_reset:
                        context.note(
                            "Some output is no longer held; the screen and scrollback stand in for it."
                        )
                    expecting_reset = False
                    output.write(event.ansi.encode())
                case LinkChanged(connected=False):
                    context.note("The connection was lost. Reconnecting.")
