"""Secrets, and the identity of a home: its owner token and its runtime id."""

import hashlib
import secrets
import uuid

import msgspec

from orca_daemon.protocol.local.files import DamagedFileError, read_versioned, write_private
from orca_daemon.protocol.local.home import Home

_VERSION = 1


def new_token() -> str:
    """Hex, so that it is safe in a subprotocol and never looks like an option."""
    return secrets.token_hex(32)


def digest(secret: str) -> str:
    """Secrets are random and long, so a fast hash will do. Comparing digests also leaks nothing by timing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Identity(msgspec.Struct, rename="camel"):
    version: int
    runtime_id: str
    token: str


def load_identity(home: Home, warnings: list[str]) -> Identity:
    path = home.path("identity.json")
    try:
        if identity := read_versioned(path, Identity, _VERSION):
            return identity
    except DamagedFileError as error:
        warnings.append(f"{error.message} The owner token and the runtime id are new.")
    identity = Identity(_VERSION, str(uuid.uuid4()), new_token())
    write_private(path, msgspec.json.encode(identity))
    return identity
