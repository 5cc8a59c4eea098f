"""`orca device`."""

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import Flag, verb

_DEVICE = Flag("device", "DEVICE", "An id, or a name that only one device has.", required=True, bare=True)


@verb("List paired devices.", examples=["orca device list"])
def device_list(context: Context) -> None:
    result = context.call("device.list")
    rows = [
        (
            each["id"],
            each["name"],
            each["scope"],
            *map(output.local_time, (each["createdAt"], each["lastUsedAt"])),
        )
        for each in result["devices"]
    ]
    empty = "No paired devices. `orca pair` makes a code for one."
    context.show(result, lambda: output.table("ID NAME SCOPE PAIRED LAST-USED", rows, empty))


@verb(
    "Give a device a name.",
    _DEVICE,
    Flag("name", "NAME", "The new name.", required=True, bare=True),
    examples=["orca device rename 3f2a9c81d0b4 phone"],
)
def device_rename(context: Context) -> None:
    context.show(context.call("device.rename"))


@verb(
    "Revoke a device's token and cut its connections.",
    _DEVICE,
    examples=["orca device revoke phone"],
)
def device_revoke(context: Context) -> None:
    context.show(context.call("device.revoke"))
