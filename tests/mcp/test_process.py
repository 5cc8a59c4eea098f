"""`orca mcp` as a process: its flags, its pipes and its end."""

import json
import signal
import subprocess
import sys

import pytest

from tests.support.cli import create
from tests.support.daemon import ORCA
from tests.support.rpc import DEADLINE

WITHOUT_THE_SDK = "import sys; sys.modules['mcp'] = None; import orca_cli; sys.exit(orca_cli.main())"
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}


def test_without_the_extra_only_this_verb_fails_and_says_how_to_install_it(new_daemon):
    daemon, launcher = new_daemon(), (sys.executable, "-c", WITHOUT_THE_SDK)
    done = daemon.cli("mcp", launcher=launcher)
    assert (done.returncode, done.stdout) == (1, "") and "pip install 'orca-daemon[mcp]'" in done.stderr
    assert "mcp" in daemon.cli("--help", launcher=launcher).stdout
    assert "--read-only" in daemon.cli("mcp", "--help", launcher=launcher).stdout


@pytest.mark.parametrize("flags", [("--project", ""), ("--max-chars", "10"), ("--max-wait-ms", "0")])
def test_a_bad_flag_is_refused_at_the_start(new_daemon, flags):
    done = new_daemon().cli("mcp", *flags)
    assert (done.returncode, done.stdout) == (2, "") and flags[0] in done.stderr


@pytest.mark.parametrize("end", ["end of input", "SIGINT"])
def test_it_prints_only_the_protocol_and_ends_in_mid_call(daemon, end):
    handle = create(daemon)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([ORCA, "mcp"], env=daemon.env, text=True, **pipes) as server:

        def write(method, params, **id):
            print(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **id}), file=server.stdin)
            server.stdin.flush()

        write("initialize", HELLO, id=1)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "orca"
        write("notifications/initialized", {})
        print("this is not JSON", file=server.stdin)
        forever = {"name": "terminal_wait", "arguments": {"terminal": handle, "for": "exit"}}
        write("tools/call", forever | {"_meta": {"progressToken": "p"}}, id=2)
        while (message := json.loads(server.stdout.readline())).get("method") != "notifications/progress":
            assert message.get("id") != 2
        if end == "SIGINT":  # as Claude Code ends its servers
            server.send_signal(signal.SIGINT)
            server.wait(DEADLINE)
        output, errors = server.communicate(timeout=20)
    assert server.returncode == (-signal.SIGINT if end == "SIGINT" else 0) and "Traceback" not in errors
    assert all(json.loads(line)["jsonrpc"] == "2.0" for line in output.splitlines())
    assert daemon.call("terminal.show", terminal=handle)["terminal"]["status"] == "running"
