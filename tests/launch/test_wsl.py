"""WSL projects. wsl.exe is a stand-in; the script that it is given, and the shells, are real."""

import subprocess
import sys

import pytest

from tests.support import stand_in_wsl
from tests.support.hosts import windows
from tests.support.shells import Shell, prepare_home, shell_path


@pytest.fixture
async def distro(new_daemon):
    daemon = new_daemon()
    prepare_home(daemon.user_home)
    daemon.start(launcher=(sys.executable, "-I", stand_in_wsl.__file__))
    yield Shell("wsl", daemon, await daemon.connect())
    await daemon.disconnect()


async def test_launch_run_and_folder_in_each_login_shell(distro, tmp_path):
    rpc = distro.rpc
    for name in ("bash", "zsh", "fish4"):
        env = {"SHELL": shell_path(name), "TMPDIR": str(tmp_path)}
        distro.write(".zshrc", "")
        terminal = await rpc.create(cwd="/usr", env=env, argv=["sh", "-c", "exit 6"])
        assert (await rpc.wait(terminal, "prompt"))["exitCode"] == 6
        assert await distro.run(terminal, "pwd; cd /etc; false") == (1, "/usr")
        await rpc.wait(terminal, "prompt")
        shown = (await rpc.call("terminal.show", terminal=terminal))["terminal"]
        assert (shown["shell"], shown["cwd"]) == ("wsl -d Ubuntu", "/etc")
    assert not list(tmp_path.glob("tmp.*"))

    terminal = await rpc.create(cwd="/usr", env={"SHELL": shell_path("dash")}, command="echo $((6 * 7))x")
    await rpc.wait(terminal, "text", pattern="^42x")
    assert (
        "(dash) has no hook" in (await rpc.refused("terminal.run", terminal=terminal, command="true")).message
    )


def test_the_hooks_fit_a_windows_command_line():
    argv = windows().plan("wsl").argv
    assert len(subprocess.list2cmdline(argv)) < 32_767
    assert len(argv[argv.index("sh") + 2 :]) >= 3  # those of bash, zsh and fish
    assert "--exec" not in windows().plan("wsl", marks=False).argv
