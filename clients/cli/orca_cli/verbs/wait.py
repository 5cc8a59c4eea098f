"""`orca terminal wait`."""

from orca_cli.context import Context
from orca_cli.flags import TERMINAL, TIMEOUT, Flag, choice, verb
from orca_cli.usage import UsageError

_KINDS = ("exit", "text", "idle", "prompt", "tui-idle")
_REASONS = {"timeout": "it timed out", "exited": "the terminal exited"}


@verb(
    "Wait for an exit, text, quiet or a prompt. Exits with 1 if that never comes.",
    TERMINAL,
    choice("for", _KINDS, "What to wait for. Default with --pattern: text.", bare=True),
    Flag("pattern", "RE2", "For text: tried on each rendered line."),
    Flag("since", "OFFSET", "Only output after this offset counts; `send --json` gives one.", int),
    Flag("idle-ms", "N", "For idle and tui-idle: how long it must be quiet.", int),
    TIMEOUT,
    examples=[
        "orca terminal wait demo --for text --pattern 'Listening on port \\d+'",
        "orca terminal wait agent --for tui-idle --timeout-ms 3600000",
    ],
)
def terminal_wait(context: Context) -> int:
    if "pattern" in context.params:
        context.params.setdefault("for", "text")
    if "for" not in context.params:
        raise UsageError("--for is required.")
    result = context.call("terminal.wait")
    found = (result.get(key) for key in ("line", "match", "exitCode", "signal"))
    context.show(result, lambda: [str(value) for value in found if value is not None][:1])
    if not result["satisfied"]:
        reason = result.get("reason")
        context.note(f"Gave up waiting for {context.params['for']}: {_REASONS.get(reason, reason)}.")
    if result.get("truncated"):
        context.note("The output just after --since is no longer held, so it was not searched.")
    return 0 if result["satisfied"] else 1
