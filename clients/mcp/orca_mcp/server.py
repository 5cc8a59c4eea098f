"""The tools, served over MCP on standard input and output."""

import asyncio
import signal
import time
from typing import Any

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from orca_daemon.protocol.versions import VERSION
from orca_mcp.options import Options
from orca_mcp.schemas import Schema, output_schema
from orca_mcp.toolbox import Toolbox
from orca_mcp.tools import INSTRUCTIONS, Tool

_PROGRESS_SECONDS = 2.0


def serve(options: Options) -> None:
    """Return when standard input ends."""
    # Python's own handler would wait for the SDK's thread, which is blocked in a read of standard input.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(_serve(Toolbox(options)))


async def _serve(toolbox: Toolbox) -> None:
    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        listed = [_described(tool, toolbox.input_schemas[name]) for name, tool in toolbox.tools.items()]
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        conversation = (context.meta or {}).get("threadId")  # Codex's
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_report_progress, context)
            reply = await toolbox.call(params.name, params.arguments or {}, conversation)
            tasks.cancel_scope.cancel()
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=reply.text)],
            structured_content=reply.structured,
            is_error="error" in reply.result,
        )

    server: Server[Any] = Server(
        "orca", version=VERSION, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _described(tool: Tool, input_schema: Schema) -> types.Tool:
    # Whatever types into a shell, or starts a command, can do all that its user can.
    harmless = tool.read_only
    return types.Tool(
        name=tool.name,
        title=tool.title,
        description=tool.description,
        input_schema=input_schema,
        output_schema=output_schema(tool),
        annotations=types.ToolAnnotations(
            read_only_hint=harmless, destructive_hint=not harmless, open_world_hint=not harmless
        ),
    )


async def _report_progress(context: ServerRequestContext[Any]) -> None:
    began = time.monotonic()
    while True:
        await asyncio.sleep(_PROGRESS_SECONDS)
        seconds = round(time.monotonic() - began)
        await context.session.report_progress(seconds, message=f"Waiting for {seconds} s")
