import asyncio
import gc
import inspect
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

import orca_client
from orca_client import AsyncClient, Client, LinkChanged, OrcaError
from orca_client._async import CreateOptions
from orca_daemon.protocol.catalog import METHODS
from orca_daemon.protocol.versions import SHELL_SELECTION
from tests.support.rpc import DEADLINE
from tests.support.scripted_host import HANG_UP, ScriptedHost

ON_THE_STREAM = {"terminal.ack", "terminal.viewport", "terminal.unsubscribe", "terminal.look"}
FOR_BROWSERS = {"host.subscribe", "push.show", "push.subscribe", "push.unsubscribe", "notify.test"}


def code_of(call, *arguments, **keywords):
    with pytest.raises(OrcaError) as caught:
        call(*arguments, **keywords)
    return caught.value.code


@pytest.mark.parametrize("kind", [AsyncClient, Client])
def test_every_method_and_parameter_of_the_protocol_is_offered(kind):
    for name in METHODS.keys() - ON_THE_STREAM - FOR_BROWSERS:
        offered = inspect.signature(getattr(kind, name.replace(".", "_"))).parameters
        offered = CreateOptions.__annotations__ if name == "terminal.create" else offered
        wanted = {field.name for field in msgspec.structs.fields(METHODS[name].params)}
        assert wanted - offered.keys() <= {"caller", "dry_run", "encoding", "subscription"}, name


def test_everything_exported_exists():
    assert all(getattr(orca_client, name).__name__ == name for name in orca_client.__all__)


def test_a_terminals_whole_life(blocking, tmp_path):
    handle = blocking.terminal_create(title="t", cwd=tmp_path, env={"A": "é"}).terminal.handle
    ran = blocking.terminal_run("t", "echo $A $PWD; false")
    assert (ran.exit_code, ran.output.strip()) == (1, f"é {tmp_path}")
    sent = blocking.terminal_send("t", "echo $((6*7)); cat", enter=True)
    assert blocking.terminal_wait("t", "text", pattern=r"^4\d$", since=sent.offset).match == "42"
    assert "42" in blocking.terminal_read("t").lines
    assert blocking.terminal_read("t", limit=0).lines == []
    assert blocking.terminal_resize("t", 50, 10).terminal.cols == blocking.terminal_snapshot("t").cols == 50
    assert blocking.terminal_rename("t", None).terminal.title is None
    blocking.terminal_signal(handle, signal.SIGKILL)
    assert blocking.terminal_show(handle).terminal.created_at.tzinfo
    blocking.terminal_close(handle)
    assert blocking.terminal_list().terminals == []


def test_the_hosts_methods(blocking, daemon, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert blocking.status_get().pid == daemon.ready["pid"]
    assert blocking.terminal_plan().plan.cwd == os.getcwd()
    assert blocking.project_add("p", ".").project == blocking.project_list().projects[0]
    assert blocking.project_remove("p").project.path == os.getcwd()
    assert blocking.settings_set("terminal.promptMarks", False).settings["terminal"]["promptMarks"] is False
    blocking.settings_set("terminal.promptMarks", None)
    assert blocking.settings_get().settings["terminal"]["promptMarks"] is True
    assert any(shell.default for shell in blocking.shell_list().shells)
    assert "openrpc" in blocking.rpc_discover()
    assert blocking.device_list().devices == blocking.environment_list().environments == []
    assert blocking.daemon_stop().running_terminals == 0


def test_errors_carry_their_code_and_leave_the_connection_usable(blocking):
    with pytest.raises(OrcaError) as caught:
        blocking.terminal_create(shell="cmd")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.data["reason"]) == ("shell_refused", "platform")
    assert code_of(blocking.terminal_show, "missing") == "terminal_not_found"
    assert code_of(blocking.terminal_create, colums=3) == "invalid_argument"
    assert code_of(blocking.terminal_create, argv="ls -l") == "invalid_argument"
    assert code_of(blocking.terminal_send, "t", b"bytes") == "invalid_argument"
    assert code_of(blocking.terminal_send, "t", "x" * 2**25) == "limit_exceeded"
    assert blocking.terminal_list().terminals == []
    blocking.close()
    assert code_of(blocking.status_get) == "runtime_unavailable"


async def test_a_slow_call_holds_up_no_other_and_input_keeps_its_order(daemon):
    handle = daemon.call("terminal.create", command="echo READY; head -n1 | tr -d , ")["terminal"]["handle"]
    daemon.call("terminal.wait", terminal=handle, for_="text", pattern="^READY")
    async with AsyncClient(daemon.url, daemon.token) as client:
        waiting = client.terminal_wait(handle, "text", pattern="^" + "".join(map(str, range(40))) + "$")
        sends = [client.terminal_send(handle, f"{n},", enter=n == 39) for n in range(40)]
        assert (await asyncio.gather(waiting, *sends))[0].satisfied


async def test_a_call_cut_by_a_crash_is_unknown_and_the_next_finds_the_new_daemon(daemon):
    async with AsyncClient(home=daemon.home, autostart=False, outage_seconds=0) as client:
        handle = (await client.terminal_create()).terminal.handle
        running = asyncio.create_task(client.terminal_run(handle, "echo ONCE; cat"))
        await client.terminal_wait(handle, "text", pattern="^ONCE")
        daemon.stop(signal.SIGKILL)
        for call, code in ((running, "outcome_unknown"), (client.status_get(), "runtime_unavailable")):
            with pytest.raises(OrcaError) as caught:
                await call
            assert caught.value.code == code
        daemon.start()
        assert (await client.terminal_read(handle)).lines.count("ONCE") == 1


@pytest.mark.parametrize(
    ("status", "shell", "code", "sent"),
    [
        ({"capabilities": []}, "cmd", "incompatible_runtime", ["status.get"]),
        (HANG_UP, "cmd", "runtime_unavailable", ["status.get"]),
        ({"capabilities": [SHELL_SELECTION]}, "/bin/sh", "invalid_argument", []),
        ({"capabilities": [SHELL_SELECTION]}, "cmd", "outcome_unknown", ["status.get", "terminal.create"]),
    ],
)
def test_the_shell_gate(status, shell, code, sent):
    with (
        ScriptedHost({"status.get": status, "terminal.create": HANG_UP}) as host,
        Client(host.url, "t") as client,
    ):
        assert code_of(client.terminal_create, shell=shell) == code
        assert code_of(client.call, "terminal.create", {"shell": shell}) == code
    assert host.methods == sent * 2
    assert not any("cwd" in request["params"] for request in host.requests)


def test_a_newer_hosts_fields_and_values_are_tolerated():
    answer = {"satisfied": False, "reason": "invented", "novelty": 1}
    with ScriptedHost({"terminal.wait": answer}) as host, Client(host.url, "t") as client:
        assert client.terminal_wait("t", "exit").reason == "invented"


def test_a_wrong_token_or_certificate_is_refused(far, caller, cable):
    with Client(far.url, "wrong") as client:
        assert code_of(client.status_get) == "unauthorized"
    for fingerprint, cause in (("00" * 32, "pinned fingerprint"), (None, "certificate verify failed")):
        with (
            Client(f"https://{cable.address}", "t", fingerprint=fingerprint) as client,
            pytest.raises(OrcaError, match=cause),
        ):
            client.status_get()
    with Client(environment="far", home=caller.home) as client:
        assert client.status_get().scope == "control"
        assert code_of(client.pairing_create) == "forbidden"


def test_the_first_call_starts_a_daemon_but_a_stopped_one_stays_stopped(caller, monkeypatch):
    monkeypatch.setenv("HOME", caller.env["HOME"])
    with Client(home=caller.home, autostart=False) as client:
        assert code_of(client.status_get) == "runtime_unavailable"
    with Client(home=caller.home) as client:
        assert client.status_get().log_path.startswith(str(caller.home))
        with client.events_subscribe() as events:
            caller.cli("stop")
            assert events.receive(DEADLINE) == LinkChanged(connected=False)
        assert code_of(client.status_get) == "runtime_unavailable"


def test_threads_share_a_client_and_a_forgotten_one_leaves_no_thread(daemon):
    before = set(threading.enumerate())
    client = Client(home=daemon.home, autostart=False)
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda each: each.status_get().pid, [client] * 64))) == 1
    del client
    gc.collect()
    assert set(threading.enumerate()) <= before
