"""Which file a Windows shell should start for `argv[0]`.

npm installs a program as three shims: NAME.cmd, NAME.ps1 and a NAME for sh. The first goes through cmd.exe,
which ends its command line at a newline, so the shell's own sibling is used where it can run.
"""

import ntpath
import re
from collections.abc import Mapping

from orca_daemon.launch import checks, lookup, paths
from orca_daemon.launch.host import PROBE_SECONDS, Host
from orca_daemon.launch.shells import dialects
from orca_daemon.launch.shells.detection import InstalledShell

BATCH_SUFFIXES = (".cmd", ".bat")
BINARY_SUFFIXES = (".exe", ".com")
_SUFFIXES = (".com", ".exe", ".bat", ".cmd")
_SHIM_TARGET = re.compile(r'"(?:%dp0%|%~dp0|\$basedir)[\\/]?([^"\r\n]+)"')
_OPEN_POLICIES = (b"RemoteSigned", b"Unrestricted", b"Bypass")


def _target_is_gone(host: Host, path: str) -> bool:
    if not path.lower().endswith((*BATCH_SUFFIXES, ".ps1")):
        return False
    named = (paths.join(host, ntpath.dirname(path), t) for t in _SHIM_TARGET.findall(host.read_head(path)))
    targets = [target for target in named if "node_modules" in target]
    return bool(targets) and not any(map(host.is_file, targets))


def find_program(
    host: Host, shell: InstalledShell, name: str, cwd: str, env: Mapping[str, str]
) -> str | None:
    """Return the first match, skipping any npm shim whose package has been removed."""
    folders = [cwd] if ntpath.dirname(name) else lookup.search_path(host, env)
    if shell.dialect is dialects.CMD:  # the other shells never run a bare name from the working folder
        folders.insert(0, cwd)
    suffixes = (*_SUFFIXES, ".ps1") if shell.dialect.is_powershell else _SUFFIXES
    stale = None
    for path in lookup.matches(host, name, folders, ("",) if name.lower().endswith(suffixes) else suffixes):
        if not _target_is_gone(host, path):
            return path
        stale = stale or path
    if stale:
        raise checks.invalid(f"argv[0] is the npm shim {stale!r}, whose package is gone. Install it again.")
    return None


def _allows_scripts(host: Host, shell: InstalledShell) -> bool:
    probe = [shell.path, "-NoProfile", "-NonInteractive", "-Command", "Get-ExecutionPolicy"]
    return (host.output_of(probe, PROBE_SECONDS, remember=True) or b"").strip() in _OPEN_POLICIES


def prefer_sibling(host: Host, shell: InstalledShell, batch: str) -> str:
    """Return the sibling of a batch file that this shell can run, or else the batch file."""
    stem = ntpath.splitext(batch)[0]
    cause = "it has no usable sibling shim"
    if shell.dialect is dialects.GIT_BASH:
        if host.read_head(stem).startswith("#!"):
            return stem
    elif not shell.dialect.is_powershell:
        return batch
    elif host.is_file(stem + ".ps1"):
        if _allows_scripts(host, shell):
            return stem + ".ps1"
        cause = (
            "the execution policy blocks its .ps1 sibling. Run `Set-ExecutionPolicy RemoteSigned -Scope "
            "CurrentUser` in that shell, then restart the daemon"
        )
    host.log_once(f"Under {shell.name}, a batch file gets its arguments on one line, because {cause}.")
    return batch
