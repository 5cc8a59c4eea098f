"""`orca terminal wait`."""

from __future__ import annotations

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import TIMEOUT, Flag, choice, verb
from orca_cli.programs import summary
from orca_cli.usage import UsageError, suggestion
from orca_daemon.protocol.errors import OrcaError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Params = dict[str, Any]
    Result = dict[str, Any]

_KINDS = ("exit", "text", "idle", "prompt", "tui-idle", "blocked", "settled", "launched")
_REASONS = {
    "timeout": "it timed out",
    "exited": "the program exited",
    "not_launched": "the launch has not started",
}
_OFFSETS = {"since": "--since", "alsoSince": "--also-since"}


@verb(
    "Wait for an exit, text, quiet, a prompt or an agent. Exits with 1 if that never comes.",
    Flag("terminal", "TERMINAL", "With several, return at the first.", required=True, bare=True, repeat=True),
    choice("for", _KINDS, "What to wait for. Default with --pattern: text.", bare=True),
    Flag("all", None, "With several terminals, return at the last."),
    Flag("pattern", "RE2", "For text: tried on each rendered line."),
    Flag("since", "OFFSET", "Only output after this offset counts. One for each terminal.", int, repeat=True),
    Flag(
        "also-since", "OFFSET", "For text: output after this counts as well as the screen.", int, repeat=True
    ),
    Flag("idle-ms", "N", "For idle and tui-idle: how long it must be quiet.", int),
    Flag("while-running", None, "Give up once the program in the foreground ends."),
    TIMEOUT,
    examples=[
        "orca terminal wait demo --for text --pattern 'Listening on port \\d+'",
        "orca terminal wait fix --for settled --timeout-ms 3600000",
        "orca terminal wait api web --for prompt --all",
    ],
)
def terminal_wait(context: Context) -> int:
    params = context.params
    names, for_all = params.pop("terminal"), params.pop("all", False)
    if "pattern" in params:
        params.setdefault("for", "text")
    if "for" not in params:
        hint = suggestion(names[-1], _KINDS) if names[1:] else ""
        raise UsageError(f"--for is required: {', '.join(_KINDS)}.{hint}")
    waits = _one_for_each(names, params)
    if len(waits) == 1 and not for_all:
        result = context.call("terminal.wait", waits[0])
        found = _found(result, params["for"])
        result["terminal"] = context.handles.get(names[0], names[0])
        context.show(result, lambda: [] if found is None else [found])
        _explain(context, result, "")
        return 0 if result["satisfied"] else 1

    named: dict[str, Params] = {}  # by handle
    for wait in waits:
        named.setdefault(context.handle_of(wait["terminal"]), wait)
    results = _wait_for_several(context, named, for_all)
    satisfied = [result for result in results if result["satisfied"]]
    missed = [result for result in results if not result["satisfied"]] if for_all or not satisfied else []
    deciding = (missed or satisfied)[-1]

    def line(result: Result) -> str:
        values = named[result["terminal"]]["terminal"], _found(result, params["for"])
        return "\t".join(output.one_line(value) for value in values if value is not None)

    context.show(deciding | {"results": results}, lambda: map(line, satisfied))
    for result in missed:
        _explain(context, result, f"{named[result['terminal']]['terminal']}: ")
    return 1 if missed else 0


def _one_for_each(names: list[str], params: Params) -> list[Params]:
    waits = [params | {"terminal": name} for name in names]
    for key in params.keys() & _OFFSETS:
        offsets = params[key] * len(names) if params[key] == [0] else params[key]
        if len(offsets) != len(names):
            raise UsageError(f"An offset belongs to one terminal, so give {_OFFSETS[key]} once for each.")
        for wait, offset in zip(waits, offsets, strict=True):
            wait[key] = offset
    return waits


def _wait_for_several(context: Context, waits: dict[str, Params], for_all: bool) -> list[Result]:
    """The results in the order of their coming. One that gives up does not end the wait for the others."""
    from orca_cli.together import start_each
    from orca_daemon.calling.threads import interruptibly

    arrivals = start_each(waits, lambda h: context.call("terminal.wait", waits[h] | {"terminal": h}))
    results: list[Result] = []
    for _ in waits:
        handle, result = interruptibly(arrivals.get)
        if isinstance(result, OrcaError):
            message = f"{waits[handle]['terminal']}: {result}"
            raise OrcaError(result.code, message, **result.data | {"terminal": handle})
        results.append(result | {"terminal": handle})
        if result["satisfied"] and not for_all:
            break
    return results


def _found(result: Result, kind: str) -> str | None:
    found = [result.get(key) for key in ("line", "match", "answer", "exitCode", "signal")]
    if result["satisfied"] and kind in ("blocked", "settled") and result.get("program"):
        found.append(output.one_line(summary(result["program"])))
    return next((str(value) for value in found if value is not None), None)


def _explain(context: Context, result: Result, prefix: str) -> None:
    if not result["satisfied"]:
        reason = result.get("reason", "")
        context.note(f"{prefix}Gave up waiting for {context.params['for']}: {_REASONS.get(reason, reason)}.")
    if result.get("truncated"):
        context.note(f"{prefix}Some of the output had left the ring, so it was not searched.")
