"""Which shells a host has, and which one the `terminal.shell` setting names."""

import ntpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from orca_daemon.launch import checks, lookup, paths
from orca_daemon.launch.host import PROBE_SECONDS, Host
from orca_daemon.launch.shells import dialects
from orca_daemon.launch.shells.dialects import Dialect
from orca_daemon.protocol import hosts
from orca_daemon.protocol.errors import OrcaError

_LINUX_ORDER = ("bash", "zsh", "fish", "dash", "nu", "ksh", "sh", "pwsh")
_ORDER = {
    "win32": ("pwsh", "powershell", "git-bash", "cmd"),
    "darwin": ("zsh", "bash", "fish", "nu", "sh", "dash", "ksh", "pwsh"),
}
# Where a Windows shell lives when it is not on PATH: (variable, path under it).
_USUAL_PLACES = {
    "pwsh": [("PROGRAMFILES", r"PowerShell\7\pwsh.exe")],
    "powershell": [("SYSTEMROOT", r"System32\WindowsPowerShell\v1.0\powershell.exe")],
    "cmd": [("SYSTEMROOT", r"System32\cmd.exe")],
    "wsl": [("SYSTEMROOT", r"System32\wsl.exe")],
    "git-bash": [
        ("PROGRAMFILES", r"Git\bin\bash.exe"),
        ("PROGRAMFILES(X86)", r"Git\bin\bash.exe"),
        ("LOCALAPPDATA", r"Programs\Git\bin\bash.exe"),
    ],
}
_WSL_LAUNCHER = re.compile(r"\\(system32|sysnative|windowsapps)\\bash\.exe$", re.I)
_WSL_SETTING = re.compile(r'wsl(?:\.exe)?(?:\s+(?:-d|--distribution)\s+"?([^"]+)"?)?', re.I)
_NO_LOGIN = ("nologin", "false")


@dataclass(frozen=True, slots=True)
class InstalledShell:
    name: str
    path: str
    dialect: Dialect
    distro: str | None = None


def refused(reason: str, message: str) -> OrcaError:
    return OrcaError("shell_refused", message, reason=reason)


def _at(host: Host, path: str) -> InstalledShell:
    dialect = dialects.classify(path, host.platform)
    name = dialect.name if dialect is dialects.GIT_BASH else dialects.program_name(path)
    if dialect is dialects.SH and dialects.program_name(host.real_path(path)) == "dash":
        dialect = dialects.DASH
    return InstalledShell(name, path, dialect)


def _places(host: Host, name: str) -> Iterator[str]:
    if host.platform != "win32":
        yield from lookup.on_path(host, name)
        return
    if name == "git-bash":
        # Git's installer puts only its `cmd` folder on PATH, and the bash.exe in System32 starts WSL.
        for git in lookup.on_path(host, "git"):
            yield paths.join(host, ntpath.dirname(git), r"..\bin\bash.exe")
        yield from (path for path in lookup.on_path(host, "bash") if not _WSL_LAUNCHER.search(path))
    else:
        yield from lookup.on_path(host, name)
    for variable, path in _USUAL_PLACES.get(name, ()):
        if root := lookup.variable(host.environ, variable, host.platform):
            yield paths.join(host, root, path)


def find_shell(host: Host, name: str) -> InstalledShell | None:
    return next((_at(host, path) for path in _places(host, name) if host.is_program(path)), None)


def _distros(host: Host, wsl: InstalledShell) -> list[str]:
    output = host.output_of([wsl.path, "--list", "--quiet"], PROBE_SECONDS) or b""
    lines = output.decode("utf-16-le", "replace").removeprefix("\ufeff").splitlines()
    return [name for line in lines if (name := line.strip()) and not name.lower().startswith("docker-")]


def _wsl_shells(host: Host) -> list[InstalledShell]:
    """One for each distro, the default one first."""
    wsl = find_shell(host, "wsl") if host.platform == "win32" else None
    return (
        [InstalledShell(f"wsl -d {d}", wsl.path, dialects.WSL, d) for d in _distros(host, wsl)] if wsl else []
    )


def wsl_shell(host: Host, distro: str | None) -> InstalledShell:
    for shell in _wsl_shells(host):
        if distro is None or str(shell.distro).lower() == distro.lower():
            return shell
    missing = f"The WSL distro {distro!r} is not" if distro else "No WSL distro is"
    raise refused("not_installed", f"{missing} installed on this host. `orca shell list` shows what is.")


def names_wsl(host: Host, setting: str) -> bool:
    return host.platform == "win32" and bool(
        _WSL_SETTING.fullmatch(setting.strip())
        or dialects.program_name(setting) == "wsl"
        or _WSL_LAUNCHER.search(ntpath.normpath(setting))
    )


def _named(host: Host, value: str) -> InstalledShell | None:
    path = paths.expand_home(host, value)
    if paths.is_absolute(host, path):
        path = paths.join(host, path)
        return _at(host, path) if host.is_program(path) else None
    if "/" in value or "\\" in value:
        return None
    if host.platform == "win32" and dialects.program_name(value) in ("bash", "git-bash"):
        return find_shell(host, "git-bash")
    name = value.lower()
    # A shell's name has no letter case, but an unusual program's file may.
    return find_shell(host, "nu" if name == "nushell" else name) or find_shell(host, value)


def configured_shell(host: Host, setting: str) -> InstalledShell:
    checks.check_text(setting, "terminal.shell")
    value = setting.strip()
    if names_wsl(host, value):
        match = _WSL_SETTING.fullmatch(value)
        return wsl_shell(host, match[1] if match else None)
    if shell := _named(host, value):
        return shell
    raise refused(
        "not_installed",
        f"terminal.shell is {value[:200]!r}, which is not a shell installed on this host. Set it to a name "
        "from `orca shell list` or to an absolute path, with no arguments.",
    )


def _installed(host: Host) -> Iterator[InstalledShell]:
    return filter(None, (find_shell(host, name) for name in _ORDER.get(host.platform, _LINUX_ORDER)))


def detected_shell(host: Host, warnings: list[str]) -> InstalledShell:
    login = "" if host.platform == "win32" else host.environ.get("SHELL", "")
    if login and dialects.program_name(login) not in _NO_LOGIN and (shell := _named(host, login)):
        return shell
    if not (shell := next(_installed(host), None)):
        raise refused("not_installed", "No shell was found on this host. Set terminal.shell to its path.")
    if login:
        warnings.append(f"$SHELL is {login!r}, which is not an installed shell, so {shell.name} is used.")
    return shell


def default_shell(host: Host, setting: str | None, warnings: list[str]) -> InstalledShell:
    return configured_shell(host, setting) if setting else detected_shell(host, warnings)


def check_default_shell(value: str, host: Host) -> None:
    try:
        configured_shell(host, value)
    except OrcaError as error:
        raise OrcaError("invalid_argument", error.message) from None


def list_shells(host: Host, setting: str | None) -> hosts.ShellList:
    warnings: list[str] = []
    distros = _wsl_shells(host)
    # `shell` takes no arguments, so it can pick only the default distro.
    selectors = {shell: shell.name for shell in _installed(host)} | dict.fromkeys(distros[:1], "wsl")
    shells = [*selectors, *distros[1:]]
    try:
        default = default_shell(host, setting, warnings)
    except OrcaError as error:
        default = None
        warnings.append(error.message)

    def is_default(shell: InstalledShell) -> bool:
        return (
            default is not None
            and shell.name == default.name
            and host.real_path(shell.path) == host.real_path(default.path)
        )

    if default and not any(map(is_default, shells)):
        shells.append(default)
    return hosts.ShellList(
        shells=[
            hosts.Shell(
                name=shell.name if shell in selectors or shell.distro else shell.path,
                path=shell.path,
                default=is_default(shell),
                selectable_as=selectors.get(shell) if host.platform == "win32" else None,
            )
            for shell in shells
        ],
        warnings=warnings,
    )
