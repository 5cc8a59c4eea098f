"""Making the daemon's own certificate, in the form that an iPhone can be told to trust.

iOS trusts only an authority, and only for certificates of at most 825 days. So an authority is made for this
one certificate, and its key is then thrown away: a phone that installs it trusts nothing else by that.
"""

import ipaddress
import secrets
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

_LIFETIME = timedelta(days=824)  # Apple counts both the first second and the last
_USES = ("digital_signature", "content_commitment", "key_encipherment", "data_encipherment", "key_agreement")
_ONLY_SIGNS = dict.fromkeys((*_USES, "crl_sign", "encipher_only", "decipher_only"), False)


def make_certificate(host: str) -> bytes:
    """In PEM: the certificate for a name or an address, its authority's, and its key."""
    key, authoritys_key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    issuer = _name(f"orca-daemon authority {secrets.token_hex(4)}")  # a phone may hold several
    start = datetime.now(UTC) - timedelta(days=1)

    def sign(
        subject: x509.Name, public: ec.EllipticCurvePublicKey, *extensions: tuple[x509.ExtensionType, bool]
    ) -> bytes:
        builder = x509.CertificateBuilder(issuer, subject, public, x509.random_serial_number())
        builder = builder.not_valid_before(start).not_valid_after(start + _LIFETIME)
        for extension, critical in extensions:
            builder = builder.add_extension(extension, critical)
        return builder.sign(authoritys_key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)

    own = sign(
        _name("orca-daemon"),
        key.public_key(),
        (x509.BasicConstraints(ca=False, path_length=None), True),
        (x509.SubjectAlternativeName([general_name(host)]), False),
        (x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False),
        (x509.AuthorityKeyIdentifier.from_issuer_public_key(authoritys_key.public_key()), False),
    )
    authority = sign(
        issuer,
        authoritys_key.public_key(),
        (x509.BasicConstraints(ca=True, path_length=0), True),
        (x509.KeyUsage(key_cert_sign=True, **_ONLY_SIGNS), True),
        (x509.SubjectKeyIdentifier.from_public_key(authoritys_key.public_key()), False),
    )
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return own + authority + key.private_bytes(*form)


def general_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])
