"""Each scope against every method. The table is spelt out here so that a slip in the catalog shows."""

import pytest

from orca_daemon.server.dispatch import HANDLERS
from tests.support.transports import connect_device, pair

VIEW = {
    *("host.subscribe", "agent.list", "terminal.dialog", "terminal.look", "terminal.search"),
    *("push.show", "push.subscribe", "push.unsubscribe", "notify.test"),
    *("status.get", "rpc.discover", "events.subscribe", "shell.list", "settings.get", "project.list"),
    *(f"terminal.{verb}" for verb in ("list", "show", "read", "snapshot", "wait", "explain", "commands")),
    *(f"terminal.{verb}" for verb in ("subscribe", "ack", "viewport", "unsubscribe")),
}
CONTROL = VIEW | {f"terminal.{v}" for v in ("create", "rename", "resize", "signal", "send", "run", "close")}
CONTROL |= {f"terminal.{verb}" for verb in ("prompt", "report", "seen", "restart")}
OWNER = CONTROL | {
    *("daemon.stop", "settings.set", "project.add", "project.remove", "environment.list"),
    *("pairing.create", "certificate.renew", "ui.link", "device.list", "device.revoke"),
    *("pairing.withdraw", "device.rename", "environment.add", "environment.remove"),
}


def test_every_method_has_a_scope():
    assert HANDLERS.keys() == OWNER


@pytest.mark.parametrize(("scope", "allowed"), [("view", VIEW), ("control", CONTROL)])
async def test_a_call_outside_the_scope_is_forbidden(daemon, scope, allowed):
    device = await connect_device(daemon, pair(daemon, scope)["token"])
    for method in OWNER:
        error = await device.refused(method, noSuchParameter=1)
        assert error.code == ("invalid_argument" if method in allowed else "forbidden"), method
    await device.close()


async def test_a_view_device_cannot_type_resize_or_pause(daemon, rpc):
    terminal = await rpc.create(cols=100)
    viewer = await connect_device(daemon, pair(daemon, "view")["token"])
    assert (await viewer.refused("terminal.subscribe", terminal=terminal, lossless=True)).code == "forbidden"
    subscribed = await viewer.call("terminal.subscribe", terminal=terminal, viewport={"cols": 40, "rows": 9})
    await viewer.type(subscribed["subscription"], b"exit\r")
    while (event := await viewer.notification(subscribed["subscription"]))[0] != "terminal.inputRejected":
        pass
    assert event[1]["code"] == "forbidden"
    assert (await rpc.call("terminal.run", terminal=terminal, command="echo $COLUMNS"))[
        "output"
    ].strip() == "100"
    await viewer.close()
