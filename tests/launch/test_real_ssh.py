"""SSH projects, against a real sshd on loopback."""

import getpass
import os
import socket
import subprocess

import pytest

from tests.support.daemon import QUIET
from tests.support.programs import need
from tests.support.shells import prepare_home, shell_path

AWKWARD = 'it\'s "a" $b `c` \\d %s !e\n\t\x15\x1b“é” ‘f’; *'


class Sshd:
    """Lets this user in with a key of its own, and hands the command to `login_shell` as sshd would."""

    def __init__(self, folder, login_shell):
        self.folder, self.home = folder, folder / "remote"
        prepare_home(self.home)
        for key in ("host_key", "user_key"):
            subprocess.run(
                [need("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True
            )
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        if os.getuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)  # root's sshd will not start without it
        variables = " ".join(f"{k}={v}" for k, v in {"HOME": self.home, "LANG": "C.UTF-8", **QUIET}.items())
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {folder}/host_key\nPidFile none\n"
            f"AuthorizedKeysFile {folder}/user_key.pub\nStrictModes no\nPasswordAuthentication no\n"
            f"PermitUserRC no\nSetEnv {variables}\n"
            f'ForceCommand cd && SHELL={login_shell} exec {login_shell} -c "$SSH_ORIGINAL_COMMAND"\n'
        )
        (folder / "known_hosts").write_text(
            f"[127.0.0.1]:{self.port} {(folder / 'host_key.pub').read_text()}"
        )
        (folder / "ssh_config").write_text(
            f"Host box\nHostName 127.0.0.1\nIdentityFile {folder}/user_key\nIdentitiesOnly yes\n"
            f"UserKnownHostsFile {folder}/known_hosts\nRemoteCommand false\n"
        )
        command = [need("sshd"), "-D", "-e", "-f", folder / "sshd_config"]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        assert "Server listening" in (line := self.process.stderr.readline()), line

    async def add(self, rpc, path):
        runtime = {"kind": "ssh", "host": "box", "user": getpass.getuser(), "port": self.port}
        runtime["configFile"] = str(self.folder / "ssh_config")
        await rpc.call("project.add", name="far", path=str(path), runtime=runtime)


@pytest.fixture
def sshd(request, tmp_path_factory):
    server = Sshd(tmp_path_factory.mktemp("ssh"), shell_path(getattr(request, "param", "bash")))
    with server.process:
        yield server
        server.process.terminate()


async def lines(rpc, terminal):
    return [line for line in (await rpc.call("terminal.read", terminal=terminal))["lines"] if line.strip()]


@pytest.mark.parametrize("sshd", ["bash", "zsh", "dash", "ksh", "fish4", "nu", "pwsh"], indirect=True)
async def test_folder_env_argv_and_command_arrive_exactly(sshd, rpc, recorder):
    folder = sshd.home / "it's $a “b”"
    folder.mkdir()
    await sshd.add(rpc, folder)
    words = [AWKWARD, "", "--", "-a", "a b " * 20_000]

    terminal = await rpc.create(project="far", argv=recorder.argv(*words), env={"A": AWKWARD})
    found = await recorder.result(rpc, terminal)
    assert (found["argv"], found["cwd"], found["env"]["A"]) == (words, str(folder), AWKWARD)
    assert (found["env"]["ORCA_TERMINAL"], "SSH_CONNECTION" in found["env"]) == (terminal, True)
    assert not [name for name in found["env"] if "__orca" in name]

    stays = await rpc.create(project="far", command="cd /usr\nsh -c 'echo first'")
    await rpc.wait(stays, "text", pattern="^first")
    await rpc.wait(stays, "idle", idleMs=1500)
    await rpc.call("terminal.send", terminal=stays, text="sh -c 'echo in $PWD'", enter=True)
    await rpc.wait(stays, "text", pattern="in /usr")

    for params in (
        {"argv": ["sh", "-c", "echo last; exit 7"]},
        {"command": "sh -c 'echo last; exit 7' # note"},
    ):
        ends = await rpc.create(project="far", exitWithCommand=True, **params)
        assert (await rpc.wait(ends, "exit"))["exitCode"] == 7
        assert (await lines(rpc, ends))[-1] == "last"


async def test_a_plain_terminal_is_the_login_shell_in_the_projects_folder(sshd, rpc):
    (sshd.home / "app" / "src").mkdir(parents=True)
    (sshd.home / ".bash_profile").write_text("PS1='far:\\w> '\n")
    await sshd.add(rpc, "~/app")
    terminal = await rpc.create(project="far", cwd="src")
    await rpc.wait(terminal, "text", pattern="^far:~/app/src>")
    assert (await rpc.refused("terminal.run", terminal=terminal, command="true")).code == "unsupported"
    await rpc.call("terminal.send", terminal=terminal, text="true\r~.\rexit 5\r")  # `~.` would hang up
    assert (await rpc.wait(terminal, "exit"))["exitCode"] == 5


async def test_a_missing_folder_fails_and_runs_nothing(sshd, rpc):
    await sshd.add(rpc, sshd.home / "gone")
    terminal = await rpc.create(project="far", argv=["touch", str(sshd.home / "ran")])
    assert (await rpc.wait(terminal, "exit"))["exitCode"] in (1, 2)
    assert "gone" in "".join(await lines(rpc, terminal))
    assert not (sshd.home / "ran").exists()


async def test_the_host_key_question_is_left_to_the_user(sshd, rpc, recorder):
    (sshd.folder / "known_hosts").write_text("")
    await sshd.add(rpc, sshd.home)
    terminal = await rpc.create(project="far", argv=recorder.argv("a"))
    await rpc.wait(terminal, "text", pattern="continue connecting")
    await rpc.wait(terminal, "idle")
    await rpc.call("terminal.send", terminal=terminal, text="yes", enter=True)
    assert (await recorder.result(rpc, terminal))["argv"] == ["a"]


@pytest.mark.parametrize("sshd", ["bash", "ksh"], indirect=True)
async def test_a_job_from_the_remote_profile_changes_nothing(rpc, sshd):
    (sshd.home / ".profile").write_text("sleep 2 >/dev/null 2>&1 &\n")
    await sshd.add(rpc, "~")
    for params in ({"argv": ["sh", "-c", "test -t 0 && exit 7"]}, {"command": "exit 7"}):
        terminal = await rpc.create(project="far", **params, exitWithCommand=True)
        assert (await rpc.wait(terminal, "exit"))["exitCode"] == 7
    terminal = await rpc.create(project="far", command="echo ran")
    await rpc.wait(terminal, "text", pattern="^ran")
    await rpc.call("terminal.send", terminal=terminal, text="echo $((6 * 7))x", enter=True)
    await rpc.wait(terminal, "text", pattern="42x")


async def test_a_restart_connects_again_and_spares_the_scrollback(sshd, rpc):
    await sshd.add(rpc, sshd.home)
    argv = ["sh", "-c", 'echo . >> runs; echo "run $(wc -l < runs) $A"']
    terminal = await rpc.create(project="far", argv=argv, env={"A": "it's"}, exitWithCommand=True)
    await rpc.wait(terminal, "exit")
    await rpc.call("terminal.restart", terminal=terminal)
    await rpc.wait(terminal, "exit")
    assert await lines(rpc, terminal) == ["run 1 it's", "run 2 it's"]
