"""`orca terminal attach`."""

from typing import Any

from orca_cli import console, detach_key
from orca_cli.context import Context
from orca_cli.flags import TERMINAL, Flag, verb
from orca_daemon.protocol.errors import OrcaError


@verb(
    "Turn this terminal into that one. Ctrl-] detaches and leaves it running.",
    TERMINAL,
    Flag("read-only", None, "Watch without typing or resizing. Ctrl-C detaches too."),
    Flag("detach-key", "C-KEY", "Another control key, such as C-q.", detach_key.control_character),
    Flag("scrollback", "LINES", "How much scrollback to bring. Default: all.", int),
    examples=["orca terminal attach demo", "orca terminal attach agent --read-only --environment work"],
)
def terminal_attach(context: Context) -> None:
    params = context.params
    terminal = context.call("terminal.show", {"terminal": params["terminal"]})["terminal"]
    console.refuse_loop(terminal, context.daemon_is_local)
    console.insist_on_terminal()
    if "readOnly" not in params and context.call("status.get", {}).get("scope") == "view":
        raise OrcaError("forbidden", "This device may only watch. Attach with --read-only.")
    context.show(attach(context, terminal["handle"]))


def attach(context: Context, handle: str) -> dict[str, Any]:
    import asyncio

    from orca_cli.attachment import Attachment
    from orca_client import AsyncClient, Ended, Exited

    attachment = Attachment(
        AsyncClient(environment=context.environment, autostart=False),
        handle,
        read_only="readOnly" in context.params,
        detach_key=context.params.get("detachKey", detach_key.DEFAULT),
        scrollback=context.params.get("scrollback"),
    )
    result: dict[str, Any]
    match asyncio.run(attachment.run()):
        case Exited(exit_code=code, signal=signal):
            result = {"reason": "exited", "exitCode": code, "signal": signal}
            how = signal or ("an unknown status" if code is None else f"status {code}")
            context.note(f"{handle} ended with {how}.")
        case Ended(reason=reason):
            result = {"reason": reason}
            context.note(f"The stream of {handle} is over: {reason}.")
        case _:
            result = {"reason": "detached"}
            context.note(f"Detached. `orca terminal attach {handle}` returns to it.")
    if lost := attachment.undelivered_bytes:
        context.note(f"{lost} bytes that you typed while the connection was down were not sent.")
    return {**result, "undeliveredBytes": lost}
