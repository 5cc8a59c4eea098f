"""Each result as plain text: the outcome first, then what the terminal printed."""

import json
from collections.abc import Iterator
from itertools import groupby

from orca_mcp.reply import Result


def created(result: Result) -> Iterator[str]:
    if "plan" in result:
        yield "Nothing was created. The plan:"
        yield from (f"{key}: {_quoted(value)}" for key, value in result["plan"].items())
    else:
        yield f"Created {_terminal(result['terminal'])}"


def listed(result: Result) -> Iterator[str]:
    yield from map(_terminal, result["terminals"]) if result["terminals"] else ["There are no terminals."]


def ran(result: Result) -> Iterator[str]:
    if result["completed"]:
        yield f"{_status(result).capitalize()}, after {result['durationMs']:,} ms."
    elif result.get("reason") == "exited":
        yield f"The terminal ended ({_status(result)})."
    else:
        yield f"Not finished after {result['durationMs']:,} ms."
    yield result["output"].removesuffix("\n") or "(no output)"


def sent(result: Result) -> Iterator[str]:
    yield f"Sent {result['bytesWritten']:,} bytes. To wait for what follows, give since: {result['offset']}."


def read(result: Result) -> Iterator[str]:
    yield "\n".join(result["lines"]).rstrip("\n") or "(no lines)"
    yield f"[nextCursor: {result['nextCursor']}]"


def waited(result: Result) -> Iterator[str]:
    outcome = "Satisfied" if result["satisfied"] else f"Not satisfied: {result.get('reason')}"
    yield f"{outcome} ({_status(result)})." if "exitCode" in result else f"{outcome}."
    if result["program"]:
        yield f"Program: {program(result['program'])}"
    if "line" in result:
        yield f"Line: {result['line']}"
    if "answer" in result:
        yield f"Answer:\n{result['answer']}"


def prompted(result: Result) -> Iterator[str]:
    if result["completed"]:
        yield "The turn is over."
    else:
        outcome = "Submitted" if result["submitted"] else "Not submitted"
        yield f"{outcome}; {result['reason']}." if "reason" in result else f"{outcome}."
    if "exitCode" in result:
        yield f"The program ended ({_status(result)})."
    if result["program"]:
        yield f"Program: {program(result['program'])}"
    if result["answer"]:
        yield "Answer:" if result["answerSource"] == "report" else "Drawn on the screen since the prompt:"
        yield result["answer"]


def searched(result: Result) -> Iterator[str]:
    found = [terminal for terminal in result["searched"] if terminal["count"]]
    for terminal in found:
        yield f"{terminal['count']:,} found in {name(terminal | {'handle': terminal['terminal']})}."
    for handle, matches in groupby(result["matches"], lambda match: match["terminal"]):
        if len(found) != 1:
            yield f"In {handle}:"
        for match in matches:
            place = match["source"] if match["cursor"] is None else f"cursor {match['cursor']}"
            yield from (*match["before"], f"[{place}] {match['line']}", *match["after"])
    if not (found or result["matches"]):
        yield "Nothing was found."


def closed(result: Result) -> Iterator[str]:
    yield f"Closed {name(result['terminal'])}."


def failed(result: Result) -> Iterator[str]:
    yield f"Error ({result['error']['code']}): {result['error']['message']}"


def name(terminal: Result) -> str:
    return f"{terminal['handle']} {_quoted(terminal['title'])}" if terminal["title"] else terminal["handle"]


def program(running: Result) -> str:
    reason = f" ({running['reason']})" if running["reason"] else ""
    message = f": {_quoted(running['message'])}" if running["message"] else ""
    return f"{_quoted(running['name'])} is {running['state']}{reason}{message}"


def _terminal(terminal: Result) -> str:
    if terminal["status"] != "running":
        state = f"{terminal['status']} ({_status(terminal)})"
    else:
        state = program(terminal["program"]) if terminal["program"] else terminal["shell"]
    parts = [name(terminal), state, f"in {_quoted(terminal['cwd'])}"]
    if terminal["cwdHost"]:
        parts.append(f"on {_quoted(terminal['cwdHost'])}")
    if (last := terminal["lastCommand"]) and not last["running"]:
        parts.append(f"command {last['id']} gave {_status(last)}")
    if (startup := terminal["startup"]) and startup["state"] != "starting":
        parts.append(f"not ready: {_quoted(startup['message'])}")
    if terminal["project"]:
        parts.append(f"project {_quoted(terminal['project'])}")
    if terminal["notification"]:
        parts.append(f"notification {_quoted(terminal['notification'])}")
    return ", ".join(parts)


def _status(ended: Result) -> str:
    if ended.get("signal"):
        return f"signal {ended['signal']}"
    return f"exit code {'unknown' if ended['exitCode'] is None else ended['exitCode']}"


def _quoted(value: object) -> str:
    """A title or a message is anyone's text, and must not pass for another line of ours."""
    return json.dumps(value, ensure_ascii=False)
