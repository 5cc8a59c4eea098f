"""`orca service`."""

import contextlib
import os
import sys
import time
from pathlib import Path

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import Flag, verb
from orca_cli.units import Daemon, Unit, launchd_agent, systemd_unit
from orca_cli.verbs.serve import LISTENER_FLAGS
from orca_cli.verbs.stop import stop_daemon
from orca_daemon.calling.autostart import SERVE_COMMAND, await_service, is_running, stderr_file
from orca_daemon.calling.service import forget_service, run_manager, store_service
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import make_private_folder, write_private

# A service manager gives a bare environment. These find the same programs, language and home as the caller's.
_CARRIED_OVER = ("PATH", "SHELL", "LANG", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
_LEAVING_SECONDS = 30  # launchd kills a job after 20


def _unit(context: Context) -> Unit:
    context.insist_on_this_machine()
    environ = {name: os.environ[name] for name in _CARRIED_OVER if name in os.environ}
    if os.environ.get("ORCA_HOME"):
        environ["ORCA_HOME"] = context.home.folder
    flags = [
        f"{flag.name}={context.params[flag.key]}" for flag in LISTENER_FLAGS if flag.key in context.params
    ]
    daemon = Daemon([*SERVE_COMMAND, *flags], environ, stderr_file(context.home))
    if sys.platform == "darwin":
        desktop = _succeeds(["launchctl", "print", f"gui/{os.getuid()}"])
        return launchd_agent(daemon, os.path.expanduser("~"), os.getuid(), desktop=desktop)
    if sys.platform == "linux":
        return systemd_unit(daemon, os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"))
    raise OrcaError("unsupported", "A service needs systemd or launchd. Here any verb starts the daemon.")


def _succeeds(command: list[str]) -> bool:
    try:
        run_manager(command)
    except OrcaError:
        return False
    return True


def _is_active(unit: Unit) -> bool:
    return any(map(_succeeds, unit.is_active))


def _describe(unit: Unit) -> dict[str, object]:
    return {"manager": unit.manager, "name": unit.name, "path": unit.path}


def _uninstall(context: Context, unit: Unit) -> None:
    # A manager that cannot be asked is not running the service, and must not keep the home tied to it.
    if any([_succeeds(command) for command in unit.unregister]):  # noqa: C419  (each must run)
        # launchd answers before the job has gone, and until then refuses to load it again.
        deadline = time.monotonic() + _LEAVING_SECONDS
        while _is_active(unit) and time.monotonic() < deadline:
            time.sleep(0.1)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(unit.path)
    forget_service(context.home)


@verb(
    "Have systemd or launchd start the daemon at login and restart it after a crash.",
    *LISTENER_FLAGS,
    Flag("dry-run", None, "Print the file and install nothing."),
    examples=["orca service install", "orca service install --listen 0.0.0.0:6769"],
)
def service_install(context: Context) -> None:
    unit = _unit(context)
    result = {**_describe(unit), "text": unit.text}
    if "dryRun" in context.params:
        context.show(result, unit.text.splitlines)
        return
    if os.path.exists(unit.path):
        _uninstall(context, unit)
    write_private(unit.path, unit.text.encode())
    try:
        store_service(context.home, unit.path, unit.start)
        make_private_folder(os.path.dirname(stderr_file(context.home)))
        for command in unit.register:
            run_manager(command)
        stop_daemon(context, {})  # the service takes its terminals over
        run_manager(unit.start)
    except OrcaError as error:
        _uninstall(context, unit)
        raise OrcaError(error.code, f"{error} The service was not installed.") from None
    warnings = []
    try:
        await_service(context.home)
    except OrcaError as error:
        warnings.append(error.message)
    context.show({**result, "warnings": warnings}, lambda: [f"Installed {output.one_line(unit.path)}"])


@verb("Show this home's service, and the file that it has or would have.", examples=["orca service show"])
def service_show(context: Context) -> None:
    unit = _unit(context)
    installed = os.path.exists(unit.path)
    state = {
        **_describe(unit),
        "installed": installed,
        "active": installed and _is_active(unit) and is_running(context.home),
    }
    text = Path(unit.path).read_text("utf-8", "replace") if installed else unit.text
    context.show({**state, "text": text}, lambda: [*output.details(state), "", *text.splitlines()])


@verb("Stop and remove this home's service. Terminals live on.", examples=["orca service remove"])
def service_remove(context: Context) -> None:
    unit = _unit(context)
    removed = os.path.exists(unit.path)
    if removed:
        _uninstall(context, unit)
    summary = f"Removed {unit.name}." if removed else "No service is installed for this home."
    context.show({**_describe(unit), "removed": removed}, lambda: [summary])
