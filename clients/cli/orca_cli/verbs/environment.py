"""`orca environment`: the other machines that this one has paired with. None of it needs a local daemon."""

import contextlib
import ipaddress
import json
import re
import socket
import sys
from collections.abc import Iterator
from urllib.parse import urlsplit

import filelock
import msgspec

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import Flag, verb
from orca_cli.usage import UsageError
from orca_daemon.calling.one_shot import post
from orca_daemon.calling.target import Target
from orca_daemon.protocol.devices import PairResponse
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.environments import (
    SavedEnvironment,
    find_environment,
    load_environments,
    store_environments,
)
from orca_daemon.protocol.local.files import make_private_folder
from orca_daemon.protocol.local.home import Home, storage_error
from orca_daemon.protocol.pairing_code import PairingCode

_NAME = Flag("name", "NAME", "The environment. --environment does as well.", bare=True)
_NAME_PATTERN = r"\w[\w.-]{0,63}"  # it becomes part of the relay's path


@contextlib.contextmanager
def _editing(home: Home) -> Iterator[dict[str, SavedEnvironment]]:
    lock = filelock.FileLock(home.path("environments.lock"))
    try:
        make_private_folder(home.folder)
        lock.acquire()
    except OSError as error:
        raise storage_error(f"write in {home.folder}", error) from None
    try:
        environments = load_environments(home)
        yield environments
        store_environments(home, environments)
    finally:
        lock.release()


def _is_loopback(url: str) -> bool:
    try:
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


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
    if not re.fullmatch(_NAME_PATTERN, name):
        raise UsageError("--name takes up to 64 letters, digits, dots, dashes and underscores.")
    if text == "-":
        text = sys.stdin.buffer.readline().decode("utf-8-sig", "replace")
    code = PairingCode.decode("".join(text.split()))  # a copy from a terminal may have line breaks
    target = Target(code.url, None, code.fingerprint)
    if not target.tls and not _is_loopback(target.url):
        raise OrcaError(
            "invalid_argument",
            f"The code leads to {target.url}, where the token would travel unencrypted. "
            "Give that daemon an https:// --pairing-address.",
        )
    # A code works once, so lock the file and check the name before using it.
    with _editing(context.home) as environments:
        if name in environments:
            raise OrcaError(
                "invalid_argument",
                f"{name} is already saved. Run `orca environment rm {name}` to replace it.",
            )
        request = {"code": code.encode(), "name": context.params.get("deviceName", socket.gethostname())}
        paired = msgspec.convert(post(target, "/pair", json.dumps(request).encode()), PairResponse)
        saved = SavedEnvironment(name, target.url, code.fingerprint, paired.device.scope, paired.token)
        environments[name] = saved
    _show(context, saved)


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
    saved = _chosen(context)
    with _editing(context.home) as environments:
        environments.pop(saved.name, None)
    context.show({"environment": msgspec.to_builtins(saved.public())})
