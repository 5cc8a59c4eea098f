import pytest

from orca_daemon.launch import paths
from tests.support.hosts import CMD, NPM, POWERSHELL, PWSH, TOOL, WSL, project, windows

AGENT = rf"{NPM}\agent"
SHIM = '@ECHO off\r\n"%dp0%\\node.exe" "%dp0%\\node_modules\\agent\\cli.js" %*\r\n'
BATCH_ONLY = {f"{AGENT}.cmd": SHIM, rf"{NPM}\node_modules\agent\cli.js": ""}
INSTALLED = BATCH_ONLY | {f"{AGENT}.ps1": "", AGENT: "#!/bin/sh\n"}


def line(plan):
    return plan.command_line or plan.startup.text.strip()


@pytest.mark.parametrize(
    ("path", "git_bash", "wsl"),
    [
        (r"C:\Users\project", "/c/Users/project", "/mnt/c/Users/project"),
        ("D:/a b/x.exe", "/d/a b/x.exe", "/mnt/d/a b/x.exe"),
        (r"\\server\share\x.exe", "//server/share/x.exe", "//server/share/x.exe"),
        (r"\\wsl$\Ubuntu\usr\bin\x", "//wsl$/Ubuntu/usr/bin/x", "/usr/bin/x"),
        (r"\\wsl.localhost\Ubuntu", "//wsl.localhost/Ubuntu", "/"),
    ],
)
def test_path_conversion(path, git_bash, wsl):
    assert (paths.for_git_bash(path), paths.for_wsl(path)) == (git_bash, wsl)


@pytest.mark.parametrize(
    ("shell", "argv", "expected"),
    [
        ("pwsh", ["tool", "a\nb", 'c"d', ""], f'Clear-Host; & "{TOOL}" "a`nb" "c`"d" ""'),
        ("powershell", ["tool", "", "a b\\", "c\\"], f'Clear-Host; & "{TOOL}" "`"`"" "a b\\\\" "c\\"'),
        ("cmd", ["tool", "a&b", "%A%", 'c"d'], f'/s /k "cls & "{TOOL}" "a&b" ""^%"A"^%"" "c"\\^""d""'),
        ("cmd", [r"C:\100%\x.exe"], '/s /k "cls & "C:\\100"^%"\\x.exe""'),
        ("cmd", ["tool", "!A!"], f'/v:off /s /k "cls & "{TOOL}" "!A!""'),
        ("bash", [r"C:\it's $a\x.exe", r"C:\b"], "clear; '/c/it'\\''s $a/x.exe' 'C:\\b'"),
        ("bash", [r"\\server\share\x.exe"], "clear; //server/share/x.exe"),
        ("wsl", [r"C:\it's\x.exe", "a b"], "clear; '/mnt/c/it'\\''s/x.exe' 'a b'"),
        ("wsl", ["agent", "a"], "clear; agent 'a'"),
        ("wsl", ["agent", "a\nb"], "clear; /bin/sh '/mnt/c/Users/me/state/argv.sh'"),
        ("wsl", ["agent", "a\\b"], "clear; /bin/sh '/mnt/c/Users/me/state/argv.sh'"),
        ("bash", ["tool", "a\nb"], "clear; . '/c/Users/me/state/command.sh'"),
    ],
)
def test_arguments_that_arrive_exactly(shell, argv, expected):
    plan = windows().plan(shell=shell, argv=argv)
    assert (line(plan), plan.warnings) == (expected, [])


@pytest.mark.parametrize(
    ("shell", "command", "expected"),
    [
        ("bash", r"C:\a\x.exe -f C:\b", r"/c/a/x.exe -f C:\b"),
        ("bash", r'"C:\a b\x.exe" c', '"/c/a b/x.exe" c'),
        ("wsl", r"'C:\a $b\x.exe' c", "'/mnt/c/a $b/x.exe' c"),
        ("wsl", r"'C:\it'\''s\x.exe'", r"'/mnt/c/it'\''s/x.exe'"),
        ("bash", r"\\server\share\x.exe c", "//server/share/x.exe c"),
        ("bash", r"echo C:\a", r"echo C:\a"),
        ("pwsh", r"C:\a\x.exe", r"C:\a\x.exe"),
    ],
)
def test_a_commands_leading_windows_path_is_converted(shell, command, expected):
    assert line(windows().plan(shell=shell, command=command)) == expected


def test_powershell_gets_the_rest_by_file():
    startup = windows().plan(argv=["tool", "“a”\t\x15"]).startup
    assert startup.text.isascii()
    assert startup.files[r"C:\Users\me\state\command.ps1"].endswith(f'& "{TOOL}" "““a””\t\x15"\n')


@pytest.mark.parametrize(
    ("shell", "files", "argument", "expected", "warning"),
    [
        ("pwsh", INSTALLED, "a\nb", f'& "{AGENT}.ps1" "a`nb"', None),
        ("bash", INSTALLED, "a b", "/c/Users/me/AppData/Roaming/npm/agent 'a b'", None),
        ("pwsh", BATCH_ONLY, "a&b", f'& "{AGENT}.cmd" "`"a&b`""', None),
        ("pwsh", BATCH_ONLY, "a\r\n\r\nb", f'& "{AGENT}.cmd" "`"a b`""', "Line breaks"),
        ("powershell", INSTALLED, "a\nb", f'& "{AGENT}.cmd" "`"a b`""', "Line breaks"),
        ("bash", INSTALLED | {AGENT: "MZ"}, "a\nb", "npm/agent.cmd 'a b'", "Line breaks"),
        ("cmd", INSTALLED, "a\nb", f'"{AGENT}.cmd" "a b""', "Line breaks"),
        ("cmd", INSTALLED, 'a" & b', f'"{AGENT}.cmd" "a\' & b""', "became '"),
        ("cmd", {}, 'a" & b', 'agent "a\' & b""', "became '"),
        ("powershell", {f"{AGENT}.exe": ""}, 'a"b', f'& "{AGENT}.exe" "a\'b"', "became '"),
        ("bash", INSTALLED, "/help", "agent '/help'", "rewrites"),
    ],
)
def test_npm_shims_and_lossy_trades(shell, files, argument, expected, warning):
    plan = windows(files=files).plan(shell=shell, argv=["agent", argument])
    assert line(plan).endswith(expected)
    assert [warning in text for text in plan.warnings] == ([True] if warning else [])


@pytest.mark.parametrize(
    ("policy", "suffix"),
    [
        *((name, ".ps1") for name in (b"RemoteSigned\r\n", b"Unrestricted", b"Bypass")),
        *((name, ".cmd") for name in (b"Restricted", b"AllSigned", b"", None)),
    ],
)
def test_each_powershell_has_its_own_policy(policy, suffix):
    host = windows(files=INSTALLED)
    host.policies[POWERSHELL] = policy
    assert line(host.plan("powershell", argv=["agent"])).endswith(f'{suffix}"')
    assert line(host.plan("pwsh", argv=["agent"])).endswith('.ps1"')
    flags = ["-NoProfile", "-NonInteractive", "-Command", "Get-ExecutionPolicy"]
    assert host.probes == [([shell, *flags], 5, True) for shell in (POWERSHELL, PWSH)]
    assert ["Set-ExecutionPolicy RemoteSigned" in text for text in host.log] == [True] * (suffix == ".cmd")


@pytest.mark.parametrize("suffix", [".cmd", ".bat"])
def test_a_shim_whose_package_is_gone_is_skipped(suffix):
    stale = {rf"C:\work\agent{suffix}": SHIM}
    assert AGENT in line(windows(files=INSTALLED | stale).plan("cmd", cwd=r"C:\work", argv=["agent"]))
    assert "package is gone" in windows(files=stale).refusal("cmd", cwd=r"C:\work", argv=["agent"]).message


def test_a_stale_ps1_shim_costs_no_probe():
    stale = {r"C:\tools\agent.ps1": '& "node$exe" "$basedir/node_modules/agent/cli.js" $args'}
    host = windows(files=stale | {f"{AGENT}.exe": ""})
    assert AGENT in line(host.plan(argv=["agent"]))
    assert not host.probes


@pytest.mark.parametrize(("shell", "local"), [("cmd", True), ("pwsh", False), ("bash", False)])
def test_only_cmd_looks_in_the_working_folder_first(shell, local):
    plan = windows(files={r"C:\work\tool.exe": ""}).plan(shell, cwd=r"C:\work", argv=["tool"])
    assert ("work" in line(plan)) == local


@pytest.mark.parametrize(
    ("shell", "params", "cause"),
    [
        ("wsl", {"argv": [f"{AGENT}.CMD"]}, "WSL cannot start the batch file"),
        ("wsl", {"command": f'"{AGENT}.cmd" a'}, "WSL cannot start the batch file"),
        ("wsl", {"cwd": r"\\server\share"}, "network share"),
        ("wsl", {"cwd": "/gone"}, "not a folder in the WSL distro"),
        ("cmd", {"argv": ["tool", "\x1a"]}, "control character"),
        ("cmd", {"argv": ['a"&b']}, "quote"),
        ("cmd", {"command": "a\nb"}, "one line"),
        ("pwsh", {"argv": ["tool", "--%"]}, "--%"),
        ("pwsh", {"argv": ["agent", "a\\%"]}, "safely"),
        ("pwsh", {"argv": ["unknown", "a&b"]}, "full path"),
        ("bash", {"argv": ["agent", "a&b"]}, "safely"),
        ("bash", {"argv": ["agent", "a %PATH% b"]}, "safely"),
    ],
)
def test_what_cannot_arrive_safely_is_refused(shell, params, cause):
    error = windows(files=BATCH_ONLY).refusal(shell=shell, **params)
    assert error.code == "invalid_argument"
    assert cause in error.message


@pytest.mark.parametrize(
    ("cwd", "params", "expected"),
    [
        (r"C:\it's [1]", {}, r"Set-Location -LiteralPath 'C:\it''s [1]'"),
        (r"C:\a]", {"argv": ["tool"]}, r"Set-Location -LiteralPath 'C:\a]'; " + f'Clear-Host; & "{TOOL}"'),
        (r"C:\[’", {"command": "ls"}, r'Set-Location -LiteralPath "C:\[$([char]0x2019)"; ls'),
    ],
)
def test_powershell_enters_a_folder_with_brackets_itself(cwd, params, expected):
    assert line(windows(folders=[cwd]).plan(cwd=cwd, **params)) == expected


def test_cmd_starts_at_home_and_maps_a_share():
    share = r"\\server\share\a b"
    host = windows(folders=[share])
    plan = host.plan("cmd", cwd=share)
    assert (plan.spawn_cwd, plan.cwd, plan.command_line) == (host.home, share, f'/s /k "pushd "{share}""')
    assert (
        host.plan("cmd", cwd=share, command="dir").command_line
        == f'/s /k "(pushd "{share}" || exit 1) & dir"'
    )
    assert host.plan("pwsh", cwd=share).spawn_cwd == share


def test_cmd_is_the_terminals_own_process():
    plan = windows().plan(shell="cmd")
    assert (plan.argv, plan.command_line, plan.startup, plan.prompt_marks) == ([CMD], None, None, False)
    assert windows().plan(shell="cmd", command="dir", exit_with_command=True).command_line == '/s /c "dir"'


@pytest.mark.parametrize(
    ("project_", "cwd", "distro", "folder"),
    [
        (project("/home/me", "wsl", distro="Debian"), "app", "Debian", "/home/me/app"),
        (project(r"\\wsl$\Debian\home\me", "wsl", distro="Debian"), None, "Debian", "/home/me"),
        (project("/home/me", "wsl", distro="Debian"), r"C:\work", "Debian", "/mnt/c/work"),
        (None, r"\\wsl.localhost\Debian\home\me", "Debian", "/home/me"),
        (None, r"C:\work", "Ubuntu", "/mnt/c/work"),
    ],
)
def test_wsl_starts_in_the_distros_own_folder(project_, cwd, distro, folder):
    plan = windows().plan(None, project_, shell="wsl", cwd=cwd)
    assert (plan.argv[:5], plan.cwd, plan.local) == ([WSL, "-d", distro, "--cd", folder], folder, False)


def test_a_folder_in_another_distro_is_refused():
    error = windows().refusal(None, project("/home/me", "wsl", distro="Debian"), cwd=r"\\wsl$\Ubuntu\home")
    assert "not in Debian" in error.message
