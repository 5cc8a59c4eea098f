"""`orca terminal tail`."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from orca_cli import console
from orca_cli.context import Context
from orca_cli.flags import TERMINAL, Flag, choice, verb
from orca_cli.usage import UsageError
from orca_daemon.protocol.errors import OrcaError


@verb(
    "Copy a terminal's raw output to standard output, from its first byte until it exits.",
    TERMINAL,
    Flag("offset", "N", "Start here, such as where `send --json` says. Default: 0.", int),
    Flag("epoch", "N", "The epoch that --offset belongs to.", int),
    Flag("scrollback", "LINES", "Start instead with the screen and this much scrollback.", int),
    Flag("lossless", None, "Pause the program rather than fall behind."),
    choice("format", ("raw", "asciicast"), "asciicast is a recording that asciinema plays. Default: raw."),
    examples=[
        "orca terminal tail build",
        "orca terminal tail build --lossless > build.log",
        "orca terminal tail demo --format asciicast --scrollback 0 > demo.cast",
    ],
)
def terminal_tail(context: Context) -> None:
    from orca_client import Client

    params = context.params
    as_recording = params.pop("format", "raw") == "asciicast"
    if as_recording and context.as_json:
        raise UsageError("Give either --json or --format asciicast.")
    terminal = context.call("terminal.show", {"terminal": params.pop("terminal")})["terminal"]
    if os.isatty(1):
        console.refuse_loop(terminal, context.daemon_is_local)
    if "scrollback" not in params:
        params.setdefault("offset", 0)
    # The blocking client keeps its heartbeat while a slow reader holds up our writes.
    with (
        Client(environment=context.environment, autostart=False) as client,
        client.terminal_subscribe(terminal["handle"], **params) as stream,
    ):
        events = _remarked(context, stream, expecting_reset="offset" not in params)
        if as_recording:
            _record(events, terminal)
        elif context.as_json:
            _list(context, events)
        else:
            _copy(events)


def _remarked(context: Context, events: Iterable[object], *, expecting_reset: bool) -> Iterator[object]:
    from orca_client import Ended, LinkChanged, Reset

    for event in events:
        match event:
            case Ended(reason="error"):
                raise OrcaError("internal_error", "The host ended the stream with an error. See its log.")
            case Reset():
                if not expecting_reset:
                    context.note("Some output is no longer held; the screen and scrollback stand in for it.")
                expecting_reset = False
            case LinkChanged(connected=False):
                context.note("The connection was lost. Reconnecting.")
        yield event


def _list(context: Context, events: Iterable[object]) -> None:
    for event in events:
        name = type(event).__name__
        fields = {k: v for k, v in msgspec.to_builtins(event).items() if k != "subscription"}
        context.show({"type": name[0].lower() + name[1:], **fields})


def _copy(events: Iterable[object]) -> None:
    from orca_cli.console.window import for_output
    from orca_client import Output, Reset

    with for_output() as write:
        for event in events:
            match event:
                case Output():
                    write(event.data)
                case Reset():
                    write(event.ansi.encode())


def _record(events: Iterable[object], terminal: dict[str, Any]) -> None:
    from orca_cli.asciicast import Recording
    from orca_cli.signals import whole_writes
    from orca_client import Output, Reset, Resized

    recording = Recording(terminal["title"] or terminal["handle"], (terminal["cols"], terminal["rows"]))
    with whole_writes() as write:
        try:
            for event in events:
                match event:
                    case Output():
                        write(recording.output(event.data))
                    case Reset():
                        write(recording.snapshot(event.ansi, (event.cols, event.rows)))
                    case Resized():
                        write(recording.resize((event.cols, event.rows)))
        finally:
            write(recording.end())
