"""`orca environment`: the other machines that this one has paired with. None of it needs a local daemon."""

import sys

import msgspec

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import Flag, verb
from orca_cli.usage import UsageError
from orca_daemon.calling import pairing
from orca_daemon.protocol.local.environments import SavedEnvironment, find_environment, load_environments

_NAME = Flag("name", "NAME", "The environment. --environment does as well.", bare=True)


def _chosen(context: Context) -> SavedEnvironment:
    name = context.params.get("name", context.environment)
    if name is None:
        raise UsageError("--name is required.")
    return find_environment(context.home, name)


def _show(context: Context, saved: SavedEnvironment) -> None:
    environment = msgspec.to_builtins(saved.public())
    context.show({"environment": environment}, lambda: output.details(environment))


@verb(
    "Pair with another machine's daemon and save it under a name.",
    Flag("name", "NAME", "What --environment will call it.", required=True, bare=True),
    Flag("pairing-code", "CODE", "The code or link from `orca pair`; - reads it.", required=True, bare=True),
    Flag("device-name", "NAME", "How that host lists this machine. Default: its host name."),
    examples=["orca environment add --name work --pairing-code orca1.…"],
)
def environment_add(context: Context) -> None:
    name, text = context.params["name"], context.params["pairingCode"]
    if not pairing.is_name(name):
        raise UsageError(f"--name {pairing.NAME_RULE}")
    if text == "-":
        text = sys.stdin.buffer.readline().decode("utf-8-sig", "replace")
    _show(context, pairing.add_environment(context.home, name, text, context.params.get("deviceName")))


@verb("List saved environments.", examples=["orca environment list"])
def environment_list(context: Context) -> None:
    environments = [saved.public() for saved in load_environments(context.home).values()]
    rows = [(each.name, each.scope, each.url) for each in environments]
    context.show(
        {"environments": msgspec.to_builtins(environments)},
        lambda: output.table("NAME SCOPE URL", rows, "No environments. `orca environment add` saves one."),
    )


@verb("Describe a saved environment.", _NAME, examples=["orca environment show work"])
def environment_show(context: Context) -> None:
    _show(context, _chosen(context))


@verb("Forget a saved environment and its token.", _NAME, examples=["orca environment rm work"])
def environment_rm(context: Context) -> None:
    saved = pairing.remove_environment(context.home, _chosen(context).name)
    context.show({"environment": msgspec.to_builtins(saved.public())})
