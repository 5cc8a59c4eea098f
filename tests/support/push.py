"""A stand-in for a browser's push service. It decrypts by RFC 8291, sharing no code with the product."""

import base64
import http.server
import json
import os
import queue
import ssl
import threading
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from tests.support.rpc import DEADLINE

CURVE = ec.SECP256R1()


def _encode(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def _decode(text):
    return base64.urlsafe_b64decode(text + "==")


def _derive(secret, salt, info, length):
    return HKDF(hashes.SHA256(), length, salt, info).derive(secret)


def trusting(daemon, service):
    """Let a daemon that has not started push to this service."""
    daemon.env["SSL_CERT_FILE"] = service.certificate
    daemon.configure(f'[notify]\npushHosts = ["{service.host}"]\n')
    return daemon


class Browser:
    """The keys that a browser makes for a subscription."""

    def __init__(self, endpoint):
        self._key, self._auth = ec.generate_private_key(CURVE), os.urandom(16)
        self._point = self._key.public_key().public_bytes(
            serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
        )
        keys = {"p256dh": _encode(self._point), "auth": _encode(self._auth)}
        self.subscription = {"endpoint": endpoint, "keys": keys}

    def decrypt(self, body):
        salt, sender, record = body[:16], body[21 : 21 + body[20]], body[21 + body[20] :]
        shared = self._key.exchange(ec.ECDH(), ec.EllipticCurvePublicKey.from_encoded_point(CURVE, sender))
        secret = _derive(shared, self._auth, b"WebPush: info\0" + self._point + sender, 32)
        key = _derive(secret, salt, b"Content-Encoding: aes128gcm\0", 16)
        nonce = _derive(secret, salt, b"Content-Encoding: nonce\0", 12)
        return json.loads(AESGCM(key).decrypt(nonce, record, None).rstrip(b"\0").removesuffix(b"\2"))


def signed_claims(authorization, public_key):
    """Check a VAPID header against the key that the browser subscribed with."""
    fields = dict(field.strip().split("=", 1) for field in authorization.removeprefix("vapid ").split(","))
    assert fields["k"] == public_key
    signed, _, signature = fields["t"].rpartition(".")
    raw = _decode(signature)
    ec.EllipticCurvePublicKey.from_encoded_point(CURVE, _decode(public_key)).verify(
        utils.encode_dss_signature(int.from_bytes(raw[:32]), int.from_bytes(raw[32:])),
        signed.encode(),
        ec.ECDSA(hashes.SHA256()),
    )
    return json.loads(_decode(signed.split(".")[1]))


class PushService:
    """A daemon trusts it if `SSL_CERT_FILE` is `certificate`. `answers` are used up first, and then 201."""

    def __init__(self, folder):
        self.certificate = str(folder / f"push-{id(self)}.pem")
        self.requests = queue.Queue()
        self.answers = []
        self.connections = 0
        _write_certificate(self.certificate)
        service = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                status, headers = service.answers.pop(0) if service.answers else (201, {})
                service.requests.put((self.path, self.headers, body))
                self.send_response(status)
                for name, value in {**headers, "Content-Length": "0"}.items():
                    self.send_header(name, value)
                self.end_headers()

            def log_message(self, *_):
                pass

        class Server(http.server.ThreadingHTTPServer):
            def get_request(self):
                connection, address = super().get_request()
                service.connections += 1
                return context.wrap_socket(connection, server_side=True), address

        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(self.certificate)
        self._server = Server(("127.0.0.1", 0), Handler)
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def browser(self, name="phone"):
        return Browser(f"https://{self.host}/{name}")

    def next(self):
        """The next request's path, headers and body."""
        return self.requests.get(timeout=DEADLINE)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def _write_certificate(path):
    key, now = ec.generate_private_key(CURVE), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=push")
    names = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1")), x509.DNSName("localhost")])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=1))
        .add_extension(names, critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    with open(path, "wb") as file:
        file.write(certificate.public_bytes(pem))
        file.write(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
