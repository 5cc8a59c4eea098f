"""The remote listener's certificate, and a proxy in its place."""

import asyncio
import hashlib
import json
import ssl
import urllib.request
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest
from cryptography import x509
from yarl import URL

from orca_daemon.access import certificates
from orca_daemon.access.tls import load_tls
from orca_daemon.calling.pinning import pinned_context
from orca_daemon.protocol.local.home import Home
from orca_daemon.protocol.pairing_code import PairingCode
from orca_daemon.server.addresses import listener_url, pairing_url
from orca_daemon.state.settings import ServerSettings
from tests.support import cli
from tests.support.links import Link
from tests.support.transports import LISTEN, fetch, pair, status_with


def presented(daemon):
    pem = ssl.get_server_certificate(("127.0.0.1", urlsplit(daemon.ready["remoteUrl"]).port))
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(pem)).hexdigest()


def new_code(daemon):
    return PairingCode.decode(daemon.call("pairing.create")["code"])


@pytest.fixture
def own(tmp_path):
    """A certificate for localhost, with its key, in `tmp_path / "tls.pem"`."""
    return load_tls(Home(tmp_path), ServerSettings(), "localhost", [])


def test_the_certificate_is_kept_and_is_the_one_in_the_code(daemon):
    fingerprint = presented(daemon)
    assert new_code(daemon)[1:] == (daemon.ready["remoteUrl"], fingerprint)
    assert presented(daemon.restart()) == fingerprint
    with pytest.raises(OSError):
        fetch(daemon.ready["remoteUrl"].replace("https", "http") + "/health")

    (daemon.home / "tls.pem").write_text("torn")
    assert presented(daemon.restart()) != fingerprint
    assert "tls.pem" in daemon.call("status.get")["warnings"][0]


def test_the_users_own_certificate_is_used_or_refused(new_daemon, tmp_path, own):
    daemon = new_daemon()
    daemon.configure('[server]\ntlsCertificate = "missing.pem"\n')
    refused = daemon.cli("serve", "--json", "--port", 0, *LISTEN)
    assert "missing.pem" in json.loads(refused.stdout)["error"]["message"]
    certificate, marker, key = (tmp_path / "tls.pem").read_text().partition("-----BEGIN PRIVATE")
    (daemon.home / "cert.pem").write_text(certificate, newline="\r\n")
    (tmp_path / "key.pem").write_text(marker + key)
    daemon.configure(f'[server]\ntlsCertificate = "cert.pem"\ntlsKey = "{tmp_path}/key.pem"\n')
    assert presented(daemon.start(*LISTEN)) == new_code(daemon).fingerprint == own.fingerprint
    assert daemon.call("pairing.create")["authority"] is None
    assert "your own" in cli.failure(daemon, "pair", "--new-certificate", "--force")["message"]


def test_the_pairing_address_is_in_the_code_and_is_an_allowed_host(new_daemon):
    daemon = new_daemon().start(*LISTEN, "--pairing-address", "desk.example:8443")
    assert new_code(daemon).url == daemon.call("status.get")["remoteUrl"] == "https://desk.example:8443"
    url, token = daemon.ready["remoteUrl"], pair(daemon)["token"]
    assert status_with(url, token, Host="desk.example:8443", Origin="https://desk.example:8443").status == 200
    assert status_with(url, token, Host="other.example").status == 403


@pytest.mark.parametrize(
    ("text", "listener", "expected"),
    [
        ("Desk.example", URL("https://127.0.0.1:7000"), "https://desk.example:7000"),
        ("https://desk.example/", URL("https://127.0.0.1:7000"), "https://desk.example"),
        ("[fd00::1]:9", None, "https://[fd00::1]:9"),
        ("desk.example:443", None, "https://desk.example"),
        ("http://localhost:16768", None, "http://localhost:16768"),
    ],
)
def test_forms_of_the_pairing_address(text, listener, expected):
    assert str(pairing_url(text, listener)) == expected


def test_a_wildcard_is_never_given_out_as_an_address():
    assert listener_url("0.0.0.0", 1).host == listener_url("::", 1).host != "0.0.0.0"


async def test_a_machine_pairs_through_a_proxy_that_ends_tls(new_daemon, tmp_path, own):
    async with Link(own.context) as proxy:
        daemon = new_daemon().start("--pairing-address", f"https://localhost:{proxy.port}")
        proxy.target = daemon.url
        code, laptop = new_code(daemon), new_daemon()
        assert code.fingerprint is None
        add = ("environment", "add", "--name", "far", "--pairing-code", code.encode())
        assert (await asyncio.to_thread(laptop.cli, *add)).returncode == 1  # it does not trust the proxy yet
        laptop.env["SSL_CERT_FILE"] = str(tmp_path / "tls.pem")
        assert (await asyncio.to_thread(laptop.cli, *add)).returncode == 0
        relay = f"{laptop.start().url}/environments/far"
        assert (await asyncio.to_thread(status_with, relay, laptop.token)).json["result"][
            "scope"
        ] == "control"


def test_the_owners_scope_does_not_pass_through_a_proxy(new_daemon):
    daemon = new_daemon().start("--pairing-address", "desk.example")
    for proxied in (
        {"Host": "desk.example"},
        {"X-Forwarded-For": "192.0.2.1"},
        {"Forwarded": "for=192.0.2.1"},
    ):
        assert status_with(daemon.url, daemon.token, **proxied).refusal == (401, "unauthorized")
        link, code = daemon.call("ui.link")["url"], daemon.call("pairing.create")["code"]
        assert fetch(f"{daemon.url}/pair", {"code": link}, headers=proxied).status == 401
        token = fetch(f"{daemon.url}/pair", {"code": code}, headers=proxied).json["token"]
        assert status_with(daemon.url, token, Origin="https://desk.example", **proxied).status == 200


def test_a_phone_that_installs_the_authority_trusts_the_listener(daemon):
    pairing = daemon.call("pairing.create")
    with urllib.request.urlopen(
        pairing["authority"]["url"], context=pinned_context(presented(daemon))
    ) as reply:
        assert reply.headers["Content-Type"] == "application/x-x509-ca-cert"
        authority = reply.read()
    assert hashlib.sha256(authority).hexdigest() == pairing["authority"]["sha256"] in cli.text(daemon, "pair")
    phone = ssl.create_default_context(cadata=authority)
    phone.verify_flags |= ssl.VERIFY_X509_STRICT
    urllib.request.urlopen(daemon.ready["remoteUrl"] + "/health", context=phone).close()

    stored = (daemon.home / "tls.pem").read_bytes()
    own = x509.load_pem_x509_certificate(stored)
    assert timedelta(days=800) < own.not_valid_after_utc - own.not_valid_before_utc < timedelta(days=825)
    assert own.not_valid_before_utc < datetime.now(UTC)
    assert stored.count(b"BEGIN PRIVATE KEY") == 1  # so nobody can sign another with that authority


@pytest.mark.parametrize("fault", ["expired", "older kind", "is for localhost"])
def test_a_certificate_that_phones_refuse_serves_computers_until_its_owner_replaces_it(
    new_daemon, monkeypatch, fault
):
    daemon, laptop = new_daemon(), new_daemon()
    if fault == "expired":
        monkeypatch.setattr(certificates, "_LIFETIME", timedelta(hours=1))
    pem = certificates.make_certificate("localhost" if "localhost" in fault else "127.0.0.1").decode()
    own, authority, key = (f"-----BEGIN{part}" for part in pem.split("-----BEGIN")[1:])
    daemon.configure("")
    (daemon.home / "tls.pem").write_text(own + key if fault == "older kind" else own + authority + key)
    before = presented(daemon.start(*LISTEN))

    pairing = daemon.call("pairing.create")
    assert fault in pairing["warnings"][0] and pairing["authority"] is None
    assert "--new-certificate" in daemon.cli("pair").stderr
    cli.text(laptop, "environment", "add", "--name", "far", "--pairing-code", pairing["code"])
    assert "must pair again" in cli.failure(daemon, "pair", "--new-certificate")["message"]
    assert presented(daemon) == before
    cli.text(laptop, "status", "--environment", "far")

    pairing = cli.result(daemon, "pair", "--new-certificate", "--force")
    assert pairing["authority"] and pairing["warnings"] == []
    renewed = PairingCode.decode(pairing["code"]).fingerprint
    cli.text(laptop, "environment", "add", "--name", "anew", "--pairing-code", pairing["code"])
    assert before != renewed == presented(daemon.restart())
