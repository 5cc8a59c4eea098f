"""TLS that trusts exactly one certificate: the one whose fingerprint was saved at pairing."""

import hashlib
import ssl

from orca_daemon.calling.failures import CERTIFICATE_CHANGED


def pinned_context(fingerprint: str) -> ssl.SSLContext:
    """Return a context whose handshake fails unless the certificate has this SHA-256, given in hex.

    The check is part of the handshake, so no user of the context can send a token before it, and blocking
    sockets and asyncio share it. `aiohttp.Fingerprint` would serve only aiohttp.
    """

    def check(certificate: bytes | None) -> None:
        if hashlib.sha256(certificate or b"").digest() != bytes.fromhex(fingerprint):
            error = ssl.SSLCertVerificationError("the certificate does not have the pinned fingerprint")
            error.reason = CERTIFICATE_CHANGED
            raise error

    class PinnedSocket(ssl.SSLSocket):  # what a blocking caller gets
        def do_handshake(self, block: bool = False) -> None:
            super().do_handshake(block)
            check(self.getpeercert(binary_form=True))

    class PinnedObject(ssl.SSLObject):  # what an event loop gets
        def do_handshake(self) -> None:
            super().do_handshake()
            check(self.getpeercert(binary_form=True))

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # A daemon signs its own certificate, so the pin takes the place of a name and an authority.
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    context.sslsocket_class = PinnedSocket
    context.sslobject_class = PinnedObject
    return context
