"""Pairing with another machine's daemon, and saving or forgetting it. Everything here blocks."""

import contextlib
import ipaddress
import re
import socket
from collections.abc import Iterator
from urllib.parse import urlsplit

import filelock
import msgspec

from orca_daemon.calling.one_shot import post
from orca_daemon.calling.target import Target
from orca_daemon.protocol.devices import PairRequest, PairResponse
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

NAME_RULE = "takes up to 64 letters, digits, dots, dashes and underscores."


def is_name(name: str) -> bool:
    """It becomes part of the relay's path."""
    return bool(re.fullmatch(r"\w[\w.-]{0,63}", name))


def add_environment(home: Home, name: str, text: str, device_name: str | None) -> SavedEnvironment:
    if not is_name(name):
        raise OrcaError("invalid_argument", f"An environment's name {NAME_RULE}")
    code = PairingCode.decode("".join(text.split()))  # a copy from a terminal may have line breaks
    target = Target(code.url, None, code.fingerprint)
    if not target.tls and not _is_loopback(target.url):
        raise OrcaError(
            "invalid_argument",
            f"The code leads to {target.url}, where the token would travel unencrypted. "
            "Give that daemon an https:// --pairing-address.",
        )
    # A code works once, so lock the file and check the name before using it.
    with _editing(home) as environments:
        if name in environments:
            raise OrcaError(
                "invalid_argument",
                f"{name} is already saved. Run `orca environment rm {name}` to replace it.",
            )
        request = msgspec.json.encode(PairRequest(code.encode(), device_name or socket.gethostname()))
        paired = msgspec.convert(post(target, "/pair", request), PairResponse)
        saved = SavedEnvironment(name, target.url, code.fingerprint, paired.device.scope, paired.token)
        environments[name] = saved
    return saved


def remove_environment(home: Home, name: str) -> SavedEnvironment:
    saved = find_environment(home, name)
    with _editing(home) as environments:
        environments.pop(saved.name, None)
    return saved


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
