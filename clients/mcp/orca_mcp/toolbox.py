"""The way of every call: check it, confine it, carry it out in time, and answer even if it fails."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from typing import Any

import anyio

import orca_client
from orca_client import OrcaError
from orca_mcp import advice, arguments, confinement, words
from orca_mcp.actions import ACTIONS, Call
from orca_mcp.link import Link
from orca_mcp.options import Options
from orca_mcp.own_terminal import OwnTerminal
from orca_mcp.reply import Reply, Result, fit
from orca_mcp.schemas import input_schema
from orca_mcp.tools import TOOLS, Tool

_GRACE_SECONDS = 10.0  # past the longest wait, for the daemon to answer


class Toolbox:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._own = OwnTerminal()
        self._order = asyncio.Lock()  # calls have a connection each, so nothing else keeps them in order
        self.tools = {name: tool for name, tool in TOOLS.items() if tool.read_only or not options.read_only}
        self.input_schemas = {name: input_schema(tool, options) for name, tool in self.tools.items()}

    async def call(self, name: str, written: dict[str, Any], conversation: object) -> Reply:
        params: Result = {}
        try:
            tool = self._tool(name)
            params = arguments.parse(tool, self.input_schemas[name], written)
            return self._without_absent_tools(await self._in_time(tool, params, conversation))
        except OrcaError as error:
            failure = {"error": {"code": error.code, "message": error.message, "data": error.data}}
            reply = Reply(
                failure, words.failed, tuple(advice.after_error(error, name, params.get("terminal")))
            )
            return fit(self._without_absent_tools(reply), self._options.max_chars)

    def _tool(self, name: str) -> Tool:
        if name in self.tools:
            return self.tools[name]
        offer = f"The tools are {', '.join(self.tools)}."
        if name in TOOLS:
            raise OrcaError("forbidden", f"The user made this server read-only, so nothing was done. {offer}")
        raise OrcaError("invalid_argument", f"There is no tool {name[:80]!r}. {offer}")

    def _without_absent_tools(self, reply: Reply) -> Reply:
        absent = TOOLS.keys() - self.tools.keys()
        return reply._replace(
            advice=tuple(one for one in reply.advice if not any(name in one for name in absent))
        )

    async def _in_time(self, tool: Tool, params: Result, conversation: object) -> Reply:
        max_chars, wait_seconds = self._options.max_chars, self._options.max_wait_ms / 1000
        deadline = time.monotonic() + wait_seconds
        failure = "runtime_unavailable"
        with anyio.move_on_after(wait_seconds + _GRACE_SECONDS):
            async with self._turn(tool), self._link() as link:
                status = await link.ask("status_get")
                call = Call(tool, params, link, status, self._own, conversation, max_chars, deadline, {})
                call = await self._confined(call)
                if not tool.read_only:
                    failure = "outcome_unknown"
                return await ACTIONS[tool.name](call)
        raise OrcaError(failure, "The daemon did not answer in time.")

    @contextlib.asynccontextmanager
    async def _turn(self, tool: Tool) -> AsyncIterator[None]:
        """A model may make several calls at once, and mean them in order. Only quick ones can be awaited."""
        async with self._order:
            if tool.name in ("terminal_create", "terminal_send"):
                yield
                return
        yield

    @contextlib.asynccontextmanager
    async def _link(self) -> AsyncIterator[Link]:
        # Named only here, so that aiohttp is not loaded while the agent waits for the list of tools.
        client = orca_client.AsyncClient(environment=self._options.environment)
        try:
            yield Link(client)
        finally:
            with anyio.CancelScope(shield=True):  # the SDK cancels every await of a cancelled call
                await client.close()

    async def _confined(self, call: Call) -> Call:
        """Return the call as it may be carried out, or refuse it."""
        project, params = self._options.project, call.params
        if project and "project" in call.tool.parameters:
            params = confinement.in_project(params, project)
        if project and "cwd" in params:
            await confinement.insist_on_projects_folder(
                call.link, project, params["cwd"], params.get("shell")
            )
        if "terminal" not in params:
            return call._replace(params=params)
        terminal = await confinement.find_terminal(call.link, params["terminal"], project)
        if not call.tool.read_only and call.may_come_from(terminal):
            raise OrcaError("forbidden", self._own.refusal(terminal["handle"]), reason="own_terminal")
        return call._replace(params=params | {"terminal": terminal["handle"]}, terminal=terminal)
