"""The file and the commands for a systemd user unit or a launchd agent. No I/O."""

import os
import plistlib
import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from orca_daemon.protocol.errors import OrcaError

_NAME = "orca-daemon"
_SYSTEMCTL = ["systemctl", "--user"]
# After a reboot, a login over SSH may find the agent not loaded.
_START_OR_LOAD = 'launchctl kickstart "$1/$2" || launchctl bootstrap "$1" "$3"'


class Unit(NamedTuple):
    manager: str
    name: str
    path: str
    text: str
    register: list[list[str]]  # commands to run once the file is written
    start: list[str]
    unregister: list[list[str]]  # these stop the daemon too. Some may fail
    is_active: list[list[str]]  # one of these succeeds until the service has gone


class Daemon(NamedTuple):
    """What the service runs."""

    command: Sequence[str]
    environ: Mapping[str, str]
    stderr_file: str


def service_name(environ: Mapping[str, str]) -> str:
    """Each `ORCA_HOME` gets a service of its own."""
    home = environ.get("ORCA_HOME")
    return f"{_NAME}-{zlib.crc32(os.fsencode(os.path.realpath(home))):08x}" if home else _NAME


def _quoted(word: str) -> str:
    """Quote for systemd, which expands `%` everywhere and reads C escapes inside quotes."""
    plain = (chr(b) if 0x20 <= b < 0x7F and b not in b'"\\' else f"\\x{b:02x}" for b in os.fsencode(word))
    return '"' + "".join(plain).replace("%", "%%") + '"'


def systemd_unit(daemon: Daemon, config_folder: str) -> Unit:
    name = f"{service_name(daemon.environ)}.service"
    program, *arguments = daemon.command
    if any(character in "\"'\\" or not character.isprintable() for character in program):
        raise OrcaError(
            "unsupported",
            "systemd runs no program with a quote, backslash or control character in its path, as "
            f"{program!r} has. Install orca-daemon in another folder.",
        )
    # systemd expands `$NAME` in the arguments but not in the program, so only they are escaped.
    words = [program, *(argument.replace("$", "$$") for argument in arguments)]
    lines = [
        "[Unit]",
        "Description=orca-daemon, the terminal host",
        "",
        "[Service]",
        f"ExecStart={' '.join(map(_quoted, words))}",
        *(f"Environment={_quoted(f'{key}={value}')}" for key, value in daemon.environ.items()),
        "Restart=on-failure",
        "RestartSec=1",
        "# The keeper and every terminal are in this unit's control group, and must outlive the daemon.",
        "KillMode=process",
        "# One program that runs out of memory is no reason to stop the daemon.",
        "OOMPolicy=continue",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    return Unit(
        "systemd",
        name,
        os.path.join(config_folder, "systemd", "user", name),
        "".join(f"{line}\n" for line in lines),
        register=[[*_SYSTEMCTL, "daemon-reload"], [*_SYSTEMCTL, "enable", name]],
        start=[*_SYSTEMCTL, "start", name],
        unregister=[[*_SYSTEMCTL, "disable", "--now", name]],
        is_active=[[*_SYSTEMCTL, "is-active", "--quiet", name]],
    )


def launchd_agent(daemon: Daemon, user_folder: str, uid: int, *, desktop: bool) -> Unit:
    """`desktop` tells whether the user is logged in at the screen. Only then is there a `gui` domain."""
    name = f"local.{service_name(daemon.environ)}"
    path = os.path.join(user_folder, "Library", "LaunchAgents", f"{name}.plist")
    domain = f"{'gui' if desktop else 'user'}/{uid}"
    targets = [f"{kind}/{uid}/{name}" for kind in ("gui", "user")]  # it may have been installed either way
    agent = {
        "Label": name,
        "ProgramArguments": list(daemon.command),
        "EnvironmentVariables": dict(daemon.environ),
        "LimitLoadToSessionType": "Aqua" if desktop else "Background",
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},  # so that `orca stop` is not undone
        "AbandonProcessGroup": True,  # the keeper must outlive the daemon
        "ProcessType": "Interactive",  # or every terminal would be throttled as background work
        "StandardErrorPath": daemon.stderr_file,
    }
    try:
        text = plistlib.dumps(agent).decode()
    except ValueError as error:
        raise OrcaError("invalid_argument", f"A launchd agent cannot hold that value: {error}.") from None
    return Unit(
        "launchd",
        name,
        path,
        text,
        register=[["launchctl", "bootstrap", domain, path]],
        start=["/bin/sh", "-c", _START_OR_LOAD, "sh", domain, name, path],
        unregister=[["launchctl", "bootout", target] for target in targets],
        is_active=[["launchctl", "print", target] for target in targets],
    )
