import pytest

from orca_daemon.launch import describe_plan
from orca_daemon.launch.model import Login
from tests.support.hosts import posix, project, windows

REPAINT = "CLAUDE_CODE_ALT_SCREEN_FULL_REPAINT"


@pytest.mark.parametrize(
    ("inherited", "asked", "name", "expected"),
    [
        ({"CLAUDECODE": "1"}, {}, "CLAUDECODE", None),
        ({"CLAUDE_CODE_SESSION_ID": "s"}, {}, "CLAUDE_CODE_SESSION_ID", None),
        ({}, {"CLAUDE_CODE_ENTRYPOINT": "cli"}, "CLAUDE_CODE_ENTRYPOINT", None),
        ({"claudecode": "1"}, {}, "claudecode", "1"),
        ({"CLAUDECODE": "1", "ANTHROPIC_API_KEY": "k"}, {}, "ANTHROPIC_API_KEY", "k"),
        ({REPAINT: "0"}, {}, REPAINT, "0"),
        ({}, {}, REPAINT, None),
        ({"CLAUDE_CODE_SCROLL_SPEED": "2"}, {}, "CLAUDE_CODE_SCROLL_SPEED", "2"),
        ({}, {}, "CLAUDE_CODE_SCROLL_SPEED", None),
        ({}, {}, "TERM", "xterm-256color"),
        ({"TERM": ""}, {}, "TERM", "xterm-256color"),
        ({"TERM": "vt100"}, {"TERM": ""}, "TERM", "xterm-256color"),
        ({"TERM": "vt100"}, {}, "TERM", "vt100"),
        ({"TERM": "vt100"}, {"TERM": "dumb"}, "TERM", "dumb"),
        ({"NO_COLOR": "1"}, {}, "NO_COLOR", "1"),
        ({"NO_COLOR": "1", "CLAUDECODE": "1"}, {}, "NO_COLOR", None),
        ({"NO_COLOR": "1"}, {"CLAUDECODE": "1"}, "NO_COLOR", None),
        ({"NO_COLOR": "1", "CLAUDECODE": "1"}, {"NO_COLOR": "2"}, "NO_COLOR", "2"),
        ({"ORCA_TOKEN": "t"}, {}, "ORCA_TOKEN", None),
        ({"ORCA_URL": "u"}, {}, "ORCA_URL", None),
        ({"ORCA_ENVIRONMENT": "e"}, {}, "ORCA_ENVIRONMENT", None),
        ({"ORCA_HOME": "/h"}, {}, "ORCA_HOME", "/h"),
        ({"ORCA_TERMINAL": "outer"}, {"ORCA_TERMINAL": "forged"}, "ORCA_TERMINAL", "t1"),
        ({"COLUMNS": "80"}, {}, "COLUMNS", None),
        ({"TMUX": "/tmp/tmux-0/default,1,0"}, {}, "TMUX", None),
        ({"STY": "1.pts-0"}, {"STY": "mine"}, "STY", "mine"),
        *(({name: "1"}, {}, name, None) for name in ("KITTY_WINDOW_ID", "ZELLIJ", "VSCODE_GIT_IPC_HANDLE")),
        *(({name: "1"}, {}, name, None) for name in ("SSH_AUTH_SOCK", "SSH_TTY", "XDG_SESSION_ID", "SHLVL")),
        ({"TERM": "xterm-kitty"}, {}, "TERM", "xterm-256color"),
        ({"GIT_ASKPASS": "/code/extensions/git/dist/askpass.sh"}, {}, "GIT_ASKPASS", None),
        ({"GIT_ASKPASS": "/bin/ask"}, {}, "GIT_ASKPASS", "/bin/ask"),
        ({"ZELLIJ_CONFIG_DIR": "/z"}, {}, "ZELLIJ_CONFIG_DIR", "/z"),
        ({}, {}, "SHELL", "/usr/bin/bash"),
    ],
)
def test_posix(inherited, asked, name, expected):
    assert posix(**inherited).plan(env=asked).env.get(name) == expected


@pytest.mark.parametrize(
    ("inherited", "asked", "name", "expected"),
    [
        ({}, {}, REPAINT, ["1"]),
        ({REPAINT.lower(): "0"}, {}, REPAINT, ["0"]),
        ({}, {REPAINT: "0"}, REPAINT, ["0"]),
        ({}, {}, "CLAUDE_CODE_SCROLL_SPEED", []),
        ({"ClaudeCode": "1"}, {}, "CLAUDECODE", []),
        ({"ClaudeCode": "1", "no_color": "1"}, {}, "NO_COLOR", []),
        ({"orca_token": "t"}, {}, "ORCA_TOKEN", []),
        ({}, {"PATH": r"C:\only"}, "PATH", [r"C:\only"]),
        ({"Term": ""}, {}, "TERM", ["xterm-256color"]),
        ({"Term": "vt100"}, {}, "TERM", ["vt100"]),
    ],
)
def test_windows_ignores_the_case_of_names(inherited, asked, name, expected):
    env = windows(**inherited).plan(env=asked).env
    assert [value for key, value in env.items() if key.upper() == name] == expected


@pytest.mark.parametrize("name", ["CLAUDE_CODE_USE_BEDROCK", "A-B"])
def test_a_variable_that_may_not_arrive_is_a_warning(name):
    assert name in posix().plan(env={name: "1"}).warnings[0]


@pytest.mark.parametrize(
    "folder",
    [
        r"C:\Program Files\PowerShell\7",
        r"c:\program files\windowsapps\microsoft.powershell_7.5.4.0_x64__8wekyb3d8bbwe",
        r"C:\scoop\apps\pwsh\current",
    ],
)
def test_windows_powershell_does_not_get_the_modules_of_pwsh(folder):
    own = r"C:\Program Files\WindowsPowerShell\Modules;C:\scoop\modules"
    host = windows(
        files={r"C:\scoop\apps\pwsh\current\pwsh.exe": ""}, PSModulePath=rf"{folder}\Modules;{own}"
    )
    assert host.plan("powershell").env["PSModulePath"] == own
    assert host.plan("pwsh").env["PSModulePath"] == host.environ["PSModulePath"]


def test_wsl_is_told_which_variables_to_take():
    env = windows(WSLENV="OLD/p").plan("wsl", env={"A": "1", "OLD": "x"}).env
    assert env["WSLENV"] == "OLD/p:A:ORCA_TERMINAL"
    assert "A/p" in windows().refusal("wsl", env={"A/p": "1"}).message


def test_the_ssh_client_does_not_get_the_callers_variables():
    login = Login(env={"SSH_AUTH_SOCK": "/s"})
    plan = posix(ORCA_TOKEN="t").plan(None, project("/", "ssh", host="box"), login=login, env={"A": "1"})
    assert "SSH_AUTH_SOCK" not in " ".join(plan.argv)
    assert plan.env.keys() == {"PATH", "SSH_AUTH_SOCK", "TERM", "ORCA_TERMINAL"}


def test_a_dry_run_shows_the_changes_and_no_inherited_value():
    host = posix(SECRET="hunter2", ORCA_TOKEN="hunter2", CLAUDECODE="1")
    described = describe_plan(host.plan(env={"A": "1"}, argv=["agent", "a\nb"]), host)
    assert described.env["A"] == "1"
    assert described.unset_env == ["CLAUDECODE", "ORCA_TOKEN"]
    assert described.input == " clear; /bin/sh '/home/me/state/argv.sh'"
    assert "exec 'agent' 'a\nb'" in described.files["/home/me/state/argv.sh"]
    assert "hunter2" not in repr(described)


def test_a_services_login_variables_are_for_callers_that_send_none():
    host = posix(DISPLAY=":0")
    host.is_service = True
    assert host.plan().env["DISPLAY"] == ":0"
    assert "DISPLAY" not in host.plan(login=Login(env={})).env


@pytest.mark.parametrize(("setting", "path"), [("Bash", "bash"), (" ZSH ", "zsh"), ("NuShell", "nu")])
def test_a_shells_name_has_no_letter_case(setting, path):
    assert posix().plan(setting).argv[0] == f"/usr/bin/{path}"
