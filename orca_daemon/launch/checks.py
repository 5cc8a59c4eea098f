"""Refusing input that no shell could be given."""

import re
import subprocess
from collections.abc import Mapping, Sequence

from orca_daemon.launch.host import Host
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.terminals import CreateParams

MAX_LINUX_STRING = 131_071  # bytes in one argument, or in one NAME=VALUE
MAX_WINDOWS_STRING = 32_766  # UTF-16 units in a command line, or in one variable
_POINTER_BYTES = 8
_HEADROOM = 4096  # for the program's path and what the shell adds to the environment

_SURROGATE = re.compile("[\ud800-\udfff]")


def invalid(message: str) -> OrcaError:
    return OrcaError("invalid_argument", message)


def check_text(text: str, what: str) -> None:
    if "\0" in text:
        raise invalid(f"{what} contains a NUL character, which no program can be given.")
    if _SURROGATE.search(text):
        raise invalid(f"{what} contains a lone surrogate, so it is not valid Unicode.")


def check_params(params: CreateParams) -> None:
    if params.command is not None and params.argv is not None:
        raise invalid("command and argv exclude each other. Pass shell text or exact arguments, not both.")
    if params.exit_with_command and params.command is None and params.argv is None:
        raise invalid("exitWithCommand needs a command or argv.")
    if params.argv is not None:
        if not params.argv or not params.argv[0]:
            raise invalid("argv is empty, or its first item is. It must start with the program to run.")
        if params.argv[0].startswith(("-", "%")):
            raise invalid(
                "argv[0] would be read as an option or a job, not a program. Give the program's path."
            )
        for index, argument in enumerate(params.argv):
            check_text(argument, f"argv[{index}]")
    if params.cwd == "":
        raise invalid("cwd is empty. Name a folder, or leave it out.")
    check_text(params.cwd or "", "cwd")
    check_text(params.command or "", "command")
    check_variables(params.env, "env")


def check_variables(env: Mapping[str, str], what: str) -> None:
    for name, value in env.items():
        check_text(name, f"A name in {what}")
        if not name or "=" in name:
            raise invalid(f"{what} has the name {name[:80]!r}. A name cannot be empty or contain '='.")
        check_text(value, f"{what}[{name[:80]!r}]")


def check_size(size: int, limit: int, what: str, unit: str = "bytes") -> None:
    if size > limit:
        raise OrcaError(
            "limit_exceeded",
            f"{what} is too long: {size:,} {unit}, and the system's limit is {limit:,}. "
            "Put long text in a file, and pass its path.",
            limit=limit,
        )


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def check_sizes(argv: Sequence[str], env: Mapping[str, str], host: Host) -> None:
    """Refuse arguments that are too long now. Later the shell would fail, with no caller to tell."""
    strings = {f"argv[{index}]": argument for index, argument in enumerate(argv)}
    strings |= {f"env[{name[:80]!r}]": f"{name}={value}" for name, value in env.items()}
    if host.platform == "win32":
        strings["argv"] = subprocess.list2cmdline(argv)
        for what, text in strings.items():
            check_size(utf16_length(text), MAX_WINDOWS_STRING, what, "characters")
        return
    total = _HEADROOM
    for what, text in strings.items():
        size = len(text.encode(errors="surrogateescape"))
        if host.platform == "linux":
            check_size(size, MAX_LINUX_STRING, what)
        total += size + 1 + _POINTER_BYTES
    check_size(total, host.arg_max, "argv with the environment")
