"""`orca mcp` behind the official MCP client, which also holds each result to the tool's output schema."""

import contextlib
import json
import re

from mcp import Client, StdioServerParameters

from tests.support.daemon import ORCA

BOUND = 20_000
_SPELT_CALL = re.compile(r"terminal_(\w+) (?=\{)")


class Session:
    def __init__(self, client, bound):
        self.client = client
        self._bound = bound
        self.text = ""  # of the last reply

    async def reply(self, verb, progress=None, /, **arguments):
        """`for_` stands for `for`. Every reply must keep to the bound, and have its advice in both forms."""
        arguments = {name.rstrip("_"): value for name, value in arguments.items()}
        reply = await self.client.call_tool(f"terminal_{verb}", arguments, progress_callback=progress)
        [block] = reply.content
        self.text = block.text
        assert len(block.text) <= self._bound
        assert len(json.dumps(reply.structured_content, ensure_ascii=False)) <= self._bound
        assert all(advice in block.text for advice in reply.structured_content.get("advice", ()))
        return reply

    async def call(self, verb, progress=None, /, **arguments):
        reply = await self.reply(verb, progress, **arguments)
        assert not reply.is_error, self.text
        return reply.structured_content

    async def refused(self, verb, /, **arguments):
        """Return the error's code."""
        reply = await self.reply(verb, **arguments)
        assert reply.is_error, self.text
        return reply.structured_content["error"]["code"]

    async def create(self, **arguments):
        return (await self.call("create", **arguments))["terminal"]["handle"]

    async def until(self, terminal, kind, **arguments):
        result = await self.call("wait", terminal=terminal, for_=kind, **arguments)
        while result.get("reason") == "timeout":
            result = await self.follow(result, "wait")
        assert result["satisfied"], result
        return result

    async def follow(self, result, verb):
        """Make the call of this tool that the result's advice spells out, as a model would."""
        advice = " ".join(result["advice"])
        start = next(match.end() for match in _SPELT_CALL.finditer(advice) if match[1] == verb)
        return await self.call(verb, **json.JSONDecoder().raw_decode(advice, start)[0])


@contextlib.asynccontextmanager
async def serving(daemon, *flags, bound=BOUND, mode="auto", env=None):
    """With the mode `legacy` the client speaks the MCP of before 2026, as many agents do."""
    server = StdioServerParameters(
        command=ORCA, args=["mcp", *flags], env=daemon.env | (env or {}), cwd=daemon.user_home
    )
    async with Client(server, mode=mode) as client:
        yield Session(client, bound)
