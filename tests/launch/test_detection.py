import pytest

from orca_daemon.launch import check_default_shell, list_shells
from orca_daemon.protocol.errors import OrcaError
from tests.support.hosts import CMD, GIT_BASH, POWERSHELL, PWSH, WSL, WSL_BASH, posix, project, windows


@pytest.mark.parametrize(
    ("platform", "order"),
    [
        ("linux", ["bash", "zsh", "fish", "dash", "nu", "ksh", "sh"]),
        ("darwin", ["zsh", "bash", "fish", "nu", "sh"]),
    ],
)
def test_posix_order(platform, order):
    assert [posix(platform, order[i:]).plan().shell for i in range(len(order))] == order


def test_windows_order():
    order = [PWSH, POWERSHELL, GIT_BASH, CMD]
    assert [windows([*order[i:], WSL, WSL_BASH]).plan().argv[0] for i in range(4)] == order


def test_no_shell_at_all():
    assert posix(shells=()).refusal().data == {"reason": "not_installed"}


def test_the_setting_outranks_the_login_shell_which_outranks_the_order():
    host = posix(SHELL="/usr/bin/fish")
    assert (host.plan().shell, host.plan("zsh").shell) == ("fish", "zsh")


def test_windows_ignores_the_shell_variable():
    assert windows(SHELL=GIT_BASH).plan().shell == "pwsh"


@pytest.mark.parametrize("login", ["/gone/zsh", "/usr/sbin/nologin"])
def test_an_unusable_login_shell_is_passed_over_with_a_warning(login):
    plan = posix(files=["/usr/sbin/nologin"], SHELL=login).plan()
    assert plan.shell == "bash"
    assert login in plan.warnings[0]


@pytest.mark.parametrize(
    ("setting", "path"),
    [
        ("zsh", "/usr/bin/zsh"),
        (" zsh ", "/usr/bin/zsh"),
        ("nushell", "/usr/bin/nu"),
        ("/opt/my shells/zsh", "/opt/my shells/zsh"),
        ("~/bin/fish", "/home/me/bin/fish"),
    ],
)
def test_posix_settings(setting, path):
    assert posix(files=[path]).plan(setting).argv[0] == path


@pytest.mark.parametrize(
    ("setting", "argv"),
    [
        ("CMD.EXE", [CMD]),
        ("bash", [GIT_BASH, "--login"]),
        ("git-bash", [GIT_BASH, "--login"]),
        ("C:/Program Files/PowerShell/7/pwsh.exe", [PWSH, "-NoLogo"]),
        ("powershell", [POWERSHELL, "-NoLogo"]),
        ("wsl", [WSL, "-d", "Ubuntu", "--cd", "/mnt/c/Users/me"]),
        (WSL_BASH, [WSL, "-d", "Ubuntu", "--cd", "/mnt/c/Users/me"]),
        ("wsl -d debian", [WSL, "-d", "Debian", "--cd", "/mnt/c/Users/me"]),
        ('wsl.exe --distribution "Debian"', [WSL, "-d", "Debian", "--cd", "/mnt/c/Users/me"]),
    ],
)
def test_windows_settings(setting, argv):
    assert [word.lower() for word in windows().plan(setting, marks=False).argv] == [w.lower() for w in argv]


@pytest.mark.parametrize(
    ("host", "setting", "named"),
    [
        (posix(), "elvish", "elvish"),
        (posix(), "/gone/bash", "/gone/bash"),
        (posix(), "../bin/bash", "../bin/bash"),
        (posix(), "bash -x", "bash -x"),
        (posix(), "wsl -d Ubuntu", "wsl -d Ubuntu"),
        (windows(), "wsl -d Arch", "Arch"),
        (windows(), "wsl -d docker-desktop", "docker-desktop"),
        (windows([CMD, WSL_BASH]), "bash", "bash"),
    ],
)
def test_a_missing_configured_shell_is_an_error(host, setting, named):
    error = host.refusal(setting)
    assert (error.code, error.data) == ("shell_refused", {"reason": "not_installed"})
    assert named in error.message
    with pytest.raises(OrcaError) as caught:
        check_default_shell(setting, host)
    assert caught.value.code == "invalid_argument"
    listed = list_shells(host, setting)
    assert named in listed.warnings[0]
    assert not any(shell.default for shell in listed.shells)


def test_git_bash_is_found_beside_git():
    host = windows([CMD, WSL_BASH, r"D:\Git\cmd\git.exe", r"D:\Git\bin\bash.exe"], Path=r"D:\Git\cmd")
    assert host.plan().argv[0] == r"D:\Git\bin\bash.exe"


def test_a_relative_path_entry_never_supplies_a_shell():
    assert posix(files=["bash", "bin/bash"], PATH=".:bin::/usr/bin").plan().argv[0] == "/usr/bin/bash"


@pytest.mark.parametrize(
    ("path", "dialect", "flags"),
    [
        ("/bin/bash", "bash", ["--login"]),
        ("/bin/zsh-5.9", "zsh", ["--login"]),
        ("/bin/ksh93", "ksh", ["--login"]),
        ("/bin/dash", "dash", ["-l"]),
        ("/bin/sh", "sh", ["-l"]),
        ("/bin/fish", "fish", ["-l"]),
        ("/bin/nu", "nu", ["-l"]),
        ("/bin/pwsh", "pwsh", ["-Login", "-NoLogo"]),
        ("/bin/tcsh", "csh", ["-l"]),
        ("/bin/xonsh", "other", ["--login"]),
        ("/opt/menu/bin/bash", "bash", ["--login"]),
        ("/opt/cmder/bash", "bash", ["--login"]),
        ("/opt/fish/menu", "other", ["--login"]),
    ],
)
def test_the_file_name_decides_the_flags(path, dialect, flags):
    plan = posix(files=[path]).plan(path, marks=False)
    assert (plan.dialect, plan.argv) == (dialect, [path, *flags])
    assert not (plan.files or plan.prompt_marks or plan.command_marks)


def test_an_sh_that_is_dash_keeps_its_name():
    host = posix()
    host.links["/usr/bin/sh"] = "/usr/bin/dash"
    assert (host.plan("sh").shell, host.plan("sh").dialect) == ("sh", "dash")


def test_apples_bash_gets_its_hook_from_a_prompt_command():
    plan = posix("darwin", files=["/bin/bash"]).plan("/bin/bash")
    assert plan.argv == ["/bin/bash", "--login", "--noprofile"]
    assert next(iter(plan.files)) in plan.env["PROMPT_COMMAND"]


def test_the_windows_list():
    host = windows()
    host.distros = "\ufeffUbuntu\r\nDocker-Desktop-Data\r\n\r\nDebian\r\n"
    assert [(s.name, s.selectable_as, s.default) for s in list_shells(host, "wsl -d Debian").shells] == [
        ("pwsh", "pwsh", False),
        ("powershell", "powershell", False),
        ("git-bash", "git-bash", False),
        ("cmd", "cmd", False),
        ("wsl -d Ubuntu", "wsl", False),
        ("wsl -d Debian", None, True),
    ]
    assert host.probes[0][:2] == ([WSL, "--list", "--quiet"], 5)


def test_a_wsl_that_does_not_answer_has_no_distros():
    host = windows()
    host.distros = None
    assert len(list_shells(host, None).shells) == 4


def test_the_list_includes_a_default_outside_the_path():
    shells = list_shells(posix(shells=["bash"], files=["/opt/bash"], SHELL="/opt/bash"), None).shells
    assert [(s.name, s.default, s.selectable_as) for s in shells] == [
        ("bash", False, None),
        ("/opt/bash", True, None),
    ]


def test_a_wsl_default_yields_to_a_windows_project_with_a_warning():
    plan = windows().plan("wsl -d Ubuntu", project(r"C:\work"))
    assert plan.shell == "pwsh"
    assert "WSL" in plan.warnings[0]


def test_wsl_and_ssh_projects_ignore_the_setting():
    assert windows().plan("gone", project("/home/me", "wsl", distro="Debian")).shell == "wsl -d Debian"
    assert posix().plan("gone", project("/srv", "ssh", host="box")).shell == "ssh"
