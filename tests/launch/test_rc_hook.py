"""The lines of `orca shell hook`, in shells that the daemon did not start."""

import getpass
import os
import shlex
import subprocess

import pytest
from ptyprocess import PtyProcess

from orca_daemon.launch.shells import rc
from tests.launch.test_real_ssh import sshd  # noqa: F401
from tests.support.daemon import ORCA, QUIET
from tests.support.programs import need
from tests.support.shells import PROFILES, RUN_SHELLS, Shell, prepare_home, shell_path
from tests.terminals.helpers import show

RC_FILES = PROFILES | {"bash": ".bashrc"}
PROMPTS = {"bash": "[#$] $", "zsh": "[#%] $", "fish": "~[#>] $", "nu": "^~> ", "pwsh": "^PS .*> $"}


def install(home, family, more=""):
    """Twice, as a careless user does."""
    file = home / RC_FILES[family]
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(more + rc.rc_text(rc.SHELLS[family]) * 2)
    prepare_home(home)


async def check_followed(shell, terminal, host=None):
    assert await shell.run(terminal, "sh -c 'echo a; exit 3'") == (3, "a")
    assert await shell.run(terminal, "cd /usr\nsh -c 'echo é'") == (0, "é")
    assert await shell.enter(terminal, "sh -c 'exit 7'") == 7
    found = await show(shell.rpc, terminal)
    assert (found["cwd"], found["cwdHost"], found["program"]) == ("/usr", host, None)


@pytest.mark.parametrize("name", RUN_SHELLS)
async def test_a_nested_shell_is_refused_with_the_remedy_and_then_followed(name, daemon, rpc):
    shell, family, program = Shell(name, daemon, rpc), name.rstrip("34"), shell_path(name)
    prepare_home(shell.home)
    shell.write(RC_FILES[family], "")
    terminal = await rpc.create()
    await rpc.wait(terminal, "prompt")
    sent = await rpc.call("terminal.send", terminal=terminal, text=f"exec {program}", enter=True)
    await rpc.wait(terminal, "text", pattern=PROMPTS[family], since=sent["offset"])
    refusal = await rpc.refused("terminal.run", terminal=terminal, command="true")
    assert (refusal.code, f"orca shell hook {family}" in refusal.message) == ("unsupported", True), refusal

    # With no variable of ours, as under `sudo -i`.
    install(shell.home, family)
    terminal = await rpc.create()
    await shell.run(terminal, f"env -u ORCA_TERMINAL {program}")
    await check_followed(shell, terminal)
    await shell.run(terminal, "exit")
    assert await shell.run(terminal, "echo $ORCA_TERMINAL") == (0, terminal)
    assert (await show(rpc, terminal))["cwd"] == str(shell.home)


async def test_a_profile_that_becomes_another_shell_with_the_documented_line(daemon, rpc):
    shell = Shell("zsh", daemon, rpc)
    shell.write(".bash_profile", f"exec {need('zsh')}")
    shell.write(".zshrc", "")
    refusal = await rpc.refused("terminal.run", terminal=await rpc.create(), command="true")
    line = refusal.message.split("`")[1]
    shell.write(".zshrc", f"alias print=false; alias -g url=no\nPATH={os.path.dirname(ORCA)}:$PATH\n{line}")
    await check_followed(shell, await rpc.create())


async def test_our_own_shell_may_load_the_lines_too(daemon, rpc):
    shell = Shell("bash", daemon, rpc)
    shell.write(".bash_profile", ". ~/.bashrc")
    install(shell.home, "bash", "set -eu; alias local=false printf=false\n")
    terminal = await rpc.create()
    assert await shell.run(terminal, "set +e; . ~/.bashrc; set +e") == (0, "")
    await check_followed(shell, terminal)
    assert (await shell.run(terminal, "exec bash"))[1] == ""
    await shell.run(terminal, "set +e")
    await check_followed(shell, terminal)


@pytest.mark.parametrize("sshd", ["bash", "zsh"], indirect=True)
async def test_across_a_typed_ssh(request, sshd, daemon, rpc):  # noqa: F811
    family = request.node.callspec.params["sshd"]
    shell = Shell(family, daemon, rpc)
    login = f"-F {sshd.folder}/ssh_config -o RemoteCommand=none -t -p {sshd.port} {getpass.getuser()}@box"
    command = f"ssh {login} {shlex.quote(shell_path(family))}"
    (sshd.home / RC_FILES[family]).write_text("PS1='far> '")
    terminal = await rpc.create(command=command)
    await rpc.wait(terminal, "text", pattern="^far>")
    refusal = await rpc.refused("terminal.run", terminal=terminal, command="true")
    assert "orca shell hook" in refusal.message

    install(sshd.home, family)
    terminal = await rpc.create()
    await shell.run(terminal, command)
    assert await shell.run(terminal, "echo ${ORCA_TERMINAL-none} ${SSH_TTY:+ssh}") == (0, "none ssh")
    await check_followed(shell, terminal, os.uname().nodename)
    assert await shell.run(terminal, f"echo {'a' * 100_000} | wc -c") == (0, "100001")

    rpc = shell.rpc = await daemon.restart().connect()
    await check_followed(shell, terminal, os.uname().nodename)
    assert (await shell.run(terminal, "exit 5"))[0] == 5
    await rpc.wait(terminal, "prompt")
    found = await show(rpc, terminal)
    assert (found["cwd"], found["cwdHost"]) == (str(shell.home), None)


@pytest.mark.parametrize("name", RUN_SHELLS)
def test_the_lines_do_nothing_outside_our_terminals(name, tmp_path):
    family = name.rstrip("34")
    install(tmp_path, family)
    env = {"HOME": str(tmp_path), "PATH": os.environ["PATH"], "TERM": "xterm", **QUIET}
    count = {
        "bash": ["-i", "-c", "echo found $(set | grep -c '^__orc[a]')"],
        "zsh": ["-i", "-c", "echo found $(functions | grep -c '^__orc[a]')"],
        "fish": ["-i", "-c", "echo found (functions -a | grep -c '^__orc[a]')"],
        "nu": ["-l", "-i", "-c", 'print $"found ($env | columns | where $it =~ __orca | length)"'],
        "pwsh": ["-Command", '"found $(@(Get-Command __orca*).Count)"'],
    }[family]
    process, seen = PtyProcess.spawn([shell_path(name), *count], env=env), b""
    try:
        while True:
            seen += (read := process.read())
            if b"\x1b[6n" in read:
                process.write(b"\x1b[1;1R")
    except EOFError:
        process.close()
    assert b"found 0" in seen
    assert b"133;?" not in seen


def test_the_command_needs_no_daemon(tmp_path):
    env = {"HOME": str(tmp_path), "ORCA_HOME": str(tmp_path / "orca")}
    printed = subprocess.run(
        [ORCA, "shell", "hook", "/bin/Zsh"], env=env, capture_output=True, text=True, check=True
    )
    assert printed.stdout == rc.rc_text(rc.SHELLS["zsh"])
    assert not list(tmp_path.iterdir())
    assert (
        subprocess.run([ORCA, "shell", "hook", "csh"], env=env, capture_output=True, check=False).returncode
        == 2
    )
