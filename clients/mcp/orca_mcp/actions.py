"""What each tool does, once its call has been checked. `terminal` in the parameters is a handle by now."""

import contextlib
import secrets
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from orca_client import OrcaError
from orca_daemon.protocol.versions import SEND_ONCE
from orca_mcp import advice, words
from orca_mcp.advice import call as spell
from orca_mcp.link import Link
from orca_mcp.own_terminal import OwnTerminal
from orca_mcp.reply import Reply, Result, fit, most
from orca_mcp.tools import Tool

_NAMES_SHARE = 0.5  # of a list that does not fit, for the names of those that are left out
_EXCERPT_CHARS = 400


class Call(NamedTuple):
    tool: Tool
    params: Result
    link: Link
    status: Result  # the daemon's
    own: OwnTerminal
    conversation: object  # the caller's, if its client says
    max_chars: int
    deadline: float  # for waiting, by `time.monotonic`
    terminal: Result  # the one that it names, as it was before the call; else empty

    @property
    def handle(self) -> str:
        return str(self.params["terminal"])

    def may_come_from(self, terminal: Result) -> bool:
        return self.own.may_be(terminal, self.status["hostname"], self.conversation)

    def keywords(self, **more: object) -> Result:
        """The parameters for the client's method, with a timeout that keeps to the deadline."""
        params: Result = self.params | more
        if "timeoutMs" in self.tool.parameters:
            left = max(round((self.deadline - time.monotonic()) * 1000), 0)
            params["timeoutMs"] = min(params.get("timeoutMs", left), left)
        return self.tool.keywords(params)

    async def ask(self, **more: object) -> Result:
        return await self.link.ask(self.tool.name, **self.keywords(**more))

    async def ask_with_id(self) -> Result:
        """With an id, a call that a restart has cut off can be repeated, and still takes effect once."""
        return await self.ask(clientMutationId=self.params.get("clientMutationId") or secrets.token_hex(16))

    async def ask_once(self) -> Result:
        return await self.link.ask_once(self.tool.name, **self.keywords())

    async def follow(self) -> Result:
        return await self.link.follow(self.tool.name, **self.keywords())


async def _create(call: Call) -> Reply:
    if call.params.pop("dryRun", False):
        result = await call.link.ask("terminal_plan", **call.keywords())
    else:
        result = await call.ask_with_id()
        call.own.note_created(result["terminal"]["handle"], call.conversation)
    return fit(Reply(result, words.created), call.max_chars)


async def _list(call: Call) -> Reply:
    terminals = (await call.ask())["terminals"]
    own = [one["handle"] for one in terminals if call.may_come_from(one) and not call.own.is_shared]
    whole = Reply({"terminals": terminals}, words.listed, tuple(f"You run in {handle}." for handle in own))
    if whole.size <= call.max_chars:
        return whole
    ranked = sorted(terminals, key=_importance)
    ranked.reverse()  # which also puts the newest first among equals

    def first(count: int) -> Reply:
        kept = {one["handle"] for one in ranked[:count]}
        names = ", ".join(map(words.name, ranked[count:]))[: int(call.max_chars * _NAMES_SHARE)]
        result = {"terminals": [one for one in terminals if one["handle"] in kept], "truncated": True}
        return whole._replace(result=result).advising(
            f"{len(ranked) - count} more did not fit; those that need attention, run or are new came first. "
            f"Give project to list fewer. Left out: {names}"
        )

    return fit(first(most(first, range(1, len(ranked) + 1), call.max_chars)), call.max_chars)


def _importance(terminal: Result) -> tuple[bool, bool]:
    running = terminal["status"] == "running"
    return (running and terminal["activity"] == "attention") or terminal["failed"], running


async def _run(call: Call) -> Reply:
    cursor = (await call.link.ask("terminal_read", terminal=call.handle, limit=0))["nextCursor"]
    reply = Reply(await call.follow(), words.ran)
    if reply.result["truncated"]:
        reply = reply.advising("The terminal did not keep the start of the output.")
    timed_out = reply.result.get("reason") == "timeout"
    if not timed_out and reply.size <= call.max_chars:
        return reply
    now = call.terminal
    with contextlib.suppress(OrcaError):  # the command has run, so its result must get through
        now = (await call.link.ask("terminal_show", terminal=call.handle))["terminal"]
    command = _run_since(call.terminal, now)
    if timed_out:
        begun = bool(command or reply.result["output"])
        reply = reply.advising(*advice.after_run(now, command, cursor, begun=begun))
    return fit(reply, call.max_chars, _the_rest(call.handle, cursor, command))


def _run_since(before: Result, now: Result) -> int | None:
    """The id of the command that was run between two looks at a terminal, if its history shows just one."""
    last, expected = now["lastCommand"], before["lastCommand"]["id"] + 1 if before["lastCommand"] else 1
    return expected if last and (last["id"], last["source"]) == (expected, "run") else None


async def _send(call: Call) -> Reply:
    result = await (call.ask_with_id() if SEND_ONCE in call.status["capabilities"] else call.ask_once())
    return fit(Reply(result, words.sent), call.max_chars)


async def _read(call: Call) -> Reply:
    if "cursor" in call.params:
        return await _read_page(call)
    reply = Reply(await call.ask(), words.read)
    if reply.result["limited"]:
        reply = reply.advising("There are earlier lines: raise limit for them.")
    elif reply.result["truncated"]:
        reply = reply.advising("The terminal no longer has the earliest of these lines.")
    if call.params.get("screen"):
        return fit(reply, call.max_chars, "The middle was left out. limit gives only the last rows.")
    return fit(reply, call.max_chars, _the_rest(call.handle, 0, call.params.get("command")))


async def _read_page(call: Call) -> Reply:
    """A reader with a cursor wants every line, so it gets fewer of them instead of a head and a tail."""

    def page(result: Result, *, shortened: bool) -> Reply:
        reply = Reply(result | {"truncated": True} if shortened else result, words.read)
        if result["truncated"]:
            reply = reply.advising("Some lines after that cursor are no longer kept, or may have come twice.")
        if result["limited"] or shortened:
            command = call.params.get("command")
            more = spell("terminal_read", call.handle, command=command, cursor=result["nextCursor"])
            end = spell("terminal_read", call.handle, command=command, limit=50)
            reply = reply.advising(f"More lines follow. For the next: {more}. For the last: {end}.")
        return reply

    result = await call.ask(limit=min(call.params.get("limit", call.max_chars), call.max_chars))
    reply, lines = page(result, shortened=False), result["lines"]
    if reply.size > call.max_chars and len(lines) > 1:
        count = most(
            lambda count: page(result | {"lines": lines[:count]}, shortened=True),
            range(1, len(lines)),
            call.max_chars,
        )
        reply = page(await call.ask(limit=count), shortened=True)  # only the daemon knows the next cursor
    return fit(reply, call.max_chars, "A line was too long. Have its program write it to a file.")


async def _wait(call: Call) -> Reply:
    onward = {name: value for name, value in call.params.items() if name != "timeoutMs"}
    if onward["for"] == "text" and onward.keys().isdisjoint(("since", "alsoSince")):
        # Or the next wait would miss a line that came, and scrolled away, while the model was thinking.
        onward["alsoSince"] = (await call.link.ask("terminal_show", terminal=call.handle))["offset"]
    result = await call.follow()
    reply = Reply(result, words.waited, tuple(advice.after_wait(result, onward)))
    return fit(reply, call.max_chars, _the_rest(call.handle, 0))


async def _prompt(call: Call) -> Reply:
    result = await call.follow()
    reply = Reply(result, words.prompted, tuple(advice.after_prompt(result, call.handle)))
    if result["truncated"]:
        reply = reply.advising(
            "Part of the answer may be missing. An agent created with hooks gives it whole."
        )
    return fit(
        reply, call.max_chars, "The middle was left out. For all of it, have the agent write it to a file."
    )


async def _search(call: Call) -> Reply:
    result = await call.ask()
    reply = Reply(result, words.searched)
    if result["limited"]:
        reply = reply.advising("There are more matches than these. Narrow the pattern, or give terminal.")
    if result["truncated"]:
        reply = reply.advising("Some text is no longer kept, or was not reached, so a match may be missing.")
    if reply.size <= call.max_chars:
        return reply
    lighter = {
        "matches": [_around_the_match(match) for match in result["matches"]],
        "searched": [terminal for terminal in result["searched"] if terminal["count"]],
        "nextPage": None,  # it would pass over the matches that do not fit
        "truncated": True,
    }
    the_rest = "Not all of it fitted. Narrow the pattern, or use terminal_read from a match's cursor."
    return fit(reply._replace(result=result | lighter).advising(the_rest), call.max_chars)


def _around_the_match(match: Result) -> Result:
    """Shorten a long line. Cutting its middle out, as for other text, could take the match with it."""
    line, spans = match["line"], match["spans"]
    if len(line) <= _EXCERPT_CHARS:
        return match
    start = max(spans[0][0] - _EXCERPT_CHARS // 3, 0) if spans else 0
    end = start + _EXCERPT_CHARS
    before, after = "..." * (start > 0), "..." * (end < len(line))
    shift = len(before) - start
    kept = [[first + shift, min(last, end) + shift] for first, last in spans if first < end]
    return match | {"line": f"{before}{line[start:end]}{after}", "spans": kept}


async def _close(call: Call) -> Reply:
    return fit(Reply(await call.ask_once(), words.closed), call.max_chars)


def _the_rest(handle: str, cursor: int, command: int | str | None = None) -> str:
    first_page = spell("terminal_read", handle, command=command, cursor=cursor)
    return (
        f"The middle was left out. {first_page} gives what the terminal still holds, page by page, and "
        "terminal_search finds lines in it."
    )


ACTIONS: dict[str, Callable[[Call], Awaitable[Reply]]] = {
    "terminal_create": _create,
    "terminal_list": _list,
    "terminal_run": _run,
    "terminal_send": _send,
    "terminal_read": _read,
    "terminal_wait": _wait,
    "terminal_prompt": _prompt,
    "terminal_search": _search,
    "terminal_close": _close,
}
