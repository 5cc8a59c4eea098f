"""The remote listener's certificate: the user's own, or one that the daemon makes and keeps."""

import contextlib
import os
import ssl
from datetime import UTC, datetime
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from orca_daemon.access.certificates import general_name, make_certificate
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import set_aside, write_private
from orca_daemon.protocol.local.home import Home, storage_error
from orca_daemon.state.settings import ServerSettings

_FILE = "tls.pem"


class Tls(NamedTuple):
    context: ssl.SSLContext
    fingerprint: str
    chain: list[x509.Certificate]  # the daemon's own, then its authority's. Empty for a user's certificate

    @property
    def authority(self) -> bytes | None:
        """What a phone installs, in DER. The first release made none."""
        return self.chain[1].public_bytes(serialization.Encoding.DER) if len(self.chain) > 1 else None

    def why_untrusted(self, host: str) -> str | None:
        """Why a browser could not be made to trust the daemon's own certificate at `host`."""
        if not self.chain:
            return None
        if not self.authority:
            return "is of an older kind, which an iPhone cannot trust"
        if (end := self.chain[0].not_valid_after_utc) < datetime.now(UTC):
            return f"expired on {end:%Y-%m-%d}"
        names = self.chain[0].extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        return None if general_name(host) in names else f"is for {names[0].value}, not {host}"


def load_tls(home: Home, settings: ServerSettings, host: str, warnings: list[str]) -> Tls:
    """`host` is the name or address that a new certificate is made out to.

    Other machines pin the whole certificate, so one that exists is kept even when it has expired.
    """
    if settings.tls_certificate or settings.tls_key:
        return _load_users(os.path.dirname(home.config_file), settings)
    path = home.path(_FILE)
    try:
        return _load(path, path)
    except FileNotFoundError:
        pass
    except (ssl.SSLError, ValueError):
        damage = set_aside(path, "it does not hold a certificate and its key")
        warnings.append(f"{damage.message} The certificate is new, so other machines must pair again.")
    except OSError as error:
        raise OrcaError("storage_failed", f"Could not read {path}: {error.strerror}.") from error
    write_private(path, make_certificate(host))
    return _load(path, path)


def discard_certificate(home: Home, settings: ServerSettings) -> None:
    """The next `load_tls` makes a new one."""
    if settings.tls_certificate or settings.tls_key:
        raise OrcaError(
            "unsupported", "The certificate is your own (server.tlsCertificate). Replace that file."
        )
    try:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(home.path(_FILE))
    except OSError as error:
        raise storage_error(f"remove {home.path(_FILE)}", error) from error


def _load_users(folder: str, settings: ServerSettings) -> Tls:
    if not settings.tls_certificate:
        raise OrcaError("invalid_argument", "server.tlsKey is set, so set server.tlsCertificate too.")
    certificate, key = (
        os.path.join(folder, os.path.expanduser(path))
        for path in (settings.tls_certificate, settings.tls_key or settings.tls_certificate)
    )
    try:
        return _load(certificate, key)._replace(chain=[])
    except (OSError, ValueError) as error:
        raise OrcaError(
            "invalid_argument",
            f"server.tlsCertificate ({certificate}) and server.tlsKey ({key}) must be a PEM certificate and "
            f"its unencrypted key: {error}.",
        ) from error


def _load(certificate: str, key: str) -> Tls:
    with open(certificate, "rb") as file:
        chain = x509.load_pem_x509_certificates(file.read())
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key, password=b"")  # without a password OpenSSL would prompt
    return Tls(context, chain[0].fingerprint(hashes.SHA256()).hex(), chain)
