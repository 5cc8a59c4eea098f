"""No service manager runs here: scripts stand in for them, and `systemd-analyze` reads the unit."""

import os
import plistlib
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from orca_cli.units import Daemon, launchd_agent, systemd_unit
from orca_daemon.protocol.errors import OrcaError
from tests.support.cli import failure, result, text
from tests.support.programs import need

AWKWARD = "/tmp/a b/100%h/$HOME/${X}/\"q\"/'s'/\\n/é;\n[Service]"

# Starts the unit's command with the unit's environment, and stops it as KillMode=process does.
SYSTEMCTL = """
import os, pathlib, re, subprocess, sys, psutil
folder = pathlib.Path.home()
verb, name = sys.argv[2], sys.argv[-1]
print(*sys.argv[1:], file=open(folder / "calls", "a"))
if (folder / "broken").exists():
    sys.exit("Failed to connect to bus")
pid = folder / "pid"
if verb == "start":
    unit = (folder / ".config/systemd/user" / name).read_text()
    command = re.findall('"(.*?)"', re.search("ExecStart=.*", unit)[0])
    env = dict(re.findall('Environment="(.*?)=(.*)"', unit), HOME=str(folder))
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    pid.write_text(str(subprocess.Popen(command, env=env, **quiet).pid))
elif verb == "disable" and pid.exists() and psutil.pid_exists(int(pid.read_text())):
    process = psutil.Process(int(pid.read_text()))
    process.terminate()
    psutil.wait_procs([process], 5)
elif verb == "is-active":
    sys.exit(psutil.Process(int(pid.read_text())).status() == "zombie")
"""

# `gui` exists only with a desktop, each domain takes one type of session, and a job lingers after `bootout`.
LAUNCHCTL = """
import contextlib, os, pathlib, plistlib, subprocess, sys, psutil
folder = pathlib.Path.home()
verb, (domain, _, *name) = sys.argv[1], sys.argv[2].split("/")
job, leaving = folder / f"{domain}.job", folder / "leaving"
if domain == "gui" and not (folder / "desktop").exists():
    sys.exit("125: Domain does not support specified action")
if name and not job.exists():
    sys.exit("113: Could not find specified service")
running = []
with contextlib.suppress(psutil.NoSuchProcess):
    if name and (process := psutil.Process(int(job.read_text()))).status() != "zombie":
        running = [process]
if verb == "bootstrap":
    agent = plistlib.loads(pathlib.Path(sys.argv[3]).read_bytes())
    session = {"gui": "Aqua", "user": "Background"}[domain]
    if job.exists() or agent.get("LimitLoadToSessionType", "Aqua") != session:
        sys.exit("5: Input/output error")
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    env = dict(agent["EnvironmentVariables"], HOME=str(folder))
    job.write_text(str(subprocess.Popen(agent["ProgramArguments"], env=env, **quiet).pid))
    (folder / "agent").write_text(sys.argv[3])
elif verb == "kickstart" and not running:
    job.unlink()
    os.execv(sys.argv[0], [sys.argv[0], "bootstrap", f"{domain}/0", (folder / "agent").read_text()])
elif verb == "bootout":
    leaving.write_text("..")
elif name and leaving.exists():
    leaving.write_text(leaving.read_text()[1:])
    if not leaving.read_text():
        for process in running:
            process.terminate()
            psutil.wait_procs([process], 5)
        job.unlink()
        leaving.unlink()
"""
AS_ON_A_MAC = """
import sys, types, orca_cli, orca_cli.verbs.service as service
service.sys = types.SimpleNamespace(platform="darwin")
sys.exit(orca_cli.main())
"""


@pytest.fixture
def managed(caller, tmp_path):
    if sys.platform != "linux":
        pytest.skip("the stand-in is for systemd")
    return with_stand_in(caller, tmp_path / "bin" / "systemctl", SYSTEMCTL)


def with_stand_in(caller, script, source):
    script.parent.mkdir()
    script.write_text(f"#!{sys.executable}{source}")
    script.chmod(0o700)
    caller.env["PATH"] = f"{script.parent}:{caller.env['PATH']}"
    return caller


def test_a_service_takes_the_terminals_over_and_is_the_only_way_to_start(managed):
    shell = psutil.Process(managed.start().call("terminal.create")["terminal"]["pid"])
    assert result(managed, "service", "show")["installed"] is False
    installed = result(managed, "service", "install", "--port", 0)
    unit = Path(installed["path"])
    assert "\nKillMode=process\n" in unit.read_text() and installed["warnings"] == []
    assert result(managed, "service", "show")["active"] is True
    assert unit.read_text() in text(managed, "service", "show")

    text(managed, "stop")
    (managed.user_home / "broken").touch()
    refusal = failure(managed, "terminal", "list")
    assert refusal["code"] == "runtime_unavailable" and "orca service remove" in refusal["message"]
    assert not managed.running("serve")
    (managed.user_home / "broken").unlink()
    status = result(managed, "status")
    assert (status["pid"], status["runningTerminals"]) == (int((managed.user_home / "pid").read_text()), 1)

    assert result(managed, "service", "remove")["removed"] is True
    assert not unit.exists() and shell.is_running()
    assert result(managed, "status")["pid"] != status["pid"]


def test_a_failed_install_leaves_nothing_and_disturbs_nothing(managed):
    managed.start()
    (managed.user_home / "broken").touch()
    assert "Failed to connect to bus" in failure(managed, "service", "install")["message"]
    assert list(managed.user_home.rglob("*.service")) == []
    assert result(managed, "status")["pid"] == managed.ready["pid"]


def test_systemd_reads_back_every_word_exactly(tmp_path):
    program = tmp_path / "a b%i$x é" / "python"
    program.parent.mkdir()
    program.symlink_to(sys.executable)
    unit = systemd_unit(Daemon([str(program), "--listen=$A%h", ";"], {"ORCA_HOME": AWKWARD}, ""), "")
    (tmp_path / unit.name).write_text(unit.text)
    # At this log level it prints the unit as it understood it. It loads files only and contacts no manager.
    done = subprocess.run(
        [need("systemd-analyze"), "verify", "--man=no", tmp_path / unit.name],
        env={"PATH": os.environ["PATH"], "SYSTEMD_LOG_LEVEL": "debug", "LANG": "C.UTF-8"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and f"{unit.name}:" not in "".join(
        line for line in done.stderr.splitlines() if line.startswith(str(tmp_path))
    ), done.stderr[-2000:]
    assert f"Environment: ORCA_HOME={AWKWARD}\n" in done.stdout
    assert "KillMode: process" in done.stdout
    assert '"--listen=\\$\\$A%h" ";"' in done.stdout  # `$$` becomes `$` as the command starts


def test_a_program_that_systemd_cannot_name_is_refused():
    with pytest.raises(OrcaError, match="another folder"):
        systemd_unit(Daemon(["/it's/python"], {}, ""), "")


def test_a_launchd_agent_keeps_every_word_and_spares_the_keeper():
    daemon = Daemon(["/a <b>&/python", "serve"], {"ORCA_HOME": AWKWARD}, "/log")
    unit = launchd_agent(daemon, "/Users/me", 501, desktop=True)
    agent = plistlib.loads(unit.text.encode())
    assert (agent["ProgramArguments"], agent["EnvironmentVariables"]) == daemon[:2]
    assert agent["AbandonProcessGroup"] and agent["KeepAlive"] == {"SuccessfulExit": False}
    assert unit.path == f"/Users/me/Library/LaunchAgents/{agent['Label']}.plist"
    assert unit.name != launchd_agent(daemon._replace(environ={}), "/Users/me", 501, desktop=True).name


def test_launchd_is_used_with_or_without_a_desktop_and_is_waited_for(caller, tmp_path):
    home = with_stand_in(caller, tmp_path / "bin" / "launchctl", LAUNCHCTL).user_home

    def service(*words):
        command = [sys.executable, "-c", AS_ON_A_MAC, "service", *words]
        subprocess.run(command, env=caller.env, check=True)
        return [job.stem for job in home.glob("*.job")]

    assert service("install", "--port", "0") == ["user"]
    text(caller, "stop")
    (home / "user.job").unlink()  # a reboot, and then a login over SSH
    assert result(caller, "status")["pid"] == int((home / "user.job").read_text())
    (home / "desktop").touch()
    assert service("install", "--port", "0") == ["gui"]
    assert service("remove") == []
