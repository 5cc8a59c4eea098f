"""`orca mcp`. Only running it imports the server, which is slow to load and may not be installed."""

import gc
import sys

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import Flag, verb
from orca_cli.usage import UsageError
from orca_daemon.protocol.errors import OrcaError

_MAX_CHARS = 20_000
_LEAST_CHARS = 4_000  # a terminal's description and the advice that goes with it must fit
_MAX_WAIT_MS = 45_000  # the MCP SDKs, and many agents built on them, give up on a call after a minute


@verb(
    "Serve the terminals to a coding agent as MCP tools, on standard input and output.",
    Flag("read-only", None, "Offer only the tools that list, read, wait and search."),
    Flag("project", "NAME", "See and create only this project's terminals."),
    Flag("max-chars", "N", f"Cut a reply to this size. Default: {_MAX_CHARS}.", int),
    Flag("max-wait-ms", "N", f"Return from a long call by then. Default: {_MAX_WAIT_MS}.", int),
    examples=["orca mcp", "orca mcp --read-only --project api"],
)
def mcp(context: Context) -> None:
    params = context.params
    max_chars, max_wait_ms = params.get("maxChars", _MAX_CHARS), params.get("maxWaitMs", _MAX_WAIT_MS)
    if params.get("project") == "":  # an unset variable must not lift the confinement
        raise UsageError("--project is empty. Name a project, or leave the flag out.")
    if max_chars < _LEAST_CHARS:
        raise UsageError(f"--max-chars must be at least {_LEAST_CHARS}.")
    if not 0 < max_wait_ms < 2**31:
        raise UsageError(f"--max-wait-ms must be from 1 to {2**31 - 1}.")
    # Codex starts its first turn without a server that takes over a second, and the SDK needs most of one.
    gc.disable()
    try:
        from orca_mcp.options import Options
        from orca_mcp.server import serve
    except ImportError as error:
        raise OrcaError(
            "unsupported",
            f"`orca mcp` needs the mcp extra ({error}). Install again as you did before, with [mcp] after "
            "the name or the path: pip install 'orca-daemon[mcp]', pipx install --force '.[mcp]' or "
            "uv tool install '.[mcp]'.",
        ) from None
    gc.freeze()
    gc.enable()
    if sys.stdin.isatty():
        output.note("This speaks MCP, and is for an agent to start: claude mcp add orca -- orca mcp")
    serve(Options(max_chars, max_wait_ms, "readOnly" in params, params.get("project"), context.environment))
