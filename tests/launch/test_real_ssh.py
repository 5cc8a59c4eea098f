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
        self.shell = os.path.basename(login_shell)
        self.temp = folder / "tmp"
        self.temp.mkdir()
        prepare_home(self.home)
        for key in ("host_key", "user_key"):
            subprocess.run(
                [need("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True
            )
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        if os.getuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)  # root's sshd will not start without it
        variables = " ".join(
            f"{k}={v}"
            for k, v in {"HOME": self.home, "TMPDIR": self.temp, "LANG": "C.UTF-8", **QUIET}.items()
        )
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
    if sshd.shell not in ("dash", "ksh"):  # those mark no prompt there, but take a line that is typed ahead
        await rpc.wait(stays, "prompt")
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
    assert (await rpc.wait(terminal, "blocked"))["program"]["name"] == "ssh"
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


async def run(rpc, terminal, command):
    result = await rpc.call("terminal.run", terminal=terminal, command=command, timeoutMs=30_000)
    assert result["completed"], (result, await rpc.screen(terminal))
    return result["exitCode"], result["output"].strip()


@pytest.mark.parametrize("sshd", ["bash", "zsh", "fish3", "fish4", "nu", "pwsh"], indirect=True)
async def test_run_with_statuses_and_the_folder_and_nothing_installed(sshd, rpc):
    await sshd.add(rpc, "~")
    terminal = await rpc.create(project="far")
    assert await run(rpc, terminal, "sh -c 'command -v orca; echo é; exit 3'") == (3, "é")
    assert await run(rpc, terminal, "cd /usr\nsh -c pwd") == (0, "/usr")
    await rpc.wait(terminal, "prompt")
    assert (await rpc.call("terminal.show", terminal=terminal))["terminal"]["cwd"] == "/usr"
    assert await run(rpc, terminal, "sh -c 'env | grep -E \"^(__orca|ENV=|ZDOTDIR=)\"'") == (1, "")
    assert not [path for path in sshd.temp.iterdir() if path.name.startswith("tmp.")]

    launched = await rpc.create(project="far", argv=["sh", "-c", "echo up; read a; exit 6"])
    await rpc.wait(launched, "text", pattern="^up")
    assert (await rpc.refused("terminal.run", terminal=launched, command="true")).code == "terminal_busy"
    await rpc.call("terminal.send", terminal=launched, enter=True)
    assert (await rpc.wait(launched, "prompt"))["exitCode"] == 6
    assert await run(rpc, launched, "echo after") == (0, "after")

    commanded = await rpc.create(project="far", command="sh -c 'exit 6'")
    assert (await rpc.wait(commanded, "prompt"))["exitCode"] == (None if sshd.shell in ("nu", "pwsh") else 6)
    assert await run(rpc, commanded, "echo after") == (0, "after")


@pytest.mark.parametrize(
    ("sshd", "params", "cause"),
    [
        ("dash", {}, "(dash) has no hook"),
        ("bash", {"env": {"TMPDIR": "/gone"}}, "mktemp"),
        ("bash", {"env": {"A": "a" * 125_000}}, "no room"),
    ],
    indirect=["sshd"],
)
async def test_a_far_shell_with_no_hook_works_and_refuses_run(sshd, rpc, params, cause):
    await sshd.add(rpc, "~")
    terminal = await rpc.create(project="far", **params)
    for method, more in (("run", {"command": "true"}), ("wait", {"for_": "prompt"})):
        error = await rpc.refused(f"terminal.{method}", terminal=terminal, **more)
        assert (error.code, cause in error.message) == ("unsupported", True), error.message
    await rpc.call("terminal.send", terminal=terminal, text="exit 5", enter=True)
    assert (await rpc.wait(terminal, "exit"))["exitCode"] == 5


@pytest.mark.parametrize("sshd", ["zsh"], indirect=True)
async def test_the_far_users_own_zdotdir_is_kept(sshd, rpc):
    (sshd.home / "z").mkdir()
    (sshd.home / "z/.zshrc").write_text("mine=yes\n")
    await sshd.add(rpc, "~")
    terminal = await rpc.create(project="far", env={"ZDOTDIR": str(sshd.home / "z")})
    assert await run(rpc, terminal, "echo $mine ${ZDOTDIR:t}") == (0, "yes z")


async def test_a_far_profile_that_hands_the_terminal_over_is_reported(sshd, rpc):
    (sshd.home / ".bash_profile").write_text("printf '\\033[?1049h'; exec cat\n")
    await sshd.add(rpc, "~")
    terminal = await rpc.create(project="far", argv=["true"])
    result = await rpc.call("terminal.wait", terminal=terminal, for_="prompt")
    assert (result["reason"], "another program" in result["warnings"][0]) == ("not_launched", True)
