"""Real agents add `orca mcp` by the manual's own line, and use it from inside a terminal."""

import copy
import json
import re
import shlex
import sys
from pathlib import Path

import pytest
import tomlkit

from orca_mcp.tools import TOOLS
from tests.agents.catalogue import AGENTS
from tests.agents.sandbox import Sandbox
from tests.support.daemon import ORCA
from tests.support.rpc import result_of

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="the sandbox is a Linux network namespace"),
    pytest.mark.timeout(400),
]

_MANUAL = Path(__file__).parents[2] / "docs" / "mcp.md"
# One turn, with our tools loaded from the start and allowed. The prompt follows.
_ONE_TURN = {
    "claude": "ENABLE_TOOL_SEARCH=false CLAUDE_CODE_MCP_STARTUP_WAIT_MS=60000 "
    "claude --allowedTools mcp__orca --print",
    "codex": "codex exec -c mcp_servers.orca.required=true "
    "-c mcp_servers.orca.default_tools_approval_mode=approve",
    "gemini": "GEMINI_CLI_TRUST_WORKSPACE=true gemini --approval-mode yolo --prompt",
}
_SERVER = [sys.executable, "-u", "-m", "http.server", "--bind", "127.0.0.1", "0"]
_CALLS = [
    ["terminal_create", {"title": "web", "argv": _SERVER, "env": {"NO_COLOR": "1"}}],
    ["terminal_wait", {"terminal": "web", "for": "text", "pattern": r"port \d+", "since": 0}],
    ["terminal_read", {"terminal": "web"}],
    ["terminal_run", {"terminal": "web", "command": "true"}],
    ["terminal_close", {"terminal": "agent"}],
]


def _start_daemon(sandbox):
    with (sandbox.home / ".bash_profile").open("a") as profile:
        profile.write(f"PATH=$PATH:{shlex.quote(str(Path(ORCA).parent))}\n")
    daemon = sandbox.daemon()
    daemon.home = sandbox.home / ".local/state/orca-daemon"  # the default: Codex withholds ORCA_HOME
    daemon.env["ORCA_HOME"] = str(daemon.home)
    return daemon.start()


@pytest.mark.parametrize("name", _ONE_TURN)
def test_it_starts_a_server_reads_its_output_and_cannot_close_itself(tmp_path_factory, name):
    [add] = re.findall(rf"^{name} mcp add .* orca mcp$", _MANUAL.read_text(), re.MULTILINE)
    calls = copy.deepcopy(_CALLS)
    if name == "gemini":
        calls[0][1]["wait_for_previous"] = True  # it invites its model to add this to any call
    with Sandbox(tmp_path_factory.mktemp("s")) as sandbox:
        daemon = _start_daemon(sandbox)
        command = f"{add} && {_ONE_TURN[name]} {shlex.quote(f'DOCALL {json.dumps(calls)}')}"
        daemon.call(
            "terminal.create", title="agent", cwd=str(sandbox.project), command=command, exitWithCommand=True
        )
        while not (end := daemon.call("terminal.wait", terminal="agent", for_="exit", timeoutMs=20_000))[
            "satisfied"
        ]:
            pass
        screen = "\n".join(daemon.call("terminal.read", terminal="agent")["lines"])
        assert end["exitCode"] == 0, screen

        *_, last = (event for event in sandbox.model_events() if "results" in event)
        assert all(any(offered.endswith(tool) for offered in last["tools"]) for tool in TOOLS), last["tools"]
        created, waited, read, busy, own = map(json.dumps, last["results"])
        web = daemon.call("terminal.show", terminal="web")["terminal"]
        [serving] = (
            line for line in daemon.call("terminal.read", terminal="web")["lines"] if " port " in line
        )
        assert web["handle"] in created and web["cwd"] == str(sandbox.project)
        assert serving in waited and serving in read
        assert "terminal_busy" in busy and "terminal_send" in busy  # the advice reaches the model
        assert "your own terminal" in own


async def test_a_codex_behind_anothers_background_server_cannot_close_itself(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("s")) as sandbox:
        folders = {"first": sandbox.home, "second": sandbox.project}
        server = {
            "command": "orca",
            "args": ["mcp"],
            "required": True,
            "default_tools_approval_mode": "approve",
        }
        trusted = {str(folder): {"trust_level": "trusted"} for folder in folders.values()}
        with (sandbox.home / ".codex/config.toml").open("a") as config:
            config.write(tomlkit.dumps({"projects": trusted, "mcp_servers": {"orca": server}}))
        daemon = _start_daemon(sandbox)
        rpc = await daemon.connect()
        for title, folder in folders.items():
            await rpc.create(title=title, cwd=str(folder), argv=["codex"])
            await rpc.wait(title, "text", pattern=AGENTS["codex"].ready, since=0)
        calls = [
            ["terminal_close", {"terminal": "second"}],
            ["terminal_create", {"title": "worker", "argv": ["codex"]}],
            ["terminal_prompt", {"terminal": "worker", "text": "DOSLOW"}],
            ["terminal_close", {"terminal": "worker"}],
            ["terminal_close", {"terminal": "first"}],
        ]
        script = json.dumps(calls).replace("DOSLOW", r"\u0044OSLOW")  # that keyword is for the worker alone
        prompt = {"terminal": "second", "text": f"DOCALL {script}", "wait": True}
        assert result_of(await (await rpc.start("terminal.prompt", **prompt)))["completed"]

        *_, last = (event for event in sandbox.model_events() if "results" in event)
        own, created, *_ = map(json.dumps, last["results"])
        assert "your own terminal" in own and str(sandbox.project) in created
        assert [terminal["title"] for terminal in daemon.call("terminal.list")["terminals"]] == ["second"]
        await daemon.disconnect()
