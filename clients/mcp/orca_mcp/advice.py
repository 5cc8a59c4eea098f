"""What a model should do next, after a call that failed or did not finish."""

import json
from collections.abc import Iterator

from orca_client import OrcaError
from orca_mcp import words
from orca_mcp.reply import Result

_BY_CODE = {
    "terminal_not_found": "terminal_list shows them all, and terminal_create starts one.",
    "terminal_exited": "terminal_read still gives its text, and terminal_create starts a new one.",
    "project_not_found": "Only the user can add a project, with `orca project add`.",
    "runtime_unavailable": "Nothing was done. Try again, and tell the user if it lasts.",
    "outcome_unknown": "Look with terminal_list or terminal_read before you repeat it.",
    "incompatible_runtime": "Tell the user. What the host's version has still works.",
    "unauthorized": "Tell the user, who must pair this machine with the host again.",
    "internal_error": "Tell the user; `orca status` names the daemon's log.",
}


def call(tool: str, terminal: str, **params: object) -> str:
    """Spell a call so that it can be copied. `for_` stands for `for`."""
    given = {name.rstrip("_"): value for name, value in params.items() if value is not None}
    return f"{tool} {json.dumps({'terminal': terminal, **given}, ensure_ascii=False)}"


def after_error(error: OrcaError, tool: str, terminal: str | None) -> Iterator[str]:
    reason = error.data.get("reason")
    if identity := error.data.get("clientMutationId"):
        yield f'Repeat the call with "clientMutationId": "{identity}", and it takes effect only once.'
    elif error.code in _BY_CODE:
        yield _BY_CODE[error.code]
    elif not terminal:
        return
    elif error.code == "terminal_busy" and reason == "no_program":
        yield "Start an agent with terminal_create and argv. For a shell command use terminal_run."
    elif error.code == "terminal_busy" and tool == "terminal_run":
        yield (
            f"The command was not typed. {call('terminal_wait', terminal, for_='prompt')} waits for the "
            f"shell, and {call('terminal_send', terminal, interrupt=True)} stops what holds it. "
            "terminal_send types into a running program, and terminal_create gives you another shell."
        )
    elif error.code == "terminal_busy":
        yield from _at_a_question(terminal)
    elif error.code == "unsupported" and tool == "terminal_run":
        yield "Or type the command with terminal_send and enter, then use terminal_wait and terminal_read."


def after_run(terminal: Result, command: int | None, cursor: int, *, begun: bool) -> Iterator[str]:
    """For a run that has timed out. `command` is its id if that is known, and `cursor` is from before it."""
    handle, program = terminal["handle"], terminal["program"]
    if terminal["startup"]:
        yield f"The shell is not ready, so the command was not typed. {terminal['startup']['message']}"
        return
    read = call("terminal_read", handle, command=command, cursor=None if command else cursor)
    known = "The command was not stopped" if begun else "The command may have been started"
    yield (
        f"{known}, so do not run it again. "
        f"{call('terminal_wait', handle, for_='prompt')} waits for its end and gives its exit code, then "
        f"{read} its output. "
        f"{call('terminal_send', handle, interrupt=True)} stops it."
    )
    if program and program["state"] == "blocked":
        yield f"It waits for input: {words.program(program)}."
        yield from _at_a_question(handle)


def after_wait(result: Result, params: Result) -> Iterator[str]:
    """`params` are those that carry the wait on."""
    handle, program = params["terminal"], result["program"]
    if result.get("reason") == "timeout":
        yield (
            f"To go on waiting: {call('terminal_wait', **params)}. "
            f"To see what it is doing: {call('terminal_read', handle, screen=True)}."
        )
    elif result.get("reason") == "not_launched":
        yield f"Its command has not started. To see why: {call('terminal_read', handle, screen=True)}."
    elif not result["satisfied"]:
        yield f"It ended first. To see why: {call('terminal_read', handle, limit=50)}."
    if result.get("truncated"):
        yield "Some output was too old to be searched."
    if program and program["state"] == "blocked":
        yield from _at_a_question(handle)
    elif program and params["for"] == "settled" and result["satisfied"] and "answer" not in result:
        yield f"For its answer: {call('terminal_read', handle, limit=200)}."


def after_prompt(result: Result, handle: str) -> Iterator[str]:
    reason = result.get("reason")
    if reason == "timeout" and not result["submitted"]:
        yield "The agent was not ready, so nothing was typed. Repeat this call to go on waiting."
    elif reason == "blocked":
        yield from _at_a_question(handle)
        yield "Then use terminal_wait for settled, since the offset of that send. Do not prompt again."
    elif reason in ("error", "exited"):
        yield f"To see why: {call('terminal_read', handle, limit=50)}."
    elif not result["completed"]:
        wait = call("terminal_wait", handle, for_="settled", since=result["offset"])
        yield f"The agent has the prompt, so do not give it again. For the end of its turn: {wait}."


def _at_a_question(handle: str) -> Iterator[str]:
    yield f"{call('terminal_read', handle, screen=True)} shows what it asks."
    yield "Answer with terminal_send if that is yours to decide, and else ask the user."
