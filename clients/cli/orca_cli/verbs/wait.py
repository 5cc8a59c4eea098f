"""`orca terminal wait`."""

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import TERMINAL, TIMEOUT, Flag, choice, verb
from orca_cli.programs import summary
from orca_cli.usage import UsageError

_KINDS = ("exit", "text", "idle", "prompt", "tui-idle", "blocked", "settled", "launched")
_REASONS = {
    "timeout": "it timed out",
    "exited": "the program exited",
    "not_launched": "the launch has not started",
}


@verb(
    "Wait for an exit, text, quiet, a prompt or an agent. Exits with 1 if that never comes.",
    TERMINAL,
    choice("for", _KINDS, "What to wait for. Default with --pattern: text.", bare=True),
    Flag("pattern", "RE2", "For text: tried on each rendered line."),
    Flag("since", "OFFSET", "Only output after this offset counts; `send --json` gives one.", int),
    Flag("also-since", "OFFSET", "For text: output after this offset counts as well as the screen.", int),
    Flag("idle-ms", "N", "For idle and tui-idle: how long it must be quiet.", int),
    Flag("while-running", None, "Give up once the program in the foreground ends."),
    TIMEOUT,
    examples=[
        "orca terminal wait demo --for text --pattern 'Listening on port \\d+'",
        "orca terminal wait fix --for settled --timeout-ms 3600000",
    ],
)
def terminal_wait(context: Context) -> int:
    if "pattern" in context.params:
        context.params.setdefault("for", "text")
    if "for" not in context.params:
        raise UsageError("--for is required.")
    result = context.call("terminal.wait")
    found = [result.get(key) for key in ("line", "match", "answer", "exitCode", "signal")]
    if result["satisfied"] and context.params["for"] in ("blocked", "settled") and result.get("program"):
        found.append(output.one_line(summary(result["program"])))
    context.show(result, lambda: [str(value) for value in found if value is not None][:1])
    if not result["satisfied"]:
        reason = result.get("reason")
        context.note(f"Gave up waiting for {context.params['for']}: {_REASONS.get(reason, reason)}.")
    if result.get("truncated"):
        context.note("Some of the output had left the ring, so it was not searched.")
    return 0 if result["satisfied"] else 1
