"""Sending one Web Push message: encrypted for the device (RFC 8291), and signed by this host (RFC 8292).

Its imports are slow, so it is loaded only once a device asks for pushes.
"""

import asyncio
import base64
import socket
import ssl
import time
from collections.abc import Sequence

import aiohttp
import http_ece
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from py_vapid import Vapid02
from yarl import URL

from orca_daemon.notify import push_address
from orca_daemon.notify.outbox import DeliveryError
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.notify import PushKeys

NOT_PUBLIC = (
    "its address leads to this machine or a private network. The owner can allow a push service there, by "
    "listing it in notify.pushHosts"
)
_KEEP_SECONDS = 24 * 3600  # for a device that is offline
_SIGNATURE_SECONDS = 12 * 3600
# A contact is required, and Apple refuses one at localhost. This domain is reserved, and reaches nobody.
_CONTACT = "mailto:orca-daemon@example.com"
_AUTH_BYTES = 16


class GoneError(Exception):
    """The browser has given the subscription up."""


def _encode(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def _decode(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")


def new_key_pair() -> tuple[str, str]:
    """The private key, and the public one."""
    key = ec.generate_private_key(ec.SECP256R1())
    point = key.public_key().public_bytes(
        serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
    )
    return _encode(key.private_numbers().private_value.to_bytes(32)), _encode(point)


def check_keys(keys: PushKeys) -> None:
    try:
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), _decode(keys.p256dh))
        if len(_decode(keys.auth)) == _AUTH_BYTES:
            return
    except ValueError:
        pass
    raise OrcaError(
        "invalid_argument", "keys must be those of the browser's subscription: a P-256 key, and 16 bytes."
    )


def _prepare(url: URL, keys: PushKeys, private_key: str, message: bytes) -> tuple[bytes, dict[str, str]]:
    body = http_ece.encrypt(
        message,
        private_key=ec.generate_private_key(ec.SECP256R1()),
        dh=_decode(keys.p256dh),
        auth_secret=_decode(keys.auth),
    )
    signer = Vapid02.from_raw(private_key.encode())
    claims = {"sub": _CONTACT, "aud": str(url.origin()), "exp": int(time.time()) + _SIGNATURE_SECONDS}
    return body, signer.sign(claims)


async def send(
    url: URL, keys: PushKeys, private_key: str, message: bytes, topic: str, listed: Sequence[str]
) -> None:
    """A later message with the same `topic` replaces this one while the device is offline."""
    if url.raw_host and ":" in url.raw_host:  # the signer cannot name such an audience
        raise DeliveryError("its push service must have a name, not an IPv6 address")
    body, signature = await asyncio.to_thread(_prepare, url, keys, private_key, message)
    tls = await asyncio.to_thread(ssl.create_default_context)
    own = await asyncio.to_thread(push_address.own_networks)

    # Checked here, and not when the name is looked up: a second look-up could give another answer.
    def open_socket(address: aiohttp.AddrInfoType) -> socket.socket:
        if not push_address.is_listed(url, listed) and not push_address.is_public(str(address[4][0]), own):
            raise DeliveryError(NOT_PUBLIC)
        return socket.socket(*address[:3])

    connector = aiohttp.TCPConnector(ssl=tls, socket_factory=open_socket, happy_eyeballs_delay=None)
    headers = {"Content-Encoding": "aes128gcm", "TTL": str(_KEEP_SECONDS), "Urgency": "high", "Topic": topic}
    try:
        async with (
            aiohttp.ClientSession(connector=connector) as session,
            session.post(url, data=body, headers=headers | signature, allow_redirects=False) as response,
        ):
            status = response.status
    except aiohttp.ClientSSLError:
        raise DeliveryError("its push service's certificate is not trusted") from None
    except (aiohttp.ClientError, OSError):
        raise DeliveryError("its push service could not be reached", temporary=True) from None
    if status in (404, 410):
        raise GoneError
    if status >= 300:
        raise DeliveryError(
            f"its push service answered HTTP {status}", temporary=status == 429 or status >= 500
        )
