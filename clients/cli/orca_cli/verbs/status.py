"""`orca status`."""

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import verb

_SHOWN = {
    "version": "version",
    "hostname": "host",
    "hostPlatform": "platform",
    "pid": "pid",
    "scope": "your scope",
    "runningTerminals": "running terminals",
    "screenEngine": "screen engine",
    "remoteUrl": "remote address",
    "logPath": "log",
}


@verb(
    "Describe the daemon, with its warnings and where its log is.",
    examples=["orca status", "orca status --environment work --json"],
)
def status(context: Context) -> None:
    result = context.call("status.get")
    # Elsewhere warnings go to standard error; here they are what was asked for.
    context.show(
        result if context.as_json else {},
        lambda: [
            *output.details({label: result.get(key) for key, label in _SHOWN.items()}),
            *(f"warning: {output.one_line(warning)}" for warning in result.get("warnings", ())),
        ],
    )
