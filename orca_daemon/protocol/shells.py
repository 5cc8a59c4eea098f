"""The one allowlist for `shell`, shared by the CLI, the schema, the planner and the relay."""

from orca_daemon.protocol.errors import OrcaError

_PROGRAMS = {"powershell": "powershell", "pwsh": "pwsh", "cmd": "cmd", "wsl": "wsl", "bash": "git-bash"}

# Each spelling, in lower case -> the shell that it selects.
ALLOWED_SHELLS = {
    **_PROGRAMS,
    **{f"{name}.exe": shell for name, shell in _PROGRAMS.items()},
    "git-bash": "git-bash",
}


def selected_shell(name: str) -> str:
    """Return `powershell`, `pwsh`, `cmd`, `wsl` or `git-bash`, or refuse the name."""
    if name.lower() not in ALLOWED_SHELLS:
        raise OrcaError(
            "invalid_argument",
            f"shell must be one of {', '.join(_PROGRAMS)} (with or without .exe) or git-bash, with no path "
            f"or arguments; got {name[:80]!r}. To run a program, pass it as the command.",
        )
    return ALLOWED_SHELLS[name.lower()]
