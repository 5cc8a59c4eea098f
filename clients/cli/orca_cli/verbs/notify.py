"""`orca notify test`."""

from orca_cli.context import Context
from orca_cli.flags import verb
from orca_daemon.protocol.errors import OrcaError


@verb("Send a test event through notify.command.", examples=["orca notify test"])
def notify_test(context: Context) -> None:
    result = context.call("notify.test")
    if not result["delivered"]:
        raise OrcaError("spawn_failed", " ".join(result["warnings"]))
    context.show(result, lambda: ["Sent."])
