"""`orca attach` and `orca terminal attach`."""

import sys
from typing import Any

from orca_cli import console, output
from orca_cli.attach.keys import control_key
from orca_cli.attach.options import SWITCH_KEY, Options, control_key_or_none, options_of
from orca_cli.context import Context
from orca_cli.flags import TERMINAL, Flag, verb
from orca_cli.usage import UsageError, suggestion
from orca_daemon.protocol.errors import OrcaError

_HOW = (
    Flag("read-only", None, "Watch without typing or resizing. Ctrl-C detaches too."),
    Flag("detach-key", "C-KEY", "Another control key, such as C-q. Default: $ORCA_DETACH_KEY.", control_key),
    Flag("switch-key", "C-KEY", "A control key, or none. Default: $ORCA_SWITCH_KEY.", control_key_or_none),
    Flag("scrollback", "LINES", "How much scrollback to bring. Default: all.", int),
)


@verb(
    "Work in a terminal, or pick one from a list, and switch among them.\n"
    "Ctrl-] detaches. Ctrl-^ (Ctrl-6) is the switch key: after it, n and p go to the next and previous\n"
    "terminal, a to the next that needs attention, and l to the list. Pressed twice, it is sent.",
    Flag("terminal", "TERMINAL", "A title, a handle or a unique prefix. Default: the list.", bare=True),
    Flag("create", None, "If no terminal has that title, create one without asking."),
    *_HOW,
    examples=["orca attach", "orca attach api", "orca attach api --create --switch-key C-b"],
)
def attach(context: Context) -> None:
    options = options_of(context.params, SWITCH_KEY)
    name = context.params.get("terminal")
    if "create" in context.params and (options.read_only or not name):
        raise UsageError("--create needs a title, and does not go with --read-only.")
    console.insist_on_terminal()
    _insist_on_scope(context, options)
    terminal = None if name is None else _find_or_create(context, name, options)
    if terminal:
        console.refuse_loop(terminal, context.daemon_is_local)
    context.show(run(context, (terminal and terminal["handle"]) or None, options, "orca attach"))


@verb(
    "Turn this terminal into that one. Ctrl-] detaches and leaves it running.\n"
    "Every other key is the program's, unless a switch key is given. See `orca attach`.",
    TERMINAL,
    *_HOW,
    examples=["orca terminal attach demo", "orca terminal attach agent --read-only --environment work"],
)
def terminal_attach(context: Context) -> None:
    options = options_of(context.params, b"")
    terminal = context.call("terminal.show", {"terminal": context.params["terminal"]})["terminal"]
    console.refuse_loop(terminal, context.daemon_is_local)
    console.insist_on_terminal()
    _insist_on_scope(context, options)
    context.show(run(context, terminal["handle"], options))


def _insist_on_scope(context: Context, options: Options) -> None:
    if context.call("status.get", {}).get("scope") == "view" and not options.read_only:
        raise OrcaError("forbidden", "This device may only watch. Attach with --read-only.")


def _find_or_create(context: Context, name: str, options: Options) -> Any:
    try:
        return context.call("terminal.show", {"terminal": name})["terminal"]
    except OrcaError as error:
        # What looks like a handle was meant for a terminal that has gone, and is no title for a new one.
        if error.code != "terminal_not_found" or options.read_only or name.startswith("term_"):
            raise
        if "create" not in context.params and not _wants_new(context, name):
            raise OrcaError("terminal_not_found", "Nothing was created. `orca attach` lists them.") from None
    from orca_client import Client

    cols, rows = console.size()
    with Client(environment=context.environment, autostart=False) as client:
        created = client.terminal_create(title=name, cols=cols, rows=rows)
    for warning in created.warnings:
        context.note(f"warning: {warning}")
    return {"handle": created.terminal.handle, "pid": created.terminal.pid, "status": "running"}


def _wants_new(context: Context, name: str) -> bool:
    """Enter alone says yes, unless the name may be a slip."""
    titles = [one["title"] for one in context.call("terminal.list", {})["terminals"] if one["title"]]
    near = [title for title in titles if title.casefold().startswith(name.casefold())]
    hint = f" Did you mean {near[0]}?" if near else suggestion(name, titles)
    question = (
        f"No terminal is called {name[:80]!r}.{hint} Create {name[:80]!r}? [{'y/N' if hint else 'Y/n'}] "
    )
    output.write(output.one_line(question).encode(errors="replace"))
    # Unbuffered, so that what is typed after the answer is left for the new terminal.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys:
        answer = keys.readline()
    return answer.strip().lower() in (b"y", b"yes") or (answer.isspace() and not hint)


def run(
    context: Context, handle: str | None, options: Options, command: str = "orca terminal attach"
) -> dict[str, Any]:
    import asyncio

    from orca_cli.attach import session
    from orca_client import AsyncClient, Ended, Exited

    client = AsyncClient(environment=context.environment, autostart=False)
    handle, end, lost = asyncio.run(session.attach(client, handle, options, is_local=context.daemon_is_local))
    result: dict[str, Any]
    match end:
        case Exited(exit_code=code, signal=signal):
            result = {"reason": "exited", "exitCode": code, "signal": signal}
            how = signal or ("an unknown status" if code is None else f"status {code}")
            context.note(f"{handle} ended with {how}.")
        case Ended(reason=reason):
            result = {"reason": reason}
            context.note(f"The stream of {handle} is over: {reason}.")
        case _:
            result = {"reason": "detached"}
            if handle:
                context.note(f"Detached. `{command} {handle}` returns to it.")
    if lost:
        context.note(f"{lost} bytes that you typed were not sent: their terminal could not be reached.")
    return {**result, "terminal": handle, "undeliveredBytes": lost}
