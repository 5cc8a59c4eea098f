"""`orca doctor`, on a sound home and on homes with one thing broken."""

import json
import signal
import socket
import sys

import pytest

from orca_daemon.protocol.local.home import Home
from orca_daemon.protocol.local.keepers import find_keepers
from tests.support import cli
from tests.support.programs import linux_only
from tests.support.transports import LISTEN


def examine(daemon, *arguments, **options):
    """All findings, and the faults less the UI's: a checkout may not have built it."""
    done = daemon.cli("--json", "doctor", *arguments, **options)
    result = json.loads(done.stdout)["result"]
    faults = [finding for finding in result["findings"] if finding["status"] == "fault"]
    assert (done.returncode, result["faults"]) == (int(bool(faults)), len(faults))
    assert all(fault["remedy"] for fault in faults)
    return result["findings"], [fault for fault in faults if fault["check"] != "ui"]


def test_a_sound_home_has_no_fault_and_is_left_as_it_was(daemon):
    (daemon.user_home / ".bashrc").write_text("alias l=ls\n")
    findings, faults = examine(daemon)
    assert faults == []
    assert {finding["check"] for finding in findings} == {
        *("install", "keeper", "daemon", "shell", "agents", "ui", "listener")
    }
    assert daemon.call("terminal.list")["terminals"] == []
    assert "orca shell hook bash >> ~/.bashrc" in daemon.cli("doctor").stdout
    (daemon.user_home / ".bashrc").write_text(cli.text(daemon, "shell", "hook", "bash"))
    assert "orca shell hook" not in daemon.cli("doctor").stdout


@pytest.mark.parametrize(
    ("profile", "told"),
    [
        pytest.param("exec script -qc cat /dev/null", "handed the terminal to script", marks=linux_only),
        ("exec bash --norc", "orca shell hook bash"),
        ("exit 3", "It has ended"),
        ("echo() { printf '\\033[1mnoise'; }", "gave 'noise'"),
    ],
)
def test_a_profile_that_gets_in_the_way(daemon, profile, told):
    (daemon.user_home / ".bash_profile").write_text(profile + "\n")
    [fault] = examine(daemon)[1]
    assert told in fault["message"]
    assert daemon.call("terminal.list")["terminals"] == []


def test_a_missing_shell_and_a_broken_settings_file(daemon):
    (daemon.home / "config.toml").write_text('[terminal]\nshell = "/no/such/zsh"\n')
    assert "/no/such/zsh" in examine(daemon)[1][-1]["message"]
    (daemon.home / "config.toml").write_text("[terminal\n")
    assert "config.toml" in examine(daemon)[1][0]["message"]


def test_an_agent_that_the_login_shell_does_not_find(daemon):
    agent = daemon.user_home / ".bun/bin/codex"
    agent.parent.mkdir(parents=True)
    agent.write_text("#!/bin/sh\n")
    agent.chmod(0o755)
    [fault] = examine(daemon)[1]
    assert (fault["check"], fault["remedy"].split()[1]) == ("agents", str(agent.parent))
    (daemon.user_home / ".bash_profile").write_text(f"PATH={agent.parent}:$PATH\n")
    findings, faults = examine(daemon)
    assert (faults, f"codex: {agent}" in [finding["message"] for finding in findings]) == ([], True)


def test_a_suspended_keeper(daemon):
    cli.create(daemon)
    [(keeper, _)] = find_keepers(Home(daemon.home).socket_path("keeper"))
    keeper.send_signal(signal.SIGSTOP)
    try:
        assert f"kill -CONT {keeper.pid}" in examine(daemon)[1][0]["remedy"]
    finally:
        keeper.send_signal(signal.SIGCONT)


def test_a_listener_whose_address_leads_nowhere(new_daemon):
    daemon = new_daemon().start(*LISTEN)
    assert "Only this machine" in examine(daemon)[0][-1]["message"]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"https://127.0.0.1:{closed.getsockname()[1]}"
        daemon.call("settings.set", key="server.pairingAddress", value=address)
        [fault] = examine(daemon)[1]
    assert (fault["check"], address in fault["message"]) == ("listener", True)


def test_an_installation_with_no_ui(new_daemon):
    program = "import sys, orca_cli, orca_daemon.server.ui as m; m._PAGE /= 'gone'; sys.exit(orca_cli.main())"
    daemon = new_daemon().start(launcher=(sys.executable, "-c", program))
    [fault] = [finding for finding in examine(daemon)[0] if finding["status"] == "fault"]
    assert (fault["check"], "Node.js" in fault["remedy"]) == ("ui", True)


def test_another_host_up_and_down(daemon, new_daemon):
    far = new_daemon().start(*LISTEN)
    cli.pair(far, daemon)
    findings, faults = examine(daemon, "--environment", "far")
    assert (faults, "keeper" in [finding["check"] for finding in findings]) == ([], False)
    far.stop()
    [fault] = examine(daemon, "--environment", "far")[1]
    assert (fault["check"], "that machine" in fault["remedy"]) == ("daemon", True)


def test_a_daemon_that_cannot_start(new_daemon):
    daemon = new_daemon()
    (daemon.user_home / "file").touch()
    [fault] = examine(daemon, env={"ORCA_HOME": str(daemon.user_home / "file/home")})[1]
    assert (fault["check"], "file/home" in fault["message"]) == ("daemon", True)
