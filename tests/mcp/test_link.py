"""What is repeated when the connection ends. The host is scripted: no real one drops a chosen call."""

import signal

import pytest

from orca_mcp import link, toolbox
from orca_mcp.options import Options
from tests.support.cli import create
from tests.support.daemon import Daemon
from tests.support.scripted_host import HANG_UP, ScriptedHost


@pytest.fixture(autouse=True)
def short_clock(monkeypatch):
    monkeypatch.setattr(link, "_ABSENCE_SECONDS", 0.3)
    monkeypatch.setattr(link, "_RETRY_SECONDS", 0.01)
    monkeypatch.setattr(toolbox, "_GRACE_SECONDS", 2)
    for name in ("ORCA_URL", "ORCA_TOKEN", "ORCA_ENVIRONMENT"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    """What a real daemon says."""
    daemon = Daemon(tmp_path_factory.mktemp("real")).start()
    try:
        shown = daemon.call("terminal.show", terminal=create(daemon))
        return {"status.get": daemon.call("status.get"), "terminal.show": shown}
    finally:
        daemon.close()


@pytest.mark.parametrize(
    ("verb", "arguments", "is_old", "repeated"),
    [
        ("create", {}, False, True),
        ("send", {"terminal": "t", "text": "x"}, False, True),
        ("send", {"terminal": "t", "text": "x"}, True, False),
        ("close", {"terminal": "t"}, False, False),
    ],
)
async def test_a_change_is_repeated_only_under_one_id(
    answers, monkeypatch, verb, arguments, is_old, repeated
):
    status = answers["status.get"] | ({"capabilities": []} if is_old else {})
    with ScriptedHost(answers | {"status.get": status, f"terminal.{verb}": HANG_UP}) as host:
        for name, value in host.env.items():
            monkeypatch.setenv(name, value)
        reply = await toolbox.Toolbox(Options(20_000, 45_000)).call(f"terminal_{verb}", arguments, None)
    assert reply.result["error"]["code"] == "outcome_unknown" and "before you repeat" in reply.text
    ids = [one["params"].get("clientMutationId") for one in host.requests if one["method"].endswith(verb)]
    assert (len(ids) > 1 and len(set(ids)) == 1 and ids[0]) if repeated else ids == [None]


async def test_a_frozen_daemon_gives_an_error_in_time(daemon, monkeypatch):
    monkeypatch.setenv("ORCA_HOME", str(daemon.home))
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        reply = await toolbox.Toolbox(Options(20_000, 1)).call("terminal_create", {}, None)
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    assert reply.result["error"]["code"] == "runtime_unavailable" and "in time" in reply.text
