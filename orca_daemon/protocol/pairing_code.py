"""The text of a pairing code: `orca1.SECRET.ADDRESS.FINGERPRINT`, the last two in base64url."""

import base64
from typing import NamedTuple

from orca_daemon.protocol.errors import OrcaError

_PREFIX = "orca1"


class PairingCode(NamedTuple):
    secret: str
    url: str
    fingerprint: str | None  # SHA-256 in hex; None when a proxy ends TLS

    def encode(self) -> str:
        parts = (self.url.encode(), bytes.fromhex(self.fingerprint or ""))
        encoded = (base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
        return ".".join((_PREFIX, self.secret, *encoded))

    @classmethod
    def decode(cls, text: str) -> "PairingCode":
        """Read a code, or the link that carries one."""
        try:
            prefix, secret, *encoded = text.strip().rpartition("#code=")[2].split(".")
            url, fingerprint = (base64.urlsafe_b64decode(part + "==") for part in encoded)
            if prefix == _PREFIX and len(fingerprint) in (0, 32):
                return cls(secret, url.decode(), fingerprint.hex() or None)
        except ValueError:
            pass
        raise OrcaError(
            "unauthorized", "That is not a whole pairing code. Copy all of what `orca pair` prints."
        )


def secret_of(text: str) -> str:
    """The secret in a pairing code or its link, or in a link from `orca ui`, which holds nothing else."""
    code = text.strip().rpartition("#code=")[2]
    return PairingCode.decode(code).secret if "." in code else code
