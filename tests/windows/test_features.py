"""History, notifications, hooks, doctor and the MCP server on Windows."""

import json
import subprocess
import zlib

import pytest

from orca_daemon.terminals.storage.commands import Commands
from tests.pty.recorder import eventually
from tests.support.rpc import DEADLINE
from tests.windows.host import ORCA
from tests.windows.wine import windows_path

SPLIT_WRITES = """
from orca_cli import output
for byte in "split: é日".encode():
    output.write(bytes([byte]))
"""
FOLDER_MODES = """
import os, pathlib, sys
from orca_daemon.protocol.local.files import make_private_folder
from orca_daemon.protocol.local.home import Home
from orca_daemon.state.log import start_log
from orca_daemon.terminals.storage.launch_files import LaunchFiles
sys.addaudithook(lambda event, details: event == "os.mkdir" and print(oct(details[1])))
make_private_folder((home := Home()).folder)
start_log(home.log_file)
LaunchFiles(home).write({home.path("launch", "term_1", "hook"): ""})
"""
AGENT = """
import json, subprocess, sys
report = [*json.loads(sys.argv[1]), "--field", "answer=text"]
subprocess.run(report, input=b'{"text": "forty-two"}', check=True)
print("reported", flush=True)
input()
"""
# Windows handles Ctrl-C on a new thread. Wine does not, so this does, once the command stands still.
INTERRUPTED = """
import signal, sys, threading, time
from orca_cli.dispatch import main
def press():
    seen = []
    while len(seen) < 20 or len(set(seen[-20:])) > 1:
        seen.append(sys._current_frames()[threading.main_thread().ident].f_code)
        time.sleep(0.1)
    signal.raise_signal(signal.SIGINT)
threading.Thread(target=press, daemon=True).start()
sys.exit(main())
"""
NOTIFY = "import os, sys; open('{0}.part', 'wb').write(sys.stdin.buffer.read()); os.rename('{0}.part', '{0}')"


def python(wine, source):
    script = wine.root / "toy.py"
    script.write_text(source)
    return [windows_path(wine.python), windows_path(script)]


async def test_a_line_feed_is_enter_and_a_character_may_be_written_in_pieces(wine, rpc):
    terminal = await rpc.create(shell="cmd", argv=python(wine, SPLIT_WRITES))
    assert (await rpc.wait(terminal, "text", pattern="^split: .{2}"))["match"] == "split: é日"
    await rpc.call("terminal.send", terminal=terminal, text="echo %OS%-1\necho %OS%-2\r\n")
    await rpc.wait(terminal, "text", pattern="^Windows_NT-2$")
    assert "Windows_NT-1" in (await rpc.call("terminal.read", terminal=terminal))["lines"]


def test_folders_inherit_the_homes_access_list(wine, idle_host):
    """Wine keeps no access lists, so this checks the mode by which Python decides to give one."""
    modes = wine.run("-c", FOLDER_MODES).stdout.split()
    assert len(modes) >= 3 and set(modes) == {"0o777"}


async def test_commands_a_log_and_search_outlast_a_crash(host, rpc):
    terminal = await rpc.create(shell="pwsh", log=True)
    await rpc.wait(terminal, "prompt")
    await rpc.call("terminal.run", terminal=terminal, command='1..60 | % { "é $_" }; cmd /c exit 4')
    folder = host.home / "terminals"
    stored = folder / f"{terminal}.commands"
    await eventually(stored.exists)
    await eventually(lambda: not Commands.decode(zlib.decompress(stored.read_bytes()), "").running())
    await eventually(lambda: any("é 60" in log.read_text() for log in folder.glob("*.log/*.log")))
    host.crash()
    host.resume()
    (command,) = host.call("terminal.commands", terminal=terminal)["commands"]
    assert command["exitCode"] == 4
    assert [match["line"] for match in host.call("terminal.search", pattern="^é 6$")["matches"]] == ["é 6"]
    host.call("terminal.close", terminal=terminal)
    await eventually(lambda: not list(folder.iterdir()))


async def test_a_hook_reports_and_the_notify_command_runs(wine, host, rpc):
    (host.home / "agents").mkdir()
    (host.home / "agents/toy.toml").write_text('commands = ["toy"]\n[hooks]\nargs = ["{report:json}"]\n')
    note = wine.root / "note.json"
    command = [windows_path(wine.python), "-c", NOTIFY.format(f"Z:{note}")]
    await rpc.call("settings.set", key="notify.command", value=command)
    terminal = await rpc.create(shell="pwsh", argv=python(wine, AGENT), hooks=True)
    await rpc.wait(terminal, "text", pattern="^reported")
    assert (await rpc.call("terminal.dialog", terminal=terminal))["answer"] == "forty-two"
    await rpc.call("terminal.report", terminal=terminal, state="blocked", message="é?")
    await eventually(note.exists)
    assert json.loads(note.read_text())["body"] == "é?"


def test_doctor_and_the_mcp_server(wine, host):
    findings = json.loads(host.cli("doctor", "--json").stdout)["result"]["findings"]
    assert [item for item in findings if item["status"] == "fault" and item["check"] != "ui"] == []

    host.call("terminal.create", shell="cmd", title="démo")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    server = subprocess.Popen(wine.command(*ORCA, "mcp"), env=wine.env, encoding="utf-8", **pipes)

    def call(method, **params):
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=server.stdin)
        server.stdin.flush()
        return json.loads(server.stdout.readline())["result"]

    call(
        "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "t", "version": "1"}
    )
    print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=server.stdin)
    assert "démo" in call("tools/call", name="terminal_list", arguments={})["content"][0]["text"]
    server.stdin.close()
    assert server.wait(30) == 0
    server.stdout.close()
    server.stderr.close()


@pytest.mark.parametrize(
    "verb", ["events", "terminal tail a", "terminal wait a exit", "terminal wait a b exit"]
)
def test_ctrl_c_ends_a_command_that_waits(host, verb):
    for title in "ab":
        host.call("terminal.create", title=title)
    done = host.wine.run("-c", INTERRUPTED, *verb.split(), timeout=DEADLINE)
    assert done.returncode == 130, done.stderr
