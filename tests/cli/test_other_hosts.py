"""`ORCA_URL`, and hosts that are old, hostile or unreachable."""

import re
import socket

import pytest

from orca_daemon.protocol.versions import SHELL_SELECTION
from tests.support.cli import create, failure, result
from tests.support.scripted_host import HANG_UP, ScriptedHost

CREATE = ("terminal", "create", "--shell")
HOSTILE = "x\x1b]52;c;eA==\x07\x9b2J\r\nforged\u202e"


@pytest.mark.parametrize(
    ("status", "code"),
    [
        ({"capabilities": ["terminal.run.v1"]}, "incompatible_runtime"),
        ({"version": "0.0.1"}, "incompatible_runtime"),
        ({"error": {"code": -32601, "message": "Method not found"}}, "incompatible_runtime"),
        (HANG_UP, "runtime_unavailable"),
    ],
)
def test_shell_is_never_sent_to_a_host_that_has_not_said_it_knows_it(caller, status, code):
    with ScriptedHost({"status.get": status}) as host:
        assert failure(caller, *CREATE, "pwsh", env=host.env)["code"] == code
    assert host.methods == ["status.get"]


def test_the_allowlist_comes_before_any_call(caller):
    with ScriptedHost({}) as host:
        for name in ("zsh", "", " cmd", "C:\\cmd.exe", "cmd /k"):
            assert failure(caller, *CREATE, name, env=host.env)["code"] == "invalid_argument"
    assert host.requests == []


def test_a_host_that_knows_shell_gets_a_plain_post_with_none_of_the_callers_paths(caller):
    results = {
        "status.get": {"capabilities": [SHELL_SELECTION]},
        "terminal.create": {"terminal": {"handle": "h"}},
    }
    with ScriptedHost(results) as host:
        result(caller, *CREATE, "CMD.exe", env=host.env)
        result(caller, "terminal", "create", "--cwd", "~/x", env=host.env)
    sent = [request["params"] for request in host.requests]
    assert sent == [{}, {"shell": "CMD.exe"}, {"cwd": "~/x"}]
    assert host.headers[0]["Authorization"] == "Bearer scripted"


def test_an_unreachable_host_is_not_called_old_and_no_local_daemon_stands_in(caller):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = {"ORCA_URL": f"http://127.0.0.1:{closed.getsockname()[1]}", "ORCA_TOKEN": "t"}
        assert failure(caller, *CREATE, "cmd", env=env)["code"] == "runtime_unavailable"
        assert failure(caller, "stop", env=env)["code"] == "runtime_unavailable"
    assert not caller.home.exists()


@pytest.mark.parametrize(("verb", "status"), [("send", 1), ("run", 125)])
def test_a_dropped_call_is_unknown_and_not_repeated(caller, verb, status):
    with ScriptedHost({f"terminal.{verb}": HANG_UP}) as host:
        assert (
            failure(caller, "terminal", verb, "t", "x", env=host.env, status=status)["code"]
            == "outcome_unknown"
        )
    assert host.methods.count(f"terminal.{verb}") == 1


@pytest.mark.parametrize(("code", "status"), [(256, 1), (0xC000013A, 0x3A), (-1, 255), (None, 125)])
def test_a_windows_exit_code_never_becomes_a_false_0(caller, code, status):
    with ScriptedHost(
        {"terminal.run": {"completed": True, "exitCode": code, "output": "", "truncated": False}}
    ) as host:
        assert caller.cli("terminal", "run", "t", "x", env=host.env).returncode == status


def test_a_bad_address_or_token_is_named(daemon, caller):
    for env, code in [
        ({"ORCA_URL": daemon.url}, "invalid_argument"),
        ({"ORCA_URL": daemon.url.removeprefix("http://"), "ORCA_TOKEN": "t"}, "invalid_argument"),
        ({"ORCA_URL": "http://127.0.0.1:port", "ORCA_TOKEN": "t"}, "invalid_argument"),
        ({"ORCA_URL": daemon.url, "ORCA_TOKEN": "a\r\nb"}, "invalid_argument"),
        ({"ORCA_URL": daemon.url, "ORCA_TOKEN": "wrong"}, "unauthorized"),
        ({"ORCA_URL": f"{daemon.url}/elsewhere", "ORCA_TOKEN": daemon.token}, "runtime_unavailable"),
        ({"ORCA_ENVIRONMENT": "unheard-of"}, "invalid_argument"),
    ]:
        assert failure(caller, "status", env=env)["code"] == code, env
    assert result(
        caller, "status", env={"ORCA_URL": f"{daemon.url}/rpc", "ORCA_TOKEN": f"{daemon.token}\r\n"}
    )


def test_nothing_from_a_host_reaches_the_caller_as_an_escape_or_a_forged_line(daemon, caller):
    terminal = daemon.call("terminal.show", terminal=create(daemon))["terminal"]
    terminal |= dict.fromkeys(["handle", "title", "programTitle", "cwd", "project", "activity"], HOSTILE)
    results = {
        "status.get": {"hostname": HOSTILE, "warnings": [HOSTILE]},
        "terminal.create": {"terminal": terminal, "warnings": [HOSTILE]},
        "terminal.list": {"terminals": [terminal]},
        "terminal.show": {"terminal": terminal},
        "terminal.read": {"lines": [HOSTILE]},
        "terminal.run": {"completed": True, "exitCode": 0, "output": HOSTILE, "truncated": False},
        "terminal.close": {
            "error": {"code": 1, "message": HOSTILE, "data": {"code": HOSTILE, "reason": HOSTILE}}
        },
    }
    values = ["status", "terminal create", "terminal list", "terminal show t", "terminal close t"]
    with ScriptedHost(results) as host:
        for line in [*values, "terminal read t", "terminal run t x", "terminal list --json"]:
            done = caller.cli(*line.split(), env=host.env, text=False)
            shown = (done.stdout + done.stderr).decode()
            assert "forged" in shown and not re.search("[\0-\t\v-\x1f\x7f-\x9f]", shown), line
            assert line not in values or ("\nforged" not in shown and "\u202e" not in shown)
