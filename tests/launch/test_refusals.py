import pytest

from orca_daemon.launch import plan_run
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.shells import ALLOWED_SHELLS
from tests.support.hosts import CMD, GIT_BASH, POWERSHELL, PWSH, WSL, WSL_BASH, posix, project, windows

OVER_SSH = project("/srv", "ssh", host="box")
IN_WSL = project("/home/me", "wsl", distro="Ubuntu")
ON_HOST = project(r"C:\work")
SHARE = r"\\wsl$\Ubuntu\home\me"


@pytest.mark.parametrize(
    ("host", "shell", "project_", "cwd", "reason"),
    [
        (windows(), "cmd", OVER_SSH, SHARE, "ssh"),
        (posix(), "cmd", OVER_SSH, None, "ssh"),
        (posix(), "bash", None, "/gone", "platform"),
        (posix("darwin"), "pwsh", IN_WSL, SHARE, "platform"),
        (windows([]), "cmd", IN_WSL, SHARE, "wsl_path"),
        (windows(), "bash", None, "//WSL.localhost/Ubuntu/home", "wsl_path"),
        (windows(), "pwsh", project(SHARE), r"C:\work", "wsl_path"),
        (windows([]), "powershell", IN_WSL, None, "project_runtime"),
        (windows([]), "wsl.exe", ON_HOST, r"C:\gone", "project_runtime"),
        (windows([CMD]), "pwsh", ON_HOST, r"C:\gone", "not_installed"),
        (windows([CMD, WSL, WSL_BASH]), "bash", None, None, "not_installed"),
        (windows([CMD]), "wsl", None, None, "not_installed"),
        (windows(), "wsl", None, r"\\wsl$\Arch\home", "not_installed"),
        (windows(), None, project("/home/me", "wsl", distro="Arch"), None, "not_installed"),
    ],
)
def test_the_first_match_refuses_before_any_folder_is_looked_at(host, shell, project_, cwd, reason):
    error = host.refusal(None, project_, shell=shell, cwd=cwd)
    assert (error.code, error.data) == ("shell_refused", {"reason": reason})
    assert not host.looked_at


@pytest.mark.parametrize("name", ALLOWED_SHELLS)
def test_each_allowed_name_in_any_case(name):
    path = {"pwsh": PWSH, "powershell": POWERSHELL, "cmd": CMD, "wsl": WSL, "git-bash": GIT_BASH}
    assert windows().plan("gone", shell=name.upper()).argv[0] == path[ALLOWED_SHELLS[name]]
    assert posix().refusal(shell=name).data == {"reason": "platform"}


@pytest.mark.parametrize("name", ["zsh", "", " cmd", "cmd /k", CMD, "wsl -d Ubuntu", "git-bash.exe"])
def test_any_other_name_is_invalid_even_where_selection_is_refused(name):
    assert posix().refusal(None, OVER_SSH, shell=name).code == "invalid_argument"


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"command": "a", "argv": ["a"]}, "exclude each other"),
        ({"exit_with_command": True}, "exitWithCommand"),
        ({"argv": []}, "argv is empty"),
        ({"argv": ["", "a"]}, "argv is empty"),
        ({"argv": ["-c", "a"]}, "option"),
        ({"argv": ["a", "b\0"]}, "argv[1] contains a NUL"),
        ({"argv": ["a", "\ud800"]}, "surrogate"),
        ({"command": "a\0"}, "command contains a NUL"),
        ({"command": "\udc80"}, "surrogate"),
        ({"cwd": "/a\0"}, "cwd contains a NUL"),
        ({"cwd": ""}, "cwd is empty"),
        ({"cwd": "gone"}, "'/home/me/gone' does not exist"),
        ({"env": {"": "a"}}, "empty"),
        ({"env": {"A=B": "a"}}, "'A=B'"),
        ({"env": {"A\0": "a"}}, "NUL"),
        ({"env": {"A": "\0"}}, "env['A'] contains a NUL"),
    ],
)
def test_bad_input_names_its_cause(params, cause):
    error = posix().refusal(**params)
    assert error.code == "invalid_argument"
    assert cause in error.message


@pytest.mark.parametrize(
    ("host", "params", "limit"),
    [
        (posix(), {"argv": ["a", "é" * 65_536]}, 131_071),
        (posix(), {"env": {"A": "a" * 131_070}}, 131_071),
        (posix(), {"argv": ["a" * 100_000] * 21}, 2**21),
        (posix(), {"argv": ["a"] + [""] * 300_000}, 2**21),
        (posix(), {"project": OVER_SSH, "argv": ["a", "\n" * 40_000]}, 131_071),
        (windows(), {"argv": ["tool", "😀" * 16_400]}, 32_766),
        (windows(), {"shell": "cmd", "argv": ["tool", "%" * 2100]}, 8191),
        (windows(), {"shell": "cmd", "command": "a" * 8192}, 8191),
    ],
)
def test_sizes_past_the_systems_limits(host, params, limit):
    error = host.refusal(**params)
    assert (error.code, error.data) == ("limit_exceeded", {"limit": limit})
    assert f"{limit:,}" in error.message


def test_only_linux_caps_one_argument():
    assert posix().plan(argv=["a", "a" * 131_071]).startup
    assert posix("darwin").plan(argv=["a", "a" * 200_000]).startup


@pytest.mark.parametrize(
    ("project_", "cwd", "expected"),
    [
        (None, None, "/home/me"),
        (None, "src", "/home/me/src"),
        (project("/app"), None, "/app"),
        (project("/app"), "./src/", "/app/src"),
        (project("/app"), "~/src", "/home/me/src"),
        (project("/gone"), "/app", "/app"),
    ],
)
def test_working_folder(project_, cwd, expected):
    plan = posix(folders=["/app", "/app/src", "/home/me/src"]).plan(None, project_, cwd=cwd)
    assert plan.cwd == plan.spawn_cwd == plan.env["PWD"] == expected


def test_a_project_whose_folder_is_gone():
    assert "project's folder '/gone'" in posix().refusal(None, project("/gone")).message


@pytest.mark.parametrize(
    ("dialect", "command", "code"),
    [
        *((name, "true", "unsupported") for name in ("sh", "dash", "ksh", "cmd", "wsl", "ssh", "later")),
        ("bash", "a\0", "invalid_argument"),
    ],
)
def test_what_run_refuses(dialect, command, code):
    with pytest.raises(OrcaError) as caught:
        plan_run(dialect, command, "/state", "r1")
    assert caught.value.code == code


def test_powershell_is_not_started_in_a_folder_that_it_would_leave():
    host = posix(folders=["/a\\b"])
    assert "backslash" in host.refusal("pwsh", cwd="/a\\b").message
    assert host.plan("bash", cwd="/a\\b").cwd == "/a\\b"
