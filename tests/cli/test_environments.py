import ssl
import stat

import pytest
import segno

from orca_daemon.protocol.pairing_code import PairingCode
from tests.support.cli import create, failure, pair, result, text
from tests.support.scripted_host import ScriptedHost

ADD = ("environment", "add", "--name")


@pytest.fixture
def impostor(new_daemon):
    """A TLS server with another daemon's certificate, which records whatever reaches it."""
    other = new_daemon().start("--listen", "127.0.0.1:0")
    pem = other.home / "both.pem"
    pem.write_text("".join(path.read_text() for path in sorted(other.home.rglob("*.pem"))))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with ScriptedHost({"status.get": {"version": "1"}}, tls=context) as host:
        host.pem = pem
        yield host


def test_every_verb_reaches_an_environment_with_no_local_daemon(far, caller, tmp_path):
    made = result(caller, "terminal", "create", "--title", "t", "--environment", "far", cwd=tmp_path)
    assert made["terminal"]["cwd"] == str(far.user_home)
    assert (
        text(caller, "terminal", "run", "t", "echo $HOME", env={"ORCA_ENVIRONMENT": "far"})
        == f"{far.user_home}\n"
    )
    refusal = failure(caller, "--environment", "far", "terminal", "create", "--shell", "cmd")
    assert refusal["code"] == "shell_refused"
    assert failure(caller, "stop", "--environment", "far")["code"] == "forbidden"
    assert failure(caller, "serve", "--environment", "far", status=2)["code"] == "invalid_argument"
    assert caller.processes() == []


def test_environments_are_listed_without_their_tokens_and_removed(far, caller, cable):
    assert text(caller, "environment", "list").split()[3:] == ["far", "control", f"https://{cable.address}"]
    shown = result(caller, "environment", "show", "far")["environment"]
    assert shown.keys() == {"name", "url", "fingerprint", "scope"}
    assert result(caller, "environment", "list") == {"environments": [shown]}
    assert stat.S_IMODE((caller.home / "environments.json").stat().st_mode) == 0o600
    text(caller, "environment", "rm", "--name", "far")
    assert "far" in failure(caller, "status", "--environment", "far")["message"]


def test_a_code_works_once_and_a_mistake_of_ours_does_not_spend_it(far, caller):
    link = result(far, "pair")["url"]
    assert "already" in failure(caller, *ADD, "far", "--pairing-code", link)["message"]
    assert failure(caller, *ADD, "a/b", "--pairing-code", link, status=2)["code"] == "invalid_argument"
    assert failure(caller, *ADD, "b", "--pairing-code", link[:-9])["code"] == "unauthorized"
    result(caller, *ADD, "b", "--pairing-code", "-", input=f"\ufeff {link}\r\n")
    assert failure(caller, *ADD, "c", "--pairing-code", link)["code"] == "unauthorized"
    assert [each["name"] for each in result(caller, "environment", "list")["environments"]] == ["far", "b"]


def test_a_viewer_cannot_type_and_a_revoked_device_cannot_call(far, caller):
    handle = create(far)
    pair(far, caller, "watch", "view")
    assert failure(caller, "terminal", "send", handle, "x", "--environment", "watch")["code"] == "forbidden"
    (row,) = (line.split() for line in text(far, "device", "list").splitlines() if " view " in line)
    text(far, "device", "revoke", row[0])
    assert failure(caller, "terminal", "list", "--environment", "watch")["code"] == "unauthorized"


def test_a_changed_certificate_gets_neither_token_nor_code(far, caller, cable, impostor):
    code = far.call("pairing.create")["code"]
    cable.target = impostor.url
    for arguments in (("status", "--environment", "far"), (*ADD, "new", "--pairing-code", code)):
        assert failure(caller, *arguments)["data"] == {"reason": "certificate_changed"}
    assert impostor.headers == []


def test_with_no_fingerprint_the_certificate_must_be_trusted(caller, impostor):
    code = PairingCode("secret", impostor.url, None).encode()
    assert "certificate verify failed" in failure(caller, *ADD, "x", "--pairing-code", code)["message"]
    assert impostor.headers == []
    assert result(caller, "status", env=impostor.env | {"SSL_CERT_FILE": str(impostor.pem)}) == {
        "version": "1"
    }


def test_pair_prints_a_code_a_link_and_the_links_qr_code(far):
    lines = text(far, "pair", "--scope", "view").splitlines()
    fields = dict(line.split() for line in lines if line.startswith(("Link:", "Code:")))
    assert fields["Link:"].endswith("#code=" + fields["Code:"])
    drawn = [line for line in lines if line.startswith("█")]
    modules = [[cell not in light for cell in line[4:-4]] for line in drawn for light in ("█▀", "█▄")][4:-5]
    possible = [segno.make(fields["Link:"], error=level, boost_error=False).matrix for level in "LMQH"]
    assert modules in [[[bool(module) for module in row] for row in matrix] for matrix in possible]
