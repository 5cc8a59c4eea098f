import contextlib
import json
import os
import signal
import socket
import subprocess

import filelock
import psutil
import pytest

from orca_daemon.protocol.wire import DEFAULT_PORT
from tests.support.cable import Cable
from tests.support.cli import create, failure, result, text, wait
from tests.support.daemon import ORCA
from tests.support.rpc import DEADLINE


def test_ten_racing_calls_start_one_daemon(caller):
    command = [ORCA, "terminal", "create", "--json"]
    calls = [subprocess.Popen(command, env=caller.env, stdout=subprocess.PIPE) for _ in range(10)]
    handles = {
        json.loads(call.communicate(timeout=DEADLINE)[0])["result"]["terminal"]["handle"] for call in calls
    }
    assert {terminal["handle"] for terminal in result(caller, "terminal", "list")["terminals"]} == handles
    assert len(handles) == 10
    assert len(caller.running("serve")) == 1


def test_the_daemon_holds_nothing_of_its_callers(caller, tmp_path):
    (tmp_path / "json.py").write_text("raise SystemExit('a file in the folder was imported')")
    theirs = {"TERM": "screen", "TMUX": "x", "STY": "x", "ORCA_TERMINAL": "x"}
    relative = {"ORCA_HOME": os.path.relpath(caller.home, tmp_path)}
    reader, writer = os.pipe()
    pid = result(caller, "status", env=theirs | relative, cwd=tmp_path, pass_fds=[writer])["pid"]
    os.close(writer)
    with open(reader) as pipe:
        assert pipe.read() == ""
    process = psutil.Process(pid)
    assert not theirs.keys() & process.environ().keys()
    assert (process.cwd(), os.getsid(pid)) == ("/", pid)
    assert result(caller, "status")["pid"] == pid


def test_a_taken_port_is_avoided(caller):
    with socket.socket() as squatter:
        with contextlib.suppress(OSError):  # then somebody else has it, which does as well
            squatter.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            squatter.bind(("127.0.0.1", DEFAULT_PORT))
            squatter.listen()
        assert result(caller, "terminal", "list") == {"terminals": []}


def test_serve_names_what_keeps_it_from_starting(daemon, caller):
    port = daemon.url.rpartition(":")[2]
    assert port in failure(caller, "serve", "--port", port)["message"]
    assert "already running" in failure(daemon, "serve", "--port", 0)["message"]


def test_a_broken_config_is_shown_with_its_cause(caller):
    caller.configure("[limits]\nringBytes = 'large'\n")
    done = caller.cli("terminal", "list")
    assert done.returncode == 1
    assert "config.toml" in done.stderr and "ringBytes" in done.stderr


@pytest.mark.parametrize("runtime", [None, "", "[]"])
def test_a_crash_is_recovered_from_by_the_next_verb(daemon, runtime):
    handle = create(daemon)
    daemon.stop(signal.SIGKILL)
    if runtime is not None:
        (daemon.home / "runtime.json").write_text(runtime)
    assert result(daemon, "terminal", "show", handle)["terminal"]["status"] == "running"


def test_stop_never_starts_a_daemon(caller):
    assert text(caller, "stop") == "No daemon is running.\n"
    assert result(caller, "stop", "--close-terminals")["wasRunning"] is False
    assert not caller.home.exists()


def test_stop_does_not_return_while_a_daemon_that_takes_no_calls_holds_the_home(caller):
    caller.configure("")
    with filelock.FileLock(caller.home / "daemon.lock"):
        stopping = subprocess.Popen([ORCA, "stop"], env=caller.env, stdout=subprocess.DEVNULL)
        with pytest.raises(subprocess.TimeoutExpired):
            stopping.wait(1.5)
    assert stopping.wait(DEADLINE) == 0


def test_stop_returns_when_the_daemon_is_gone_and_then_can_end_what_the_keeper_holds(daemon):
    shells = [psutil.Process(daemon.call("terminal.create")["terminal"]["pid"]) for _ in range(2)]
    assert "2 terminals live on" in text(daemon, "stop")
    assert daemon.process.poll() == 0
    assert "live on" in text(daemon, "stop")
    assert not daemon.running("serve") and all(shell.is_running() for shell in shells)
    assert result(daemon, "stop", "--close-terminals")["closedTerminals"] == 2
    assert not daemon.running("serve") and not any(shell.is_running() for shell in shells)


def test_a_broken_config_does_not_keep_the_keepers_terminals_alive(daemon):
    terminal = daemon.call("terminal.create")["terminal"]
    shell = psutil.Process(terminal["pid"])
    text(daemon, "stop")
    daemon.configure("[broken")
    assert text(daemon, "stop", "--close-terminals") == "No daemon is running. Closed 1 terminal.\n"
    assert not shell.is_running()
    assert not list(daemon.home.rglob(f"*{terminal['handle']}*"))
    assert not psutil.wait_procs(daemon.processes(), DEADLINE)[1]


def test_a_script_can_close_the_terminal_that_it_runs_in_along_with_the_rest(daemon):
    stubborn = create(daemon, argv=["sh", "-c", "trap '' HUP TERM; echo READY; sleep 600"])
    wait(daemon, stubborn, "text", pattern="^READY")
    script = create(daemon)
    daemon.call("terminal.send", terminal=script, text=f"{ORCA} stop; {ORCA} stop --close-terminals\r")
    assert not psutil.wait_procs(daemon.processes(), DEADLINE)[1]


def test_stop_returns_through_a_tunnel_that_outlives_the_daemon(daemon, caller):
    with Cable(daemon.url) as tunnel:
        env = {"ORCA_URL": f"http://{tunnel.address}", "ORCA_TOKEN": daemon.token}
        assert result(caller, "stop", env=env)["wasRunning"] is True
    assert daemon.process.wait(DEADLINE) == 0
