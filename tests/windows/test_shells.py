"""Wine's cmd.exe and the real PowerShell 7, through the daemon."""

import json

from tests.windows.wine import windows_path

PROMPT = """Fix "the bug" in $env:HOME; it's `urgent` & 100% real.

- “curly” and ‘single’ quotes, é, 日本, 😀
- a\ttab, ^ | < > and C:\\a folder\\
$(exit 9)"""
WRITE_ARGV = "import json, sys; json.dump(sys.argv[2:], open(sys.argv[1], 'w')); sys.exit(3)"


def recorder(wine):
    """The start of an `argv` whose further words end up in the returned file."""
    script, record = wine.root / "record it.py", wine.root / "argv.json"
    script.write_text(WRITE_ARGV)
    return [windows_path(path) for path in (wine.python, script, record)], record


async def test_a_cmd_terminal_is_cmd_for_its_whole_life(host, rpc):
    assert host.call("status.get")["hostPlatform"] == "win32"
    terminal = host.json("terminal", "create", "--shell", "CMD.exe", "--command", "echo %OS%")["terminal"]
    handle = terminal["handle"]
    assert terminal["shell"] == "cmd"
    await rpc.wait(handle, "text", pattern="^Windows_NT$")

    listing = "import os, sys; print('parent', os.getppid())"
    line = f'"{windows_path(host.wine.python)}" -S -c "{listing}"'
    sent = await rpc.call("terminal.send", terminal=handle, text=line, enter=True)
    await rpc.wait(handle, "text", pattern=f"^parent {terminal['pid']}$", since=sent["offset"])

    await rpc.call("terminal.send", terminal=handle, text="exit 7", enter=True)
    assert (await rpc.wait(handle, "exit"))["exitCode"] == 7
    shown = (await rpc.call("terminal.show", terminal=handle))["terminal"]
    assert (shown["status"], shown["shell"], shown["pid"]) == ("exited", "cmd", terminal["pid"])
    assert (await rpc.refused("terminal.send", terminal=handle, text="x")).code == "terminal_exited"


async def test_cmd_flattens_a_prompt_with_a_warning_and_runs_none_of_it(wine, rpc):
    program, record = recorder(wine)
    arguments = ["one\r\ntwo & echo no > hit", "", "a|b ^ <c>", "é\\"]
    created = await rpc.call(
        "terminal.create",
        shell="cmd",
        cwd=windows_path(wine.root),
        argv=program + arguments,
        exitWithCommand=True,
    )
    assert any("Line breaks" in warning for warning in created["warnings"])
    assert (await rpc.wait(created["terminal"]["handle"], "exit"))["exitCode"] == 3
    assert json.loads(record.read_text()) == ["one two & echo no > hit", *arguments[1:]]
    assert not (wine.root / "hit").exists()


async def test_powershell_hands_over_a_multi_line_prompt_whole(wine, host, rpc):
    program, record = recorder(wine)
    arguments = [PROMPT, "", "--", "-x:1"]
    created = host.json(
        "terminal", "create", "--shell", "pwsh", "--exit-with-command", "--", *program, *arguments
    )
    assert (created["terminal"]["shell"], created["warnings"]) == ("pwsh", [])
    assert (await rpc.wait(created["terminal"]["handle"], "exit"))["exitCode"] == 3
    assert json.loads(record.read_text()) == arguments


async def test_powershell_is_the_default_and_runs_commands_in_a_folder_named_like_a_wildcard(wine, rpc):
    folder = wine.root / "it's [1]"
    folder.mkdir()
    terminal = (await rpc.call("terminal.create", cwd=windows_path(folder)))["terminal"]
    assert terminal["shell"] == "pwsh"
    await rpc.wait(terminal["handle"], "prompt")
    ran = await rpc.call(
        "terminal.run", terminal=terminal["handle"], command="(gi -lp .).Name\ncmd /c exit 5"
    )
    assert (ran["output"].strip(), ran["exitCode"]) == (folder.name, 5)


async def test_a_shell_that_cannot_be_honoured_is_refused(wine, host, rpc):
    await rpc.call("project.add", name="here", path=windows_path(wine.root))
    await rpc.call("project.add", name="far", path="/srv", runtime={"kind": "ssh", "host": "example.invalid"})
    await rpc.call("project.add", name="linux", path="/srv", runtime={"kind": "wsl", "distro": "Ubuntu"})
    refusals = [
        ("ssh", {"shell": "cmd", "project": "far"}),
        ("wsl_path", {"shell": "cmd", "cwd": r"\\wsl$\Ubuntu\home"}),
        ("wsl_path", {"shell": "pwsh", "cwd": r"\\wsl.localhost\Ubuntu\home"}),
        ("project_runtime", {"shell": "cmd", "project": "linux"}),
        ("project_runtime", {"shell": "wsl", "project": "here"}),
        ("not_installed", {"shell": "git-bash"}),
        ("not_installed", {"shell": "wsl"}),
    ]
    for reason, params in refusals:
        error = await rpc.refused("terminal.create", **params)
        assert (error.code, error.data["reason"]) == ("shell_refused", reason), params
    for shell in "zsh", "cmd /c dir", r"C:\windows\system32\cmd.exe", " cmd":
        assert (await rpc.refused("terminal.create", shell=shell)).code == "invalid_argument"

    refused = host.cli("terminal", "create", "--shell", "bash", "--json")
    assert (refused.returncode, json.loads(refused.stdout)["error"]["code"]) == (1, "shell_refused")
    assert (await rpc.call("terminal.list"))["terminals"] == []
