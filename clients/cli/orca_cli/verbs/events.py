"""`orca events`."""

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import Flag, verb


@verb(
    "Print a line of JSON whenever a terminal is created, changes or is removed.",
    Flag("terminal", "TERMINAL", "Only these, and end once they are removed.", bare=True, repeat=True),
    Flag("project", "NAME", "Only this project's."),
    Flag("existing", None, "Begin with a line of kind `existing` for each terminal that there is."),
    examples=["orca events", "orca events --existing --project api"],
)
def events(context: Context) -> None:
    import msgspec

    from orca_client import Changed, Client, Terminal

    params = context.params
    project = params.get("project")
    context.call("terminal.list", {"project": project})  # starts the daemon, and refuses a misspelt project
    handles = set(map(context.handle_of, params["terminal"])) if "terminal" in params else None

    def tell(kind: str, terminal: Terminal) -> None:
        if project in (None, terminal.project) and (handles is None or terminal.handle in handles):
            event = {"kind": kind, "terminal": msgspec.to_builtins(terminal)}
            output.print_json({"ok": True, "result": event} if context.as_json else event)

    # The blocking client keeps its heartbeat while a slow reader holds up our writes.
    with (
        Client(environment=context.environment, autostart=False) as client,
        client.events_subscribe() as feed,
    ):
        for terminal in feed.terminals.values() if "existing" in params else ():
            tell("existing", terminal)
        while (handles is None or not handles.isdisjoint(feed.terminals)) and (change := next(feed, None)):
            if isinstance(change, Changed):
                tell(change.kind, change.terminal)
            elif not change.connected:
                context.note("The connection was lost. Reconnecting.")
