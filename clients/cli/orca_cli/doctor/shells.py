"""The shells, their hooks and the agents, as a new terminal finds them."""

import os
import shlex
import shutil
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

from orca_cli.context import Context
from orca_cli.doctor.finding import Finding
from orca_daemon.calling.create import with_caller
from orca_daemon.protocol.errors import OrcaError

_PROMPT_MS = 15_000
_RUN_MS = 5_000
_HOOK = "orca shell hook"  # both the line that calls it and the lines that it prints have this
_RC_FILES = {"bash": "~/.bashrc", "zsh": "~/.zshrc", "fish": "~/.config/fish/config.fish"}
_TRY_IT = "Run `orca attach scratch` and create that terminal, to see what its start-up files do."


def shells_and_agents(context: Context, status: dict[str, Any]) -> Iterator[Finding]:
    listed = context.call("shell.list", {})
    names = [shell["name"] for shell in listed["shells"]]
    yield Finding("shell", "ok", f"Installed: {', '.join(names) or 'none'}")
    for warning in listed["warnings"]:
        yield Finding("shell", "fault", warning, "Choose one with `orca settings set terminal.shell NAME`.")
    if context.daemon_is_local:
        yield from _rc_files(names)
    if status["scope"] == "view":
        yield Finding("shell", "note", "None was tried, since this device may only watch.")
        return
    name = next((shell["name"] for shell in listed["shells"] if shell["default"]), "The shell")
    try:
        created = context.call("terminal.create", with_caller({"title": "doctor"}, context.local_status()))
    except OrcaError as error:
        yield Finding(
            "shell", "fault", error.message, "`orca shell list` shows the choices for terminal.shell."
        )
        return
    handle = created["terminal"]["handle"]
    try:
        runs = yield from _try_shell(context, handle, name)
        yield from _agents(context, handle if runs and name in _RC_FILES else None)
    finally:
        context.call("terminal.close", {"terminal": handle})


def _rc_files(installed: list[str]) -> Iterator[Finding]:
    for name, file in _RC_FILES.items():
        path = Path(file).expanduser()
        if name in installed and path.is_file() and _HOOK.encode() not in path.read_bytes():
            message = f"A nested or `exec`ed {name} will have no hook, so `run` will not work in it."
            yield Finding("shell", "note", message, f"Run `{_HOOK} {name} >> {file}`.")


def _try_shell(context: Context, handle: str, name: str) -> Generator[Finding, None, bool]:
    """Return whether it runs commands."""
    try:
        waited = context.call("terminal.wait", {"terminal": handle, "for": "prompt", "timeoutMs": _PROMPT_MS})
        if not waited["satisfied"]:
            terminal = context.call("terminal.show", {"terminal": handle})["terminal"]
            ended = terminal["status"] != "running"
            why = (terminal.get("startup") or {}).get("message", "It has ended." if ended else "")
            yield Finding("shell", "fault", f"{name} showed no prompt. {why}".strip(), _TRY_IT)
            return False
        ran = _run(context, handle, "echo 42")
    except OrcaError as error:
        yield Finding("shell", "fault", error.message, _TRY_IT)
        return False
    if ran["exitCode"] == 0 and ran["output"].strip() == "42":
        yield Finding("shell", "ok", f"{name} starts, marks its prompt and runs a command")
    else:
        yield Finding("shell", "fault", f"In {name}, `echo 42` gave {ran['output'][:200]!r}.", _TRY_IT)
    return bool(ran["completed"])


def _run(context: Context, handle: str, command: str) -> Any:
    """The space keeps it out of most shells' history."""
    return context.call("terminal.run", {"terminal": handle, "command": f" {command}", "timeoutMs": _RUN_MS})


def _agents(context: Context, handle: str | None) -> Iterator[Finding]:
    """With a terminal, ask its shell for each: a launch goes by the login profile's PATH, not by ours."""
    agents, found = context.call("agent.list", {})["agents"], False
    for agent in agents:
        command = agent["command"]
        path = agent["path"] or (shutil.which(command) if context.daemon_is_local else None)
        asked = handle and _run(context, handle, f"command -v {shlex.quote(command)} && true")
        if asked and asked["exitCode"] == 0:
            yield Finding("agents", "ok", f"{agent['name']}: {asked['output'].strip()}")
        elif asked and path:
            message = f"{agent['name']} is at {path}, but a new terminal does not find it."
            yield Finding(
                "agents", "fault", message, f"Add {os.path.dirname(path)} to PATH in your login profile."
            )
        elif path:
            yield Finding("agents", "ok", f"{agent['name']}: {path}")
        else:
            continue
        found = True
    if not found:
        yield Finding("agents", "note", f"None is installed of {', '.join(a['name'] for a in agents)}.")
