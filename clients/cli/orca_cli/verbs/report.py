"""`orca terminal report`, which agents' hooks run at every turn."""

from __future__ import annotations

import json
import os
import sys
import time

from orca_cli import stdin
from orca_cli.context import Context
from orca_cli.flags import Flag, choice, verb
from orca_cli.usage import UsageError
from orca_daemon.calling import one_shot
from orca_daemon.calling.messages import encode_request
from orca_daemon.calling.target import local_target
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home
from orca_daemon.protocol.wire import MAX_MESSAGE_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STATES = ("starting", "working", "blocked", "done", "idle", "error", "unknown")
_FIELDS = ("state", "reason", "message", "answer", "session")
_MAX_JSON_BYTES = 4 * MAX_MESSAGE_BYTES  # a hook's JSON holds more than we take from it
_HOOK_SECONDS = 2.0
_OUTAGE_SECONDS = 60.0
_RETRY_SECONDS = 0.25


def _field(text: str) -> tuple[str, str]:
    name, key = text.split("=", 1)
    return _FIELDS[_FIELDS.index(name)], key


@verb(
    "Say what the program in a terminal is doing. It never starts a daemon.",
    choice("state", _STATES, "`unknown` withdraws an earlier report.", bare=True),
    choice("reason", ("permission", "question", "auth"), "For blocked."),
    Flag("message", "TEXT", "One line for people, such as the question."),
    Flag("answer", "TEXT", "The agent's last message."),
    Flag("session", "ID", "The agent's own name for the conversation."),
    Flag("stdin", None, "Take --answer from standard input."),
    Flag(
        "field", "NAME=KEY", "Take a flag from JSON on standard input. May be repeated.", _field, repeat=True
    ),
    Flag("terminal", "TERMINAL", "Default: $ORCA_TERMINAL, which is the one that this runs in."),
    Flag("hook", None, "Print nothing and exit with 0, whatever happens. Only for a daemon on this machine."),
    Flag("home", "FOLDER", "Tell the daemon of this ORCA_HOME, whatever the variables say."),
    examples=[
        "orca terminal report --state blocked --reason question --message 'Deploy to production?'",
        "orca terminal report --hook --field answer=last_assistant_message --field session=session_id",
    ],
)
def terminal_report(context: Context) -> None:
    params = context.params
    context.never_start()
    if "home" in params or "hook" in params:
        context.insist_on_this_machine()
        context.home = Home(params.pop("home", None))
    if params.pop("hook", False):
        if params.get("terminal") == ".":  # which is the default
            del params["terminal"]
        try:  # noqa: SIM105 (importing contextlib is a measurable part of this call)
            _report_as_hook(context.home, _completed(params))
        except OrcaError:
            pass
    else:
        context.show(context.call("terminal.report", _completed(params)))


def _completed(params: dict[str, Any]) -> dict[str, Any]:
    """Add what standard input and the environment give."""
    fields, piped = params.pop("field", []), params.pop("stdin", False)
    if piped and (fields or "answer" in params):
        raise UsageError("--stdin goes with neither --field nor --answer.")
    if not (fields or piped or params.keys() & _FIELDS):
        raise UsageError("There is nothing to report. Give --state, --answer or --session.")
    if not params.setdefault("terminal", os.environ.get("ORCA_TERMINAL")):
        raise UsageError("--terminal is required, because ORCA_TERMINAL is not set.")
    if piped:
        params["answer"] = stdin.decode(stdin.read(MAX_MESSAGE_BYTES), MAX_MESSAGE_BYTES, "the message limit")
    return params | _from_json(fields) if fields else params


def _from_json(fields: list[tuple[str, str]]) -> dict[str, str]:
    """A key such as `a.b` looks inside `a`. One that is missing or holds no text is left out."""
    try:
        event = json.loads(stdin.decode(stdin.read(_MAX_JSON_BYTES), _MAX_JSON_BYTES, "the limit"))
    except (ValueError, RecursionError) as error:
        raise OrcaError("invalid_argument", f"--field needs JSON on standard input: {error}.") from None
    found = {}
    for name, key in fields:
        value = event
        for part in key.split("."):
            value = value.get(part) if isinstance(value, dict) else None
        if isinstance(value, str) and value:
            found[name] = value.encode(errors="replace").decode()  # JSON can hold half a character
    return found


def _report_as_hook(home: Home, params: dict[str, Any]) -> None:
    """An answer outlasts a restart of the daemon, in the background. A state would be out of date by then."""
    request = encode_request("terminal.report", params, 1)
    if _delivered(home, request) or "state" in params:
        return
    if sys.platform == "win32" or os.fork():  # on Windows the terminal has ended with the daemon
        return
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):  # the agent may be waiting for these to close
        os.dup2(nowhere, descriptor)
    deadline = time.monotonic() + _OUTAGE_SECONDS
    while time.monotonic() < deadline and os.path.isdir(home.folder) and not _delivered(home, request):
        time.sleep(_RETRY_SECONDS)


def _delivered(home: Home, request: bytes) -> bool:
    try:
        one_shot.call(local_target(home), request, _HOOK_SECONDS)
    except OrcaError as error:
        # A daemon that has just started may have another token than the one that we read.
        if error.code not in ("runtime_unavailable", "outcome_unknown", "unauthorized"):
            raise
        return False
    return True
