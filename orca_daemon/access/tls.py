"""The remote listener's certificate: the user's own, or one that the daemon makes and keeps."""

import ipaddress
import os
import ssl
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import set_aside, write_private
from orca_daemon.protocol.local.home import Home
from orca_daemon.state.settings import ServerSettings

# Devices pin the certificate, so replacing it would unpair them all.
_LIFETIME = timedelta(days=20 * 365)


class Tls(NamedTuple):
    context: ssl.SSLContext
    fingerprint: str


def load_tls(home: Home, settings: ServerSettings, host: str, warnings: list[str]) -> Tls:
    """`host` is the name or address that a new certificate is made out to."""
    if settings.tls_certificate or settings.tls_key:
        return _load_users(os.path.dirname(home.config_file), settings)
    path = home.path("tls.pem")
    try:
        return _load(path, path)
    except FileNotFoundError:
        pass
    except (ssl.SSLError, ValueError):
        damage = set_aside(path, "it does not hold a certificate and its key")
        warnings.append(f"{damage.message} The certificate is new, so other machines must pair again.")
    except OSError as error:
        raise OrcaError("storage_failed", f"Could not read {path}: {error.strerror}.") from error
    write_private(path, _self_signed(host))
    return _load(path, path)


def _load_users(folder: str, settings: ServerSettings) -> Tls:
    if not settings.tls_certificate:
        raise OrcaError("invalid_argument", "server.tlsKey is set, so set server.tlsCertificate too.")
    certificate, key = (
        os.path.join(folder, os.path.expanduser(path))
        for path in (settings.tls_certificate, settings.tls_key or settings.tls_certificate)
    )
    try:
        return _load(certificate, key)
    except (OSError, ValueError) as error:
        raise OrcaError(
            "invalid_argument",
            f"server.tlsCertificate ({certificate}) and server.tlsKey ({key}) must be a PEM certificate and "
            f"its unencrypted key: {error}.",
        ) from error


def _load(certificate: str, key: str) -> Tls:
    with open(certificate, "rb") as file:
        leaf = x509.load_pem_x509_certificate(file.read())
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key, password=b"")  # without a password OpenSSL would prompt
    return Tls(context, leaf.fingerprint(hashes.SHA256()).hex())


def _self_signed(host: str) -> bytes:
    try:
        alternative: x509.GeneralName = x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        alternative = x509.DNSName(host)
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "orca-daemon")])
    now = datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + _LIFETIME)
        .add_extension(x509.SubjectAlternativeName([alternative]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return certificate.public_bytes(pem) + private
