"""The methods about the program in a terminal."""

from orca_daemon.protocol import programs as wire
from orca_daemon.protocol.terminals import TerminalParams, TerminalResult
from orca_daemon.server.call import Call, Handler
from orca_daemon.terminals.input.ledger import mutation_of
from orca_daemon.terminals.program.explain import explain

_NO_PROGRAM = "The shell is at its prompt, so there is no program for this report to be about."


async def _prompt(call: Call, params: wire.PromptParams) -> wire.PromptResult:
    terminal = call.runtime.pool.find(params.terminal)
    mutation = mutation_of(call.credential_id, params.client_mutation_id, params.text)
    if (turn := terminal.prompts.find(mutation)) and (first := turn.outcome(params.wait)):
        return first
    call.runtime.pool.profiles.refresh_soon()
    return await terminal.controls.prompter.prompt(params, mutation, call.share)


async def _report(call: Call, params: wire.ReportParams) -> wire.ReportResult:
    terminal = call.runtime.pool.find(params.terminal)
    terminal.life.require_running()
    taken = terminal.tracker and terminal.tracker.report(params)
    warnings = [] if taken else [_NO_PROGRAM]
    if not params.state and (params.message or params.reason):
        warnings.append("A message or a reason counts only together with a state.")
    return wire.ReportResult(terminal.describe(), warnings)


async def _seen(call: Call, params: TerminalParams) -> TerminalResult:
    terminal = call.runtime.pool.find(params.terminal)
    terminal.mark_seen()
    return TerminalResult(terminal.describe())


async def _dialog(call: Call, params: TerminalParams) -> wire.DialogResult:
    terminal = call.runtime.pool.find(params.terminal)

    def look() -> wire.DialogResult:
        if not (terminal.life.running and (tracker := terminal.tracker)):
            return wire.DialogResult(None, None, None)
        dialog = terminal.controls.dialogs.current()
        return wire.DialogResult(
            tracker.program, dialog, tracker.standing.reports.answer if tracker.standing else None
        )

    return await call.share.run(look)


async def _explain(call: Call, params: TerminalParams) -> wire.ExplainResult:
    pool = call.runtime.pool
    terminal = pool.find(params.terminal)
    await pool.profiles.refresh()
    return await call.share.run(lambda: explain(terminal.tracker, pool.profiles.warnings))


HANDLERS: dict[str, Handler] = {
    "terminal.prompt": _prompt,
    "terminal.report": _report,
    "terminal.seen": _seen,
    "terminal.dialog": _dialog,
    "terminal.explain": _explain,
}
